"""Times each feature through each interface, beside its peer where there is one. It gives docs/figures.md's times.

usage: run.py [peers] [masks] [training] [python] [commands] [scale] [growth] [library] [http] [search]
              [reason] [grabcut]

Build first with `cargo build --release`, install ../shared/peers/requirements.txt and benches/requirements.txt, and
keep the machine otherwise idle. Times are wall times of whole processes, unless a line says otherwise.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

from common import BINARY, DATA, ROOT, SHARED, Argument, Run, ontopic, peer, run, subset

SMALL, LARGE = DATA / "stanford/test/images", DATA / "photos"
SCENERY = "Sky Sea Sand Tree Rock Snow Grass Road Boat Lake Cloud Path Hill Field Cliff Sun Wall Soil Ice Person"
FORMATS = ("masks", "overlay", "csv", "xmp", "html", "owl", "labelme", "coco")


def photos_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jpg"))


def middle(*arguments: Argument, one_core: bool = False) -> Run:
    """The median of three runs."""
    return sorted((ontopic(*arguments, one_core=one_core) for _ in range(3)), key=lambda done: done.seconds)[1]


def show(name: str, done: Run, count: int = 1) -> None:
    each = f", {1000 * done.seconds / count:.1f} ms a photo" if count > 1 else ""
    print(f"{name}: {done.seconds:.3f} s{each}, {done.megabytes:.0f} MB")


def peers(scratch: Path) -> None:
    """Our whole process against OpenVINO's loop over the networks alone, on one core, in alternating rounds."""
    for title, folder, copies in (("small", SMALL, 1), ("large", LARGE, 4)):
        # The peer times the first 40 photos. We take enough of them that the start of the process counts for little.
        photos = distinct_copies(photos_in(folder), scratch / title, copies)
        count = len(photos_in(photos))
        rounds = []
        for number in range(3):
            theirs = run(sys.executable, "-B", SHARED / "peers/vino.py", photos, one_core=True).json()
            annotate = ontopic("annotate", photos, one_core=True)
            index = ontopic("index", photos, "--library", scratch / f"{title}{number}.db", one_core=True)
            rounds.append(
                (1000 * annotate.seconds / count, theirs["dino"], 1000 * index.seconds / count, theirs["words"])
            )
        annotating, dino, indexing, words = (min(times) for times in zip(*rounds, strict=True))
        compare(f"annotate, {title} photos", annotating, dino)
        compare(f"index, {title} photos", indexing, dino + words)


def masks(scratch: Path) -> None:
    """What a full-size mask adds to `annotate`, against Pillow's decoding of the photo."""
    from PIL import Image

    def decoding() -> float:
        start = time.perf_counter()
        for photo in photos_in(LARGE):
            Image.open(photo).load()
        return time.perf_counter() - start

    without = middle("annotate", LARGE, one_core=True)
    written = middle("annotate", LARGE, "--export", "masks", "--out", scratch / "masks", one_core=True)
    each = 1000 / len(photos_in(LARGE))
    compare("a full-size mask", each * (written.seconds - without.seconds), each * median(decoding() for _ in range(3)))


def compare(title: str, ours: float, theirs: float) -> None:
    print(f"{title}: {ours:.1f} ms, against {theirs:.1f}; ratio {ours / theirs:.2f}")


def distinct_copies(photos: list[Path], target: Path, times: int) -> Path:
    target.mkdir()
    for photo in photos:
        for copy in range(times):
            (target / f"{copy}-{photo.name}").write_bytes(with_finest_step(photo.read_bytes(), 1 + copy))
    return target


def with_finest_step(jpeg: bytes, step: int) -> bytes:
    """Another step for its finest detail makes a JPEG another photo to ontopic."""
    content = bytearray(jpeg)
    content[content.rindex(b"\xff\xdb") + 68] = step
    return bytes(content)


