"""Times indexing, and searching a large library against Oxigraph.

    python3 benches/search.py target/release/ontopic PHOTOS [--size 100000]

One block's worth of the photos is indexed, and their records are then repeated to the wanted size. Oxigraph gets the
same entailed types and links, though only those that the queries name, and holds them in memory. Its time is that of
the query alone, with the paths written as text. Ontopic has two: the whole command, and the query alone, which is that
less the same command on an empty library. All are CPU time, the least of some runs. Both must find the same photos.
"""

import argparse
import os
import random
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import pyoxigraph
from PIL import Image

from common import SHARED

BLOCK = 512
DOMAIN = "https://ontopic.example/landscape#"
CLASSES = ["Sky", "Sea", "Water", "Sand", "Mountain", "Tree", "Building"]
LINKS = {
    "isAbove": "isAbove",
    "isBelow": "isBelow",
    "liesOn": "touches",
    "liesBeneath": "touches",
    "liesBeside": "touches",
}


def shows(pattern: str, rest: str = "") -> str:
    """The photos with a region `?r` that fits a pattern, ranked by those regions' weight."""
    return f"""SELECT ?path WHERE {{
        {{ SELECT ?p (SUM(?w) AS ?score) WHERE {{ {pattern} . ?p :hasRegion ?r . ?r :weight ?w }} GROUP BY ?p }}
        {rest} ?p :path ?path }} ORDER BY DESC(?score)"""


QUERIES = {
    "beach scene": "SELECT ?path WHERE { ?p :BeachScene ?score ; :path ?path } ORDER BY DESC(?score)",
    "ocean": shows("?r a :Sea"),
    "not water": "SELECT ?path WHERE { ?p :path ?path MINUS { ?r a :Water . ?p :hasRegion ?r } }",
    "(sea or mountain) and not building": shows(
        "{ ?r a :Sea } UNION { ?r a :Mountain }",
        "MINUS { ?b a :Building . ?p :hasRegion ?b }",
    ),
    "mountain above tree": shows("?r a :Mountain . ?r :isAbove ?o . ?o a :Tree"),
    "sand beside sea": shows("?r a :Sand . ?r :touches ?o . ?o a :Sea"),
    "orange sky": shows("?r :hasColor :Orange . ?r a :Sky"),
    "sky > 40%": """SELECT ?path WHERE {
        { SELECT ?p (SUM(?c) AS ?score) WHERE { ?r a :Sky ; :cover ?c ; :in ?p } GROUP BY ?p HAVING (SUM(?c) > 0.4) }
        ?p :path ?path } ORDER BY DESC(?score)""",
    "after 2024-06": "SELECT ?path WHERE { ?p :day ?day FILTER (?day >= 20240700) ?p :path ?path }",
    "hasRegion some (Water and isBelow some Mountain)": shows("?r a :Water . ?r :isBelow ?o . ?o a :Mountain"),
}


@dataclass
class Run:
    """What a command printed and cost."""

    output: str
    seconds: float
    megabytes: float


def run(*command: str | Path) -> Run:
    """Runs a command, which may find nothing but must not fail."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {command}")
    return Run(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def index(ontopic: Path, photos: Path, home: Path) -> float:
    """Indexes the photos anew, unchanged, and after a new scene. Returns the first run's seconds a photo."""
    run(ontopic, "init")
    first = run(ontopic, "index", photos)
    again = run(ontopic, "index", photos)
    with (home / "kb/scenes.ofn").open("w") as scenes:
        scenes.write(f"Ontology(SubClassOf(<{DOMAIN}Added> <https://ontopic.example/core#Photo>))")
    relabel = run(ontopic, "index", photos)
    for name, result in [("first run", first), ("unchanged", again), ("a new scene", relabel)]:
        share = 100 * result.seconds / first.seconds
        print(f"{name:12} {result.seconds:7.3f} s {share:6.2f} % {result.megabytes:5.0f} MB  {result.output}", end="")
    with sqlite3.connect(home / "library.db") as library:
        (count,) = library.execute("SELECT count(*) FROM photos").fetchone()
    print(f"{(home / 'library.db').stat().st_size / count / 1000:.1f} KB a photo")
    return float(first.seconds / count)


