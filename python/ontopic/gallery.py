"""Naming a photo's subject by ranking it against references."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from . import _inputs, _native
from ._inputs import Options, Path, Photo
from .knowledge import parsed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Gallery:
    """The gallery at `path`. With `references`, a folder with a subfolder for each class, it is built or updated."""

    def __init__(self, path: Path, references: Path | None = None, **options: Unpack[Options]) -> None:
        folder = _inputs.optional(references)
        self._native = _native.Gallery(_inputs.path(path), folder, _inputs.setup(**options))

    def rank(
        self,
        photo: Photo,
        *,
        roi: tuple[int, int, int, int] | None = None,
        method: Literal["class-mean", "best-match", "max-occurrence", "avr"] = "class-mean",
    ) -> dict[str, Any]:
        """The ranking of `ontopic rank --json`. The subject is cut out of `roi`: left, top, width and height."""
        return parsed(self._native.rank(*_inputs.photo(photo), ",".join(map(str, roi)) if roi else None, method))
