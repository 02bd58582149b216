"""Labels the regions of landscape photos with a description-logic reasoner, and searches them in any words."""

from . import _native
from .annotator import Annotator, Explanation, Region, Result
from .errors import (
    ArgumentError,
    DatasetError,
    Error,
    ExportError,
    GalleryError,
    KnowledgeError,
    LibraryError,
    ModelError,
    PhotoError,
    QueryError,
)
from .gallery import Gallery
from .knowledge import KnowledgeBase, Reasoner
from .library import Hit, Library

__version__ = _native.VERSION
__all__ = [
    "Annotator",
    "ArgumentError",
    "DatasetError",
    "Error",
    "Explanation",
    "ExportError",
    "Gallery",
    "GalleryError",
    "Hit",
    "KnowledgeBase",
    "KnowledgeError",
    "Library",
    "LibraryError",
    "ModelError",
    "PhotoError",
    "QueryError",
    "Reasoner",
    "Region",
    "Result",
]
