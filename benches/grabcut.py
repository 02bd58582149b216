"""Measures the error and the time of `ontopic cutout` beside OpenCV's GrabCut, in one run.

    python3 benches/grabcut.py DATA [--ontopic target/release/ontopic]

DATA has index.csv (name,x,y,width,height), images/NAME.jpg and masks/NAME.png (0, 255, and 128 for "not scored").
Error is the share of the scored pixels in the rectangle that are wrong. Time is CPU time on one thread: for ontopic
that of the whole process, with decoding and writing, and for OpenCV that of the call alone.
"""

import argparse
import csv
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Rectangle = tuple[int, int, int, int]
OPENCV_ITERATIONS = 5


@dataclass(frozen=True)
class Cut:
    subject: NDArray[np.bool_]
    seconds: float


def read(path: Path, flags: int) -> NDArray[np.uint8]:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise SystemExit(f"cannot read {path}")
    return np.asarray(image, dtype=np.uint8)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cut_with_ontopic(program: Path, photo: Path, rectangle: Rectangle) -> Cut:
    with tempfile.TemporaryDirectory() as folder:
        mask = Path(folder, "mask.png")
        roi = ",".join(map(str, rectangle))
        start = children_seconds()
        subprocess.run([program, "cutout", photo, "--roi", roi, "--out", mask, "--threads", "1"], check=True)
        return Cut(read(mask, cv2.IMREAD_GRAYSCALE) > 0, children_seconds() - start)


def cut_with_opencv(photo: Path, rectangle: Rectangle) -> Cut:
    image = read(photo, cv2.IMREAD_COLOR)
    labels = np.zeros(image.shape[:2], np.uint8)
    cv2.setRNGSeed(0)
    start = time.process_time()
    cv2.grabCut(
        image, labels, rectangle, np.zeros((1, 65)), np.zeros((1, 65)), OPENCV_ITERATIONS, cv2.GC_INIT_WITH_RECT
    )
    seconds = time.process_time() - start
    return Cut(np.isin(labels, [cv2.GC_FGD, cv2.GC_PR_FGD]), seconds)


def error(cut: Cut, truth: NDArray[np.uint8], rectangle: Rectangle) -> float:
    x, y, width, height = rectangle
    inside = np.s_[y : y + height, x : x + width]
    wrong = cut.subject[inside] != (truth[inside] == 255)
    return 100 * float(wrong[truth[inside] != 128].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ontopic", type=Path, default=Path("target/release/ontopic"))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)

    results: dict[str, list[tuple[float, float]]] = {"ontopic": [], "OpenCV": []}
    with (arguments.data / "index.csv").open(newline="") as index:
        for row in csv.DictReader(index):
            rectangle = (int(row["x"]), int(row["y"]), int(row["width"]), int(row["height"]))
            photo = arguments.data / "images" / f"{row['name']}.jpg"
            truth = read(arguments.data / "masks" / f"{row['name']}.png", cv2.IMREAD_GRAYSCALE)
            cuts = cut_with_ontopic(arguments.ontopic.resolve(), photo, rectangle), cut_with_opencv(photo, rectangle)
            for runs, cut in zip(results.values(), cuts, strict=True):
                runs.append((error(cut, truth, rectangle), 1000 * cut.seconds))

    # ontopic's settings were chosen on the first, third, ... photo.
    print(f"{'':8}{'mean error %':>14}{'held-out half':>15}{'median ms':>11}{'mean ms':>9}")
    for name, runs in results.items():
        errors, times = zip(*runs, strict=True)
        mean, held_out = statistics.mean(errors), statistics.mean(errors[1::2])
        print(f"{name:8}{mean:14.2f}{held_out:15.2f}{statistics.median(times):11.0f}{statistics.mean(times):9.0f}")


if __name__ == "__main__":
    main()