def lessons(ontopic: Path, library: Path, photos: int, analysing: float, taught: list[str]) -> None:
    """The first search after a lesson, against analysing the library. One is of a new concept, and one a correction."""
    for concept in taught:
        run(ontopic, "teach", concept, SHARED / "data/photos/field.jpg", "--at", "1500,1700", "--library", library)
        seconds = run(ontopic, "search", "sky", "--library", library).seconds
        print(f"{photos} photos, after teaching {concept}: {seconds:.1f} s, {100 * seconds / photos / analysing:.1f} %")


def memory(ontopic: Path, home: Path) -> None:
    """Indexes ever larger folders of tiny pictures."""
    folder, made = home / "tiny", 0
    for count in (2_000, 20_000):
        for number in range(made, count):
            (folder / str(number // 500)).mkdir(parents=True, exist_ok=True)
            Image.frombytes("RGB", (8, 8), random.randbytes(192)).save(folder / f"{number // 500}/{number}.png")
        result, made = run(ontopic, "index", folder, "--classic", "--library", home / f"{count}.db"), count
        print(f"{result.megabytes:.0f} MB for {count} tiny photos", flush=True)


def rows(column: bytes, layout: str) -> list[tuple[int, ...]]:
    """The rows of a stored column, in a layout of `struct`."""
    return list(struct.iter_unpack(f"<{layout}", column[:-4]))


def multiply(library: sqlite3.Connection, size: int, whole: bool) -> None:
    """Repeats every record, and gives each photo a day in 2020 to 2025. Only a `whole` one has its analysis."""
    count, last = library.execute("SELECT count(*), max(id) FROM photos").fetchone()
    changed = {
        "id": "id + :step",
        "photo": "photo + :step",
        "content": "randomblob(32)",
        "path": "CAST('/' || :copy || path AS BLOB)",
    }
    for table in ["photos", "labels", "files", "descriptions", *["analyses"] * whole]:
        names = [column[1] for column in library.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(changed.get(name, name) for name in names)
        key = "id" if table == "photos" else "photo"
        for copy in range(1, -(-size // count)):
            statement = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} <= :last"
            library.execute(statement, {"step": copy * BLOCK, "last": last, "copy": copy})
    taken = "printf('%d-%02d-01T12:00:00', 2020 + photo % 6, 1 + photo / 6 % 12)"
    library.execute(f"UPDATE files SET taken = {taken}, metadata = json_set(metadata, '$.taken', {taken})")
    # The next search takes the columns for damaged, and makes them again.
    library.execute("DELETE FROM columns")
    library.execute("INSERT INTO columns SELECT DISTINCT id / ?, 'ids', x'00' FROM photos", (BLOCK,))
    library.commit()


def triples(library: sqlite3.Connection, block: int) -> Iterator[str]:
    """One block of the library as lines of Turtle."""
    columns = dict(library.execute("SELECT name, bytes FROM columns WHERE block = ?", (block,)))

    def read(name: str, layout: str) -> list[tuple[int, ...]]:
        return rows(columns.get(name, b""), layout)

    at, ids = f":n{block}_", read("ids", "I")
    for node, (photo,) in enumerate(ids):
        for path, taken in library.execute("SELECT path, taken FROM files WHERE photo = ?", (photo,)):
            yield f"{at}{node} :path {pyoxigraph.Literal(path.decode())} ; :day {taken[:10].replace('-', '')} ."
    yield from (f"{at}{node} :BeachScene {score:e} ." for node, score in read(f"photos of {DOMAIN}BeachScene", "If"))
    for photo, node, weight in read("parts", "IIf"):
        yield f"{at}{photo} :hasRegion {at}{node} . {at}{node} :weight {weight:e} ."
    for name in CLASSES:
        yield from (f"{at}{node} a :{name} ." for (node,) in read(f"regions {DOMAIN}{name}", "I"))
    extents = read("extents", "IffI")
    for (node,) in read(f"regions {DOMAIN}Sky", "I"):
        photo, cover, _, _ = extents[node - len(ids)]
        yield f"{at}{node} :in {at}{photo} ; :cover {cover:e} ."
    yield from (f"{at}{node} :hasColor :Orange ." for (node,) in read("value Orange", "I"))
    for name, link in LINKS.items():
        yield from (f"{at}{a} :{link} {at}{b} ." for a, b, _ in read(f"links {name}", "IIf"))


def search(ontopic: Path, library: sqlite3.Connection, file: Path, runs: int) -> None:
    """Puts each query to both."""
    store = pyoxigraph.Store()
    for (block,) in library.execute("SELECT DISTINCT block FROM columns").fetchall():
        store.load("\n".join(["@prefix : <urn:x:> .", *triples(library, block)]), pyoxigraph.RdfFormat.TURTLE)
    print(f"\n{library.execute('SELECT count(*) FROM photos').fetchone()[0]} photos, {len(store)} triples")
    empty = file.with_name("empty")
    empty.mkdir()
    run(ontopic, "index", empty, "--library", empty / "library.db")
    print(f"{'query':50} {'found':>6} {'command':>10} {'query':>10} {'Oxigraph':>10}   ratios")
    for query, sparql in QUERIES.items():
        ours, starts = [], []
        for _ in range(5 * runs):
            ours.append(run(ontopic, "search", query, "--library", file, "--no-words"))
            starts.append(run(ontopic, "search", query, "--library", empty / "library.db", "--no-words").seconds)
        times, text = [], b""
        for _ in range(runs):
            start = time.process_time()
            solutions = store.query(f"PREFIX : <urn:x:> {sparql}")
            assert isinstance(solutions, pyoxigraph.QuerySolutions)
            text = solutions.serialize(format=pyoxigraph.QueryResultsFormat.TSV) or b""
            times.append(time.process_time() - start)
        found = sorted(ours[0].output.splitlines())
        if found != sorted(line.strip('"') for line in text.decode().splitlines()[1:]):
            raise SystemExit(f"the two disagree on: {query}")
        command, theirs = min(one.seconds for one in ours), min(times)
        alone = command - min(starts)
        milliseconds = " ".join(f"{1000 * each:7.1f} ms" for each in (command, alone, theirs))
        print(f"{query:50} {len(found):6} {milliseconds} {theirs / command:5.1f} {theirs / alone:5.1f}", flush=True)


def words(ontopic: Path, file: Path, size: int, runs: int) -> None:
    """A whole command for a new phrase, against the peer's text model, warm, and a scan of vectors in NumPy."""
    sys.path.append(str(SHARED / "peers"))
    texts, vectors = import_module("siglip").Texts(), np.random.default_rng(0).random((size, 768), np.float32)
    times = []
    for _ in range(1 + runs):
        start = time.process_time()
        np.argsort(-(vectors @ texts("foggy forest")))
        times.append(time.process_time() - start)
    print(f"\nthe peer, for a phrase: {1000 * min(times):.0f} ms")
    for query in ("foggy forest", "desert", "rating >= 4", "folder:nowhere"):
        ours = min((run(ontopic, "search", query, "--library", file) for _ in range(runs)), key=lambda one: one.seconds)
        print(f"{query}: {1000 * ours.seconds:.0f} ms")


def main() -> None:
    """Runs the benchmark in a temporary folder."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ontopic", type=Path, help="the binary")
    parser.add_argument("photos", type=Path, help="a folder of 511 landscape photos or more")
    parser.add_argument("--size", type=int, default=100_000, help="how many photos the large library has at least")
    parser.add_argument("--runs", type=int, default=3, help="how often each query is timed")
    parser.add_argument("--memory", action="store_true", help="also index ever more tiny pictures")
    parser.add_argument("--lessons", action="store_true", help="also time relabelling, with 50 KB of disk a photo")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        os.environ["ONTOPIC_HOME"] = folder
        (home / "photos").mkdir()
        # Ids start at 1.
        for photo in sorted(arguments.photos.iterdir())[: BLOCK - 1]:
            (home / "photos" / photo.name).symlink_to(photo.resolve())
        analysing = index(arguments.ontopic, home / "photos", home)
        if arguments.lessons:
            lessons(arguments.ontopic, home / "library.db", BLOCK - 1, analysing, ["Heather", "Grass"])
        if arguments.memory:
            memory(arguments.ontopic, home)
        library = sqlite3.connect(home / "library.db")
        multiply(library, arguments.size, arguments.lessons)
        run(arguments.ontopic, "search", "photo")
        search(arguments.ontopic, library, home / "library.db", arguments.runs)
        words(arguments.ontopic, home / "library.db", arguments.size, arguments.runs)
        if arguments.lessons:
            lessons(arguments.ontopic, home / "library.db", arguments.size, analysing, ["Clover"])


if __name__ == "__main__":
    main()
