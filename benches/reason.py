"""Times `ontopic reason` beside Konclude and whelk, on exports of real photos.

Usage: python3 benches/reason.py PHOTOS [--sizes 100,1000] [--ontopic BINARY]

Each reasoner reads the same file, on the same cores. Konclude's and our times
include writing the types. whelk's is its loading and reasoning alone, without
Python's start, the encoding of individuals and the queries. A peer that reaches
a limit is stopped, and its time is then a lower bound. Linux only.
"""

import argparse
import itertools
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WHELK_TIMES = re.compile(r"load ([\d.]+) s, reason ([\d.]+) s")


@dataclass
class Run:
    """What one reasoner took. `stopped` names the limit that it reached."""

    wall: float
    cpu: float
    megabytes: float
    stopped: str = ""


@dataclass
class Limits:
    """When a reasoner is stopped."""

    seconds: float
    megabytes: float


def resident(process: int) -> float:
    """The megabytes of memory that a running process holds."""
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure(command: list[str | Path], log: Path, limits: Limits) -> Run:
    """Runs a command to its end, to a limit, or until whelk reports its times."""
    with log.with_suffix(".out").open("wb") as out, log.open("wb") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors)
    stopped, is_encoding = "", command[0] == sys.executable
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        time.sleep(0.005)
        reported = WHELK_TIMES.search(log.read_text())
        if is_encoding:
            # The clock of a stopped whelk must not include our encoding either.
            start, is_encoding = time.perf_counter(), "encoded" not in log.read_text()
        if time.perf_counter() - start > limits.seconds:
            stopped = stopped or "time limit"
        elif resident(process.pid) > limits.megabytes:
            stopped = stopped or "memory limit"
        if stopped or reported:
            os.kill(process.pid, signal.SIGKILL)
    wall = time.perf_counter() - start
    _, process.returncode, used = ended
    if reported := WHELK_TIMES.search(log.read_text()):
        wall, stopped = float(reported[1]) + float(reported[2]), ""
    elif process.returncode and not stopped:
        sys.exit(f"{command[0]} failed: {log.read_text()}")
    return Run(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3, stopped)


def export(ontopic: Path, photos: list[Path], count: int, folder: Path) -> Path:
    """The ontology of so many photos. If there are fewer, they repeat."""
    (folder / "photos").mkdir(parents=True)
    for number, photo in zip(range(count), itertools.cycle(photos)):
        (folder / "photos" / f"{number}{photo.suffix}").symlink_to(photo.resolve())
    subprocess.run(
        [ontopic, "annotate", folder / "photos", "--export", "owl", "--out", folder],
        check=True,
        capture_output=True,
        env={**os.environ, "ONTOPIC_HOME": str(folder)},
    )
    return folder / "annotations.ofn"


def compare(ontopic: Path, ontology: Path, limits: Limits) -> dict[str, Run]:
    """Each reasoner's run. Ours is the median of three."""
    log, types = ontology.with_name("log"), ontology.with_name("types.xml")
    ours = [measure([ontopic, "reason", ontology], log, limits) for _ in range(3)]
    # With one worker, Konclude waits for ever.
    workers = str(max(2, len(os.sched_getaffinity(0))))
    options: list[str | Path] = ["-w", workers, "-i", ontology, "-o", types]
    konclude = measure(["Konclude", "realization", *options], log, limits)
    if not konclude.stopped and b"ClassAssertion" not in types.read_bytes():
        sys.exit(f"Konclude found no types: {log.with_suffix('.out').read_text()}")
    script = ROOT / "tests/external/whelk_types.py"
    return {
        "ontopic": sorted(ours, key=lambda run: run.wall)[1],
        "Konclude": konclude,
        "whelk": measure([sys.executable, script, ontology], log, limits),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG photos")
    parser.add_argument("--sizes", default="100,1000", help="numbers of photos")
    parser.add_argument("--ontopic", type=Path, default=ROOT / "target/release/ontopic")
    parser.add_argument("--seconds", type=float, default=300, help="limit of a run")
    parser.add_argument("--megabytes", type=float, default=4000, help="limit of a run")
    arguments = parser.parse_args()
    limits = Limits(arguments.seconds, arguments.megabytes)
    if not (photos := sorted(arguments.photos.rglob("*.jpg"))):
        sys.exit(f"{arguments.photos} has no .jpg file")

    print("| Photos | File, MB | Reasoner | Seconds | CPU | Peak MB | Against ours |")
    print("|---:|---:|---|---:|---:|---:|---:|")
    for count in map(int, arguments.sizes.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            ontology = export(arguments.ontopic, photos, count, Path(folder))
            size = ontology.stat().st_size / 1e6
            runs = compare(arguments.ontopic, ontology, limits)
        for name, run in runs.items():
            bound, note = ("> ", f" ({run.stopped})") if run.stopped else ("", "")
            print(
                f"| {count} | {size:.1f} | {name}{note} | {bound}{run.wall:.2f} "
                f"| {run.cpu:.2f} | {run.megabytes:.0f} "
                f"| {bound}{run.wall / runs['ontopic'].wall:.1f} x |",
                flush=True,
            )


if __name__ == "__main__":
    main()
