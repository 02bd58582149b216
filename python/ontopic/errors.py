"""What can go wrong. Each message names the file, the cause and the remedy."""


class Error(Exception):
    """Any of the others."""


class ArgumentError(Error, ValueError):
    """An argument makes no sense, such as a point outside the photo."""


class PhotoError(Error):
    """A photo cannot be read."""


class DatasetError(Error):
    """A dataset or a mask cannot be read."""


class KnowledgeError(Error):
    """A knowledge base or an ontology cannot be read, or refuses a change."""


class ModelError(Error):
    """A model cannot be downloaded or read."""


class LibraryError(Error):
    """A library cannot be read or changed."""


class QueryError(Error, ValueError):
    """A query is not understood."""


class ExportError(Error):
    """An export cannot be written."""


class GalleryError(Error):
    """A gallery cannot be built or read."""
