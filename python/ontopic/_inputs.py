"""From what callers hold to what the native module takes. NumPy and Pillow load on first use, so the command starts fast."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from . import _native
from .errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

Path: TypeAlias = "str | os.PathLike[str]"
Paths: TypeAlias = "Path | Iterable[Path]"
Photo: TypeAlias = "Path | bytes | bytearray | memoryview | Image | NDArray[Any]"
Mask: TypeAlias = "Path | Image | NDArray[Any]"
Classes: TypeAlias = "Path | Iterable[str]"


class Options(TypedDict, total=False):
    """As the command's `--classic`, `--no-words`, `--quality`, `--model` and `--threads`."""

    classic: bool
    words: bool
    quality: Literal["fast", "best"]
    model: Path | None
    threads: int | None


def setup(
    classic: bool = False,
    words: bool = True,
    quality: str = "fast",
    model: Path | None = None,
    threads: int | None = None,
) -> _native.Setup:
    if threads is not None and not 1 <= threads <= 1024:
        raise ArgumentError("threads goes from 1 to 1024")
    return _native.Setup(classic, words, quality, optional(model), threads or 0)


def path(given: Path) -> str:
    return os.path.expanduser(given)


def optional(given: Path | None) -> str | None:
    return None if given is None else path(given)


def paths(given: Paths) -> list[str]:
    return [path(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def classes(given: Classes | None) -> list[str] | None:
    if given is None:
        return None
    return [path(given)] if isinstance(given, os.PathLike) else names(given)


def keywords(given: Path | Iterable[str] | None) -> str | list[str] | None:
    if given is None:
        return None
    return path(given) if isinstance(given, str | os.PathLike) else list(given)


def photo(given: Photo) -> tuple[str, bytes | None]:
    """Its name, and its content unless the name is its file."""
    if isinstance(given, str | os.PathLike):
        return path(given), None
    if isinstance(given, bytes | bytearray | memoryview):
        return "<bytes>", bytes(given)
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(given) if isinstance(given, Image.Image) else Image.fromarray(_pixels(given))
    if image.mode not in ("L", "I;16", "RGB", "RGBA", "CMYK"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    # An uncompressed TIFF keeps the colour profile and the transparency.
    file = io.BytesIO()
    image.save(file, "TIFF", compression="raw", icc_profile=image.info.get("icc_profile"))
    return "<image>", file.getvalue()


def _pixels(given: NDArray[Any]) -> NDArray[Any]:
    import numpy as np

    array = np.asarray(given)
    array = array[..., 0] if array.shape[2:] == (1,) else array
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or not array.size:
        raise ArgumentError(f"an array of the shape {array.shape} is no photo. Give height x width x RGB, RGBA or grey")
    if array.dtype == np.uint16:
        array = array / 65535
    if array.dtype.kind == "f" and 0 <= array.min() and array.max() <= 1:
        array = np.rint(255 * array).astype(np.uint8)
    if array.dtype != np.uint8:
        raise ArgumentError(f"the scale of these {array.dtype} is not clear. Give uint8, uint16, or floats from 0 to 1")
    return array


def mask(given: Mask) -> str | tuple[int, int, bytes]:
    if isinstance(given, str | os.PathLike):
        return path(given)
    import numpy as np
    from PIL import Image

    marked = np.asarray(given.convert("L")) > 127 if isinstance(given, Image.Image) else np.asarray(given) != 0
    if marked.ndim != 2 or not marked.size:
        raise ArgumentError(f"an array of the shape {marked.shape} is no mask. Give height x width")
    return marked.shape[1], marked.shape[0], marked.tobytes()
