"""Teaching, training and the reasoner."""

from __future__ import annotations

import json
import pathlib
from typing import TYPE_CHECKING, Any, cast

from . import _inputs, _native
from ._inputs import Mask, Options, Path, Paths
from .errors import ArgumentError, KnowledgeError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .library import Library


def parsed(text: str) -> dict[str, Any]:
    return cast("dict[str, Any]", json.loads(text))


class KnowledgeBase:
    """The shipped concepts and what you have taught, in `folder` or where the command keeps them.

    The first lesson makes the folder. With `from_scratch` it starts empty, or from the `ontology` that you name.
    """

    def __init__(
        self,
        folder: Path | None = None,
        *,
        from_scratch: bool = False,
        ontology: Path | None = None,
        **options: Unpack[Options],
    ) -> None:
        if ontology and not from_scratch:
            raise ArgumentError("an ontology of your own needs from_scratch=True")
        self.folder = pathlib.Path(_inputs.path(folder) if folder else _native.home() / "kb").absolute()
        self.options = options
        setup = _inputs.setup(**options)
        self._native = _native.KnowledgeBase(self.folder, setup, from_scratch, _inputs.optional(ontology))

    @classmethod
    def _of(cls, given: KnowledgeBase | Path | None, options: Options) -> KnowledgeBase:
        if isinstance(given, KnowledgeBase):
            return cls(given.folder, **(given.options | options)) if options else given
        base = cls(given, **options)
        # A mistyped path must not give the shipped one's answers.
        if given and not base.folder.is_dir():
            raise KnowledgeError(f"there is no knowledge base at {base.folder}. Check the path")
        return base

    def teach(
        self,
        concept: str,
        photo: Path,
        *,
        at: tuple[int, int] | None = None,
        box: tuple[int, int, int, int] | None = None,
        mask: Mask | None = None,
        parent: str | None = None,
        rejected: bool = False,
        library: Library | None = None,
    ) -> dict[str, Any]:
        """Says that part of a photo is a concept, or is not. It learns more with the photos of a `library`."""
        parts = [at and tuple(at), box and tuple(box), None if mask is None else _inputs.mask(mask)]
        given = [part for part in parts if part]
        if len(given) != 1:
            raise ArgumentError("give one of at, box and mask")
        among = None if library is None else library._native
        return parsed(self._native.teach((concept, parent, rejected), _inputs.path(photo), given[0], among))

    def describe(
        self, concept: str, text: str, *, parent: str | None = None, library: Library | None = None
    ) -> dict[str, Any]:
        """Teaches a concept by what it looks like, in any words."""
        return parsed(self._native.describe(concept, text, parent, None if library is None else library._native))

    def train(self, datasets: Paths) -> dict[str, Any]:
        """Learns from folders of masks, or from the exports of labelme, COCO, CVAT and Label Studio."""
        return parsed(self._native.train(_inputs.paths(datasets)))

    def forget(self, concept: str, photo: Path | None = None) -> dict[str, Any]:
        """Removes your examples of a concept, on one photo or on all."""
        return parsed(self._native.forget(concept, _inputs.optional(photo)))

    def undo(self) -> str | None:
        """Takes back the last change, and tells what it was."""
        return self._native.undo()

    def redo(self) -> str | None:
        """Makes the change again that was last undone."""
        return self._native.redo()


class Reasoner:
    """Classifies an OWL 2 EL ontology."""

    def __init__(self, ontology: Path) -> None:
        self._native = _native.Reasoner(_inputs.path(ontology))
        self.is_consistent = self._native.is_consistent()

    def superclasses(self, iri: str) -> set[str]:
        """The IRIs of the classes that subsume one."""
        return set(self._native.superclasses(iri))

    def taxonomy(self) -> str:
        """What `ontopic reason` prints."""
        return self._native.taxonomy().decode()
