"""Measures the accuracy figures of docs/figures.md.

usage: accuracy.py [classic] [appearance] [few] [teach] [breeds] [curve] [lessons] [paper]

Every knowledge base is trained from scratch on train/ and scored on test/. `paper` redraws docs/paper-experiment.png.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy.ndimage import distance_transform_edt, label

from common import DATA, ROOT, SHARED, Argument, ontopic, run, subset


@cache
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


def boundary_score(dataset: Path, masks: Path, reach: int = 2) -> float:
    """The F-measure of the borders between labels, in percent. They match within `reach` pixels."""

    def borders(mask: Any, labelled: Any) -> Any:
        across = (mask[:-1, :-1] != mask[:-1, 1:]) & labelled[:-1, 1:]
        return (across | (mask[:-1, :-1] != mask[1:, :-1]) & labelled[1:, :-1]) & labelled[:-1, :-1]

    near, counts = np.zeros(2), np.zeros(2)
    for path in (dataset / "masks").iterdir():
        truth = np.asarray(Image.open(path))
        pair = [borders(mask, truth > 0) for mask in (truth, np.asarray(Image.open(masks / path.name)))]
        for side, (own, other) in enumerate((pair, pair[::-1])):
            near[side] += other.any() * (distance_transform_edt(~other)[own] <= reach).sum()
            counts[side] += own.sum()
    return float(200 / (counts / near).sum())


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
        result = evaluated(test, base)
        print(name, "appearance alone", brief(result["appearance_alone"]), "cover", result["cover"])
        for quality in ("fast", "best"):
            accuracy = brief(scored(test, base, "--quality", quality))
            print(name, quality, accuracy, f"boundaries {boundary_score(test, base / 'masks'):.1f}")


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
    """Leaves four concepts out together, and teaches each from its name, and then from two regions too."""

    def scores(base: Path) -> dict[str, Any]:
        return {score["concept"]: score for score in evaluated(test, base)["concepts"]}

    names, full = (train / "labels.txt").read_text().split(), scores(trained(train, scratch))
    for concepts in (["sand", "rock", "sea", "car"], ["river", "bridge", "person", "field"]):
        base = Path(shutil.copytree(trained(train, scratch), scratch / concepts[0]))
        for concept in concepts:
            # This makes the concept's pixels unlabelled, and trains again.
            ontopic("forget", concept, "--kb", base)
        untaught = scores(base)
        for concept in concepts:
            ontopic("teach", concept, "--describe", concept, "--kb", base)
        regions = {concept: large_regions(train, names.index(concept)) for concept in concepts}
        draws = []
        for seed in range(3):
            taught = Path(shutil.copytree(base, scratch / f"{concepts[0]}{seed}"))
            for concept, found in regions.items():
                for pick in np.random.default_rng(seed).choice(len(found), 2, replace=False):
                    Image.fromarray(found[pick][1]).save(scratch / "mask.png")
                    ontopic("teach", concept, found[pick][0], "--mask", scratch / "mask.png", "--kb", taught)
            draws.append(scores(taught))
        for title, results in (("trained", [full]), ("name", [scores(base)]), ("name and two regions", draws)):
            iou = {name: mean(result[name]["iou"] for result in results) for name in full}
            precision = {name: mean(result[name]["precision"] or 0 for result in results) for name in concepts}
            share = mean(iou[name] / full[name]["iou"] for name in concepts)
            others = mean(iou[name] - untaught[name]["iou"] for name in full if name not in concepts)
            each = ", ".join(f"{name} {iou[name]:.0f} ({precision[name]:.0f})" for name in concepts)
            print(f"{title}: IoU (precision) {each}; {100 * share:.0f} % of trained; others {others:+.2f}")


def breeds(scratch: Path) -> None:
    """Breeds below Animal, from two boxes and two rejections of their strongest false matches among the references.

    Each of three draws has six other breeds, and boxes on other photos.
    """
    references, library = sorted((DATA / "dogs/references").glob("*/")), scratch / "dogs.db"
    ontopic("index", DATA / "dogs/queries", "--library", library)

    def lesson(breed: str, photo: Path, *options: Argument) -> None:
        width, height = Image.open(photo).size
        box = f"{width // 5},{height // 5},{3 * width // 5},{3 * height // 5}"
        ontopic("teach", breed, photo, "--box", box, "--library", library, *options)

    for title, words in (("with the name", []), ("without", ["--no-words"])):
        scores = []
        for draw, folder in ((at % 5, own) for at, own in enumerate(references) if at % 5 < 3):
            breed = folder.name.replace("_", " ")
            base: list[Argument] = ["--kb", scratch / f"{folder.name}{len(words)}", *words]
            for photo in sorted(folder.glob("*.jpg"))[2 * draw :][:2]:
                lesson(breed, photo, "--parent", "Animal", *base)
            others = [min(other.glob("*.jpg")) for other in references if other != folder]
            labelled = ontopic("annotate", *others, "--json", *base).lines()
            for wrong in sorted(labelled, key=lambda photo: -photo["cover"].get(breed, 0))[:2]:
                lesson(breed, Path(wrong["photo"]), "--not", *base)
            found = ontopic("search", breed, "--library", library, *base[:2], "--no-words").output.splitlines()
            right = sum(Path(path).parent.name == folder.name for path in found)
            scores.append(2 * right / (len(found) + len(list((DATA / "dogs/queries" / folder.name).iterdir()))))
        print(f"breeds {title}: mean F1 {mean(scores):.2f}", [round(score, 2) for score in scores])


def curve(scratch: Path) -> None:
    """Pixel accuracy on every third test photo of Stanford, against the number of training photos, in three draws."""
    test = subset(DATA / "stanford/test", scratch / "curve", step=3)
    for title, options in (("from scratch", ["--from-scratch"]), ("on the shipped base", [])):
        draws: dict[int, list[float]] = {}
        for count, first in product((1, 2, 4, 8, 16, 64), range(3)):
            # Each set holds the one before.
            photos = subset(
                DATA / "stanford/train", Path(tempfile.mkdtemp(dir=scratch)), step=448 // count, first=first
            )
            ontopic("train", photos, "--kb", photos / "kb", *options)
            draws.setdefault(count, []).append(evaluated(test, photos / "kb")["pixel"])
        print(title, [(count, round(mean(pixels), 1)) for count, pixels in draws.items()])


def lessons(scratch: Path) -> None:
    """The time of a lesson, as thirty concepts gain ten each."""
    photos, base = sorted((DATA / "dogs/queries").rglob("*.jpg")), scratch / "lessons"
    times = [ontopic("teach", photo.parent.name, photo, "--at", "100,80", "--kb", base).seconds for photo in photos]
    print(f"a lesson after 3: {min(times[3:6]):.2f} s; after {len(times) - 3}: {min(times[-3:]):.2f} s")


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


PARTS: list[Callable[[Path], None]] = [classic, appearance, few, teach, breeds, curve, lessons, paper]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ONTOPIC_HOME"] = f"{folder}/home"
        for part in PARTS:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(folder))
