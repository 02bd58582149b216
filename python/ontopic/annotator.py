"""Labelling photos, one at a time or as a table."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _inputs, _native
from ._inputs import Classes, Mask, Options, Path, Paths, Photo
from .knowledge import KnowledgeBase, parsed

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray
    from typing_extensions import Unpack

# How many reports are held as dictionaries at once.
ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Region:
    """Touching segments of one concept. `bbox` is left, top, width and height."""

    id: int
    concept: str
    types: list[str]
    degree: float
    bbox: list[int]
    cover: float
    taught: bool


@dataclass(frozen=True)
class Explanation:
    """Why a region has its label. It prints as `ontopic explain` does, and `details` has the evidence as data."""

    concept: str
    reasons: list[str]
    details: dict[str, Any] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


class Result:
    """A labelled photo. `report` has every field of `ontopic annotate --json`."""

    def __init__(self, native: _native.Reasoned, labels: list[str]) -> None:
        self._native = native
        self.report = report = parsed(native.report())
        self.labels = labels
        self.scenes: list[str] = report["scenes"]
        self.conditions: list[str] = report["conditions"]
        self.cover: dict[str, float] = report["cover"]
        self.intervals: dict[str, list[float]] = report["intervals"]
        self.totals: dict[str, float] = report["totals"]
        self.trusted: bool = report["trusted"]
        self.regions = [Region(**region) for region in report["regions"]]

    @cached_property
    def mask(self) -> NDArray[np.uint16]:
        """Each pixel's place in `labels`, at the size of the upright photo."""
        import numpy as np

        return np.frombuffer(self._native.mask(), np.uint16).reshape(self.report["height"], self.report["width"])

    def matte(self, name: str) -> NDArray[np.uint8]:
        """How surely each pixel is in a class, from 0 to 255, at the size of the upright photo."""
        import numpy as np

        return np.frombuffer(self._native.matte(name), np.uint8).reshape(self.report["height"], self.report["width"])

    def overlay(self) -> bytes:
        """A PNG of the photo with its regions named. Jupyter shows it."""
        return self._native.overlay()

    _repr_png_ = overlay

    def explain(self, x: int, y: int) -> Explanation:
        """Why the region at a pixel has its label."""
        data, text = self._native.explain(x, y)
        details = parsed(data)
        return Explanation(details["label"]["concept"], details["reasons"], details, text)

    def proof(self, region: int | None = None) -> str:
        """The facts and axioms that entail the types of a region, or of all, as an ontology in functional syntax."""
        return self._native.proof(region)

    def __repr__(self) -> str:
        cover = ", ".join(f"{name} {share:.0%}" for name, share in sorted(self.cover.items(), key=lambda own: -own[1]))
        return f"<Result {self.report['photo']}: {', '.join(self.scenes) or 'no scene'}; {cover}>"


class Annotator:
    """Labels photos with a knowledge base as it is now. After a lesson, make a new one. Threads may share it.

    With `classes`, as names or as a file of them, results have only those, as with the command's `--classes`.
    """

    def __init__(
        self, kb: KnowledgeBase | Path | None = None, *, classes: Classes | None = None, **options: Unpack[Options]
    ) -> None:
        self._native = _native.Annotator(KnowledgeBase._of(kb, options)._native, _inputs.classes(classes))
        summary = parsed(self._native.summary())
        self.version: str = summary["version"]
        self.labels: list[str] = summary["labels"]
        self._classes: list[str] = summary["classes"]

    def annotate(self, photo: Photo, *, within: Mask | None = None) -> Result:
        """Labels a file, a file's bytes, a PIL image or an RGB array. With a plot, only its pixels count."""
        plot = None if within is None else _inputs.mask(within)
        return Result(self._native.annotate(*_inputs.photo(photo), plot), self.labels)

    def annotate_all(
        self,
        inputs: Paths,
        *,
        within: Paths = (),
        tile: int | None = None,
        exclude: str | Iterable[str] = (),
        export: str | Iterable[str] = (),
        out: Path | None = None,
    ) -> pa.Table:
        """Labels files and folders on all cores: a row for each photo and plot, or with the `error` of a bad file."""
        files, plots = _inputs.paths(inputs), _inputs.paths(within)
        rows = self._native.annotate_all(
            files, plots, tile, _inputs.names(exclude), _inputs.names(export), _inputs.optional(out)
        )
        return self._table(map(parsed, rows))

    def analyse(self, name: str, content: bytes, modified_ns: int) -> bytes:
        """A file's record, which `Library.take_in` takes on any machine. `name`, a path or URI, is what searches give."""
        return self._native.record(name, modified_ns, content)

    def _table(self, reports: Iterable[dict[str, Any]]) -> pa.Table:
        import pyarrow as pa
        import pyarrow.compute as pc

        shares = {"cover": self.labels, "totals": self._classes}
        text, texts, number = pa.string(), pa.list_(pa.string()), pa.float64()
        columns = {"photo": text, "plot": text, "taken": text, "scenes": texts, "conditions": texts}
        columns |= {"trusted": pa.bool_(), "gcc": number, "vegetation_gcc": number, "error": text}
        columns |= {kind: pa.struct([(name, number) for name in names]) for kind, names in shares.items()}
        zeros = {kind: dict.fromkeys(names, 0.0) for kind, names in shares.items()}
        rows = (row | {kind: zeros[kind] | row[kind] for kind in shares if kind in row} for row in reports)
        schema, parts = pa.schema(columns), iter(lambda: list(itertools.islice(rows, ROWS_AT_ONCE)), [])
        table = pa.Table.from_batches((pa.RecordBatch.from_pylist(part, schema) for part in parts), schema).flatten()
        taken = pc.strptime(table["taken"], "%Y-%m-%dT%H:%M:%S", "ms", error_is_null=True)
        return table.set_column(table.schema.get_field_index("taken"), "taken", taken)
