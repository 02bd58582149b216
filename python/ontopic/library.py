"""Indexing and searching."""

from __future__ import annotations

import itertools
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _inputs, _native
from ._inputs import Options, Path, Paths
from .knowledge import KnowledgeBase, parsed

if TYPE_CHECKING:
    from typing_extensions import Unpack

# How many records are in memory at once.
RECORDS_AT_ONCE = 512


@dataclass(frozen=True)
class Hit:
    """A file that matches. It can be used as a path. `why` is the line of `ontopic search --json`, if asked for."""

    photo: str
    score: float
    why: dict[str, Any] | None

    def __fspath__(self) -> str:
        return self.photo


def _counts(answer: tuple[str, list[str]]) -> dict[str, int]:
    for message in answer[1]:
        logging.getLogger("ontopic").warning("skipped %s", message)
    counts = parsed(answer[0])
    return counts | {"unread": sum(counts["unread"].values())}


class Library:
    """A photo library, in the file `path` or where the command keeps it. It follows changes of its knowledge base."""

    def __init__(
        self, path: Path | None = None, kb: KnowledgeBase | Path | None = None, **options: Unpack[Options]
    ) -> None:
        self.kb = KnowledgeBase._of(kb, options)
        self._native = _native.Library(_inputs.path(path) if path else _native.home() / "library.db", self.kb._native)

    def __len__(self) -> int:
        return self._native.photos()

    def index(self, inputs: Paths, *, exclude: str | Iterable[str] = ()) -> dict[str, int]:
        """Adds folders, or brings them up to date. Returns how many photos were `analysed`, `skipped` and so on."""
        return _counts(self._native.index(_inputs.paths(inputs), _inputs.names(exclude)))

    def remove(self, inputs: Paths) -> int:
        """Takes folders out of the library, and returns how many files that were. They stay on disk."""
        return self._native.remove(_inputs.paths(inputs))

    def take_in(self, records: Iterable[bytes]) -> dict[str, int]:
        """Stores what `Annotator.analyse` made, and returns counts as `index` does."""
        totals, rest = Counter({"analysed": 0, "skipped": 0}), iter(records)
        while part := list(itertools.islice(rest, RECORDS_AT_ONCE)):
            totals.update(_counts(self._native.take_in(part)))
        return dict(totals)

    def search(
        self,
        query: str | None = None,
        *,
        like: Path | None = None,
        limit: int | None = None,
        nearest: bool = False,
        stacks: bool = False,
        explain: bool = False,
        export: str | Iterable[str] = (),
        out: Path | None = None,
        classes: _inputs.Classes | None = None,
        keywords: Path | Iterable[str] | None = None,
    ) -> list[Hit]:
        """The files that match, best first. With `classes`, exports and matched regions have only those.

        `keywords` are your own subjects for `export="xmp"`: a list of phrases, or a file with one a line.
        """
        wanted = (query, _inputs.optional(like), nearest, stacks)
        exports = (_inputs.names(export), _inputs.optional(out), _inputs.keywords(keywords))
        return [
            Hit(photo, score, parsed(why) | {"offline": offline} if why else None)
            for photo, score, offline, why in self._native.search(
                wanted, limit, explain, exports, _inputs.classes(classes)
            )
        ]