def python(scratch: Path) -> None:
    """The installed package against the command, and records."""
    import ontopic as package

    folder = subset(SMALL.parent, scratch / "small", step=2) / "images"
    photos = photos_in(folder)

    def milliseconds(work: Callable[..., object], *arguments: object) -> float:
        start = time.perf_counter()
        work(*arguments)
        return 1000 * (time.perf_counter() - start) / len(photos)

    for threads in (1, 2):
        ours = min(milliseconds(lambda n: package.Annotator(threads=n).annotate_all(folder), threads) for _ in range(3))
        command = min(ontopic("annotate", folder, "--json", "--threads", threads).seconds for _ in range(3))
        compare(f"a batch on {threads} threads", ours, 1000 * command / len(photos))
    annotator, records = package.Annotator(threads=1), list[bytes]()
    analysing = milliseconds(records.extend, (annotator.analyse(str(photo), photo.read_bytes(), 0) for photo in photos))
    taking = milliseconds(package.Library(threads=1).take_in, records)
    print(f"a record: {analysing:.0f} ms to make, {taking:.2f} ms to take in; {analysing / taking:.0f} times as fast")


def training(scratch: Path) -> None:
    dataset = subset(DATA / "siftflow/train", scratch / "train", step=6)
    show("train, one core", ontopic("train", dataset, "--from-scratch", "--kb", scratch / "kb", one_core=True))
    show("peer train dino, one core", peer("train", "dino", dataset, scratch / "model", one_core=True))


def commands(scratch: Path) -> None:
    small, large = photos_in(SMALL), photos_in(LARGE)
    one_core = middle("annotate", SMALL, one_core=True)
    show("annotate, one core", one_core, len(small))
    show("annotate, two cores", middle("annotate", SMALL, "--threads", 2), len(small))
    show("one small photo from a cold start, one core", middle("annotate", small[0], one_core=True))
    show(
        "annotate --quality best, one core", ontopic("annotate", LARGE, "--quality", "best", one_core=True), len(large)
    )
    show("explain", middle("explain", large[0]))
    for name in FORMATS:
        for title, folder in (("small", SMALL), ("large", LARGE)):
            done = ontopic("annotate", folder, "--export", name, "--out", scratch / f"{name}-{title}")
            show(f"annotate --export {name}, {title} photos", done, len(photos_in(folder)))
    show("index", ontopic("index", SMALL, LARGE), len(small) + len(large))
    show("search", middle("search", "sky above tree"))
    show("search --like", middle("search", "--like", large[0]))
    for title, photo in (("small", small[0]), ("large", large[0])):
        show(f"teach, {title} photo, one core", ontopic("teach", "New", photo, "--at", "100,100", one_core=True))
    show("search after teach, which relabels", ontopic("search", "sky"))
    gallery, queries = scratch / "gallery", sorted((DATA / "dogs/queries").rglob("*.jpg"))[::5]
    show("gallery build", ontopic("gallery", "build", DATA / "dogs/references", "--gallery", gallery), 180)
    show("rank", ontopic("rank", *queries, "--gallery", gallery), len(queries))
    show("rank --roi, large photo", middle("rank", large[0], "--roi", "400,400,1500,1500", "--gallery", gallery))


def multiplied(dataset: Path, target: Path, times: int) -> Path:
    """A dataset with each photo `times` over."""
    for part in ("images", "masks"):
        (target / part).mkdir(parents=True)
        for file, copy in ((file, copy) for file in (dataset / part).iterdir() for copy in range(times)):
            content = with_finest_step(file.read_bytes(), 1 + copy) if part == "images" else file.read_bytes()
            (target / part / f"{copy}-{file.name}").write_bytes(content)
    shutil.copy(dataset / "labels.txt", target)
    return target


def scale(scratch: Path) -> None:
    for times in (1, 10):
        dataset = multiplied(subset(SMALL.parent, scratch / f"half{times}", step=2), scratch / f"x{times}", times)
        photos, library = dataset / "images", scratch / f"library{times}"
        count = len(photos_in(photos))
        show(
            f"annotate --export csv,coco,html, {count} photos",
            ontopic("annotate", photos, "--export", "csv,coco,html", "--out", dataset / "out"),
            count,
        )
        show(f"index, {count} photos", ontopic("index", photos, "--library", library), count)
        show(
            f"train, {count} photos", ontopic("train", dataset, "--from-scratch", "--kb", scratch / f"kb{times}"), count
        )


