"""What the benchmarks share: where things are, and running a command against the clock."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
BINARY = Path(os.environ.get("ONTOPIC", ROOT / "target/release/ontopic"))

Argument = str | int | Path


@dataclass
class Run:
    """A finished process."""

    output: str
    seconds: float
    megabytes: float

    def json(self) -> Any:
        return json.loads(self.output.splitlines()[-1])

    def lines(self) -> list[Any]:
        return [json.loads(line) for line in self.output.splitlines()]


def run(*command: Argument, one_core: bool = False) -> Run:
    """Runs a command to its end. Wall time and peak memory are those of the whole process."""
    pin = ["taskset", "-c", "0"] if one_core else []
    with tempfile.NamedTemporaryFile("r") as peak:
        # GNU time, because a child forked from Python would report Python's own peak.
        words = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *pin, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        # A search that finds nothing exits with 1.
        if done.returncode != 0 and not (done.returncode == 1 and "search" in command):
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return Run(done.stdout, seconds, int(peak.read().split()[-1]) / 1024)


def ontopic(*arguments: Argument, one_core: bool = False) -> Run:
    return run(BINARY, *arguments, one_core=one_core)


def peer(*arguments: Argument, one_core: bool = False) -> Run:
    return run(sys.executable, "-B", SHARED / "peers/peer.py", *arguments, one_core=one_core)


def subset(source: Path, target: Path, kept: set[str] | None = None, step: int = 1, first: int = 0) -> Path:
    """A view of a mask folder with every `step`th photo, in which labels that are not `kept` are void."""
    for part in ("images", "masks"):
        (target / part).mkdir(parents=True)
        for file in sorted((source / part).iterdir())[first::step]:
            (target / part / file.name).symlink_to(file.resolve())
    labels = (source / "labels.txt").read_text().split()
    (target / "labels.txt").write_text(
        "".join(f"{name if kept is None or name in kept else 'void'}\n" for name in labels)
    )
    return target
