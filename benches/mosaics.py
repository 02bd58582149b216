"""Measures mixed cover: four lessons on a fixed camera's frames, then mosaics of its other green and autumn frames.

usage: mosaics.py
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from common import DATA, ontopic

CANOPY = (0, 320, 1296, 960)
SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
# Columns and rows of tiles. The halves are in order, and the others shuffled.
LAYOUTS = {"halves": (10, 1), "strips": (10, 1), "blocks": (5, 2), "small blocks": (10, 4)}
# The days of two green lessons and of two autumn ones, and those of the mosaic's green and autumn.
DRAWS = [
    (("06_01", "08_01"), ("11_01", "11_01"), "07_02", "10_15"),
    (("05_15", "09_01"), ("10_15", "10_15"), "07_15", "11_01"),
    (("06_15", "08_15"), ("10_15", "11_15"), "09_15", "11_01"),
]
BOXES = ("60,480,560,440", "660,480,560,440")


def frame(day: str) -> Path:
    return next((DATA / "series").glob(f"*_{day}_*.jpg"))


def mosaics(green: str, autumn: str) -> Iterator[tuple[str, float, NDArray[np.uint8]]]:
    """Each one's layout, its share of autumn, and its pixels."""
    greens, autumns = (np.asarray(Image.open(frame(day)).crop(CANOPY)) for day in (green, autumn))
    random = np.random.default_rng(0)
    for layout, (columns, rows) in LAYOUTS.items():
        for share in SHARES:
            tiles = np.arange(columns * rows) < round(share * columns * rows)
            tiles = tiles if layout == "halves" else random.permutation(tiles)
            mask = Image.fromarray(tiles.reshape(rows, columns)).resize(greens.shape[1::-1])
            yield layout, share, np.where(np.asarray(mask)[..., None], autumns, greens)


def measure(work: Path, green_days: tuple[str, str], autumn_days: tuple[str, str], green: str, autumn: str) -> None:
    options = ["--kb", str(work / "kb"), "--no-words"]
    for concept, days in (("GreenCanopy", green_days), ("AutumnCanopy", autumn_days)):
        for day, box in zip(days, BOXES, strict=True):
            ontopic("teach", concept, frame(day), "--box", box, "--parent", "Tree", *options)
    truths = []
    for number, (layout, share, pixels) in enumerate(mosaics(green, autumn)):
        Image.fromarray(pixels).save(work / f"{number:02}.jpg", quality=92)
        truths.append((layout, share))
    results = ontopic("annotate", *sorted(work.glob("*.jpg")), "--json", *options).lines()
    for layout in LAYOUTS:
        cells = []
        for (own, share), result in zip(truths, results, strict=True):
            low, high = result["intervals"].get("AutumnCanopy", (0, 0))
            cover = result["cover"].get("AutumnCanopy", 0)
            if own == layout:
                cells.append(f"{100 * cover:3.0f} ±{50 * (high - low):2.0f}{' ' if low <= share <= high else '!'}")
        print(f"autumn of {autumn}, {layout:13}", *cells)


if __name__ == "__main__":
    print(" " * 30, *(f"{100 * share:3.0f}     " for share in SHARES), "! marks an interval that misses")
    for draw in DRAWS:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), *draw)