def growth(scratch: Path) -> None:
    """Ten times the taught concepts, and ten times the scenes."""
    photos = sorted((DATA / "dogs/extra").rglob("*.jpg"))
    for count in (10, 100):
        for number, photo in enumerate(photos[:count]):
            ontopic("teach", f"Dog{number}", photo, "--at", "100,80", "--kb", scratch / "concepts")
        show(f"annotate, {count} taught concepts", middle("annotate", LARGE, "--kb", scratch / "concepts"))
    ontopic("init")
    shows = "ObjectSomeValuesFrom(<https://ontopic.example/core#hasRegion> :{})".format
    triples = list(combinations(SCENERY.split(), 3))
    for count in (100, 1000):
        axioms = (
            f"SubClassOf(ObjectIntersectionOf({' '.join(map(shows, three))}) :View{number})"
            for number, three in enumerate(triples[:count])
        )
        scenes = f"Prefix(:=<https://ontopic.example/landscape#>) Ontology({' '.join(axioms)})"
        (scratch / "home/kb/scenes.ofn").write_text(scenes)
        show(f"annotate, {count} more scenes", middle("annotate", LARGE))


def library(_scratch: Path) -> None:
    for folder in (SMALL, LARGE):
        print(f"library calls on {folder.name}, in ms on one thread")
        print(
            run(
                "cargo", "bench", "--quiet", "--manifest-path", ROOT / "Cargo.toml", "--bench", "library", "--", folder
            ).output
        )


def http(_scratch: Path) -> None:
    ontopic("index", SMALL, LARGE)
    with subprocess.Popen(
        [BINARY, "serve", "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            origin, token = server.stdout.readline().strip().split("?token=")
            time_requests(origin + "api/", token)
        finally:
            server.terminate()


def time_requests(api: str, token: str) -> None:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}

    def ask(path: str, body: Any = None) -> tuple[bytes, float]:
        request = urllib.request.Request(api + path, json.dumps(body).encode() if body else None, headers)
        start = time.perf_counter()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.read(), 1000 * (time.perf_counter() - start)

    while not json.loads(ask("status")[0])["settled"]:
        time.sleep(0.1)
    for path in ("search?q=sky+above+tree", "overview", "concepts", "uncertain"):
        print(f"GET {path}: {median(ask(path)[1] for _ in range(3)):.1f} ms")
    found = {photo["name"]: photo["id"] for photo in json.loads(ask("search?limit=500")[0])["photos"]}
    for title, folder in (("small", SMALL), ("large", LARGE)):
        ids = [found[path.name] for path in photos_in(folder)[:5]]
        for path in ("", "/image", "/image?side=2560", "/explanation?x=100&y=100", "/pieces?count=200"):
            print(
                f"GET photos/ID{path}, {title} photo: {median(ask(f'photos/{photo}{path}')[1] for photo in ids):.1f} ms"
            )
        mask = json.loads(ask(f"photos/{ids[0]}")[0])["region_map"]
        mask["runs"] = [[int(region == 0), length] for region, length in mask["runs"]]
        print(
            f"POST examples, {title} photo: {ask('examples', {'photo': ids[0], 'concept': 'New', 'mask': mask})[1]:.1f} ms"
        )


def script(name: str, *arguments: Argument) -> None:
    subprocess.run([sys.executable, ROOT / "benches" / name, *map(str, arguments)], check=True)


def search(_scratch: Path) -> None:
    script("search.py", BINARY, DATA / "siftflow/train/images", "--memory")


def reason(_scratch: Path) -> None:
    script("reason.py", DATA / "siftflow/train/images", "--ontopic", BINARY)


def grabcut(_scratch: Path) -> None:
    script("grabcut.py", DATA / "grabcut", "--ontopic", BINARY)


PARTS: list[Callable[[Path], None]] = [
    peers,
    masks,
    training,
    python,
    commands,
    scale,
    growth,
    library,
    http,
    search,
    reason,
    grabcut,
]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                os.environ["ONTOPIC_HOME"] = f"{folder}/home"
                part(Path(folder))
