"""Measures the accuracy figures of docs/figures.md.

usage: accuracy.py [classic] [appearance] [few] [teach] [paper]

Every knowledge base is trained from scratch on train/ and scored on test/. `paper` redraws docs/paper-experiment.png.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy.ndimage import label

from common import DATA, ROOT, SHARED, Argument, ontopic, run, subset


def trained(dataset: Path, scratch: Path, *options: Argument) -> Path:
    base = Path(tempfile.mkdtemp(dir=scratch))
    ontopic("train", dataset, "--from-scratch", "--kb", base, *options)
    return base


def evaluated(dataset: Path, base: Path, *options: Argument) -> Any:
    return ontopic("evaluate", dataset, "--kb", base, "--json", *options).json()


def scored(dataset: Path, base: Path, *options: Argument) -> Any:
    """Scores exported masks with the independent scorer."""
    ontopic("annotate", dataset / "images", "--kb", base, "--export", "masks", "--out", base / "masks", *options)
    return run(sys.executable, SHARED / "peers/score.py", dataset, base / "masks").json()


def brief(result: Any) -> str:
    return f"{result['pixel']:.2f} / {result['miou']:.2f}"


def classic(scratch: Path) -> None:
    for name in ("stanford", "siftflow"):
        print(name, "classic", scored(DATA / name / "test", trained(DATA / name / "train", scratch, "--classic")))
    base = trained(DATA / "stanford/train", scratch, "--classic", "--ontology", ROOT / "tbox/landscape.ofn")
    domain = base / "domain.ofn"
    for title in ("with constraints", "without"):
        result = evaluated(DATA / "stanford/test", base)
        print("stanford classic, landscape ontology", title, brief(result), result["withdrawn"], "withdrawn")
        lines = domain.read_text().splitlines(keepends=True)
        domain.write_text("".join(line for line in lines if "AnnotationAssertion(core:denies" not in line))


def appearance(scratch: Path) -> None:
    for name in ("stanford", "siftflow"):
        base, test = trained(DATA / name / "train", scratch), DATA / name / "test"
        print(name, "appearance alone", brief(evaluated(test, base)["appearance_alone"]))
        for quality in ("fast", "best"):
            print(name, quality, scored(test, base, "--quality", quality))


def few(scratch: Path) -> None:
    bases = (trained(DATA / "stanford/train", scratch, "--regions-per-concept", 2, "--seed", seed) for seed in range(5))
    pixels = [scored(DATA / "stanford/test", base)["pixel"] for base in bases]
    print("stanford, 2 regions a concept", pixels, f"mean {mean(pixels):.1f}")


def large_regions(dataset: Path, index: int) -> list[tuple[Path, Any]]:
    """A label's largest connected region in each photo; the larger third of those."""
    found = []
    for path in sorted((dataset / "masks").iterdir()):
        components, count = label(np.asarray(Image.open(path)) == index)
        if count:
            found.append(
                (
                    dataset / "images" / f"{path.stem}.jpg",
                    components == np.bincount(components.ravel())[1:].argmax() + 1,
                )
            )
    return sorted(found, key=lambda region: -int(region[1].sum()))[: max(2, len(found) // 3)]


def teach(scratch: Path, train: Path = DATA / "siftflow/train", test: Path = DATA / "siftflow/test") -> None:
    def ious(base: Path) -> dict[str, float]:
        return {score["concept"]: score["iou"] for score in evaluated(test, base)["concepts"]}

    whole, ratios = trained(train, scratch), []
    full = ious(whole)
    for concept in ("sand", "rock", "sea", "car"):
        base = Path(shutil.copytree(whole, scratch / concept))
        # This makes the concept's pixels unlabelled, and trains again.
        ontopic("forget", concept, "--kb", base)
        before, regions = ious(base), large_regions(train, (train / "labels.txt").read_text().split().index(concept))
        for seed in range(3):
            for pick in np.random.default_rng(seed).choice(len(regions), 2, replace=False):
                Image.fromarray(regions[pick][1]).save(scratch / "mask.png")
                seconds = ontopic(
                    "teach", concept, regions[pick][0], "--mask", scratch / "mask.png", "--kb", base
                ).seconds
            after = ious(base)
            ontopic("forget", concept, "--kb", base)
            ratios.append(after[concept] / full[concept])
            others = mean(after[other] - before[other] for other in before if other != concept)
            print(
                f"{concept} IoU {after[concept]:.1f} of {full[concept]:.1f}, others {others:+.2f}, {seconds:.2f} s a lesson"
            )
        print(concept, "forgotten: results restored" if ious(base) == before else "forgotten: RESULTS DIFFER")
    print(f"taught from 2 regions: {100 * mean(ratios):.1f} % of the fully trained IoU")


def paper(scratch: Path) -> None:
    """Precision and recall against regions a concept, for the commonest concepts of the training photos."""
    train, counts = DATA / "siftflow/train", [1, 2, 3, 5, 10, 20]
    names = (train / "labels.txt").read_text().split()
    areas = sum(
        np.bincount(np.asarray(Image.open(path)).ravel(), minlength=len(names)) for path in (train / "masks").iterdir()
    )
    commonest = [names[index] for index in np.argsort(areas)[::-1] if index]
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, size in zip(figure.subplots(1, 3, sharey=True), (5, 10, 15), strict=True):
        kept = set(commonest[:size])
        sets = (
            subset(train, scratch / f"train{size}", kept, 4),
            subset(DATA / "siftflow/test", scratch / f"test{size}", kept),
        )
        for weights, colour in (("fixed", "#c0392b"), ("learned", "#1f6fd0")):
            options: list[Argument] = ["--classic", "--weights", weights, "--regions-per-concept"]
            scores = [
                [
                    score
                    for seed in range(2)
                    for score in evaluated(sets[1], trained(sets[0], scratch, *options, count, "--seed", seed))[
                        "concepts"
                    ]
                ]
                for count in counts
            ]
            for measure, line in (("precision", "-o"), ("recall", "--s")):
                values = [round(mean(score[measure] or 0 for score in some), 1) for some in scores]
                axes.plot(counts, values, line, color=colour, markersize=4, label=f"{measure}, {weights} weights")
                print(size, "concepts", weights, measure, values)
        axes.set(title=f"{size} concepts", xlabel="regions a concept", xscale="log", ylim=(0, 80))
        axes.set_xticks(counts, [str(count) for count in counts])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("% of pixels, mean over concepts")
    figure.axes[2].legend(fontsize=9)
    figure.savefig(ROOT / "docs/paper-experiment.png", dpi=100)


PARTS: list[Callable[[Path], None]] = [classic, appearance, few, teach, paper]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
