"""Annotating and indexing on a Ray cluster, from any file system that Arrow reads. It needs `ontopic[ray]`."""

from __future__ import annotations

import io
import os
import pathlib
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import ray
from pyarrow import fs

from . import _inputs, _native
from ._inputs import Options, Path
from .annotator import Annotator
from .errors import ArgumentError, KnowledgeError, PhotoError
from .knowledge import KnowledgeBase, parsed
from .library import Library

# The most photos in a task. A lost worker loses no more, and an interrupted run keeps each task that has ended.
TASK = 256
# What tells that a file has not changed.
FILE = ["photo", "size", "modified_ns"]
# `name` is `photo` as bytes, for a local name need not be UTF-8. `error` says why a file or folder cannot be listed.
LISTING = pa.schema(
    {"name": pa.binary(), "photo": pa.string(), "size": pa.int64(), "modified_ns": pa.int64(), "error": pa.string()}
)


def annotate(
    source: Path,
    out: Path,
    kb: KnowledgeBase | Path | None = None,
    *,
    filesystem: fs.FileSystem | None = None,
    workers: int | None = None,
) -> ds.Dataset:
    """Labels the photos below `source`, and returns the Parquet dataset in the folder `out`.

    The columns are those of `Annotator.annotate_all`, with `size`, `modified_ns` and `knowledge_base`. A file that
    has a row from this state of the knowledge base is skipped.
    """
    base, (store, folder) = KnowledgeBase._of(kb, {}), _located(out)
    filesystem, files = _listing(source, filesystem)
    store.create_dir(folder)
    annotator = Annotator(base)
    schema = _rows(annotator, files.slice(0, 0), []).schema
    mine = pc.field("knowledge_base") == annotator.version
    done = ds.dataset(folder, schema, "parquet", store).to_table(FILE, mine)
    for rows in _run("annotate", files.join(done, FILE, join_type="left anti"), filesystem, base, workers):
        # Readers pass over a name with a dot in front, so they never meet half a file.
        name = f"{uuid.uuid4().hex}.parquet"
        pq.write_table(rows, f"{folder}/.{name}", filesystem=store)
        store.move(f"{folder}/.{name}", f"{folder}/{name}")
    return ds.dataset(folder, schema, "parquet", store).filter(mine)


def index(
    source: Path, library: Library, *, filesystem: fs.FileSystem | None = None, workers: int | None = None
) -> pa.Table:
    """Analyses the photos below `source` that a library lacks, and takes them in.

    Returns a row for each file that it tried, with `photo` and `error`.
    """
    filesystem, files = _listing(source, filesystem)
    known: list[bool] = []
    for part in files.to_batches(65536):
        stamps = [(os.fsdecode(file["name"]), file["size"], file["modified_ns"]) for file in part.to_pylist()]
        known += library._native.has(stamps)
    tried = [pa.schema({"photo": pa.string(), "error": pa.string()}).empty_table()]
    for rows in _run("analyse", files.filter(pc.invert(pa.array(known, pa.bool_()))), filesystem, library.kb, workers):
        library.take_in(rows["record"].drop_null().to_pylist())
        tried.append(rows.select(["photo", "error"]))
    return pa.concat_tables(tried)


def _located(place: Path) -> tuple[fs.FileSystem, str]:
    if "://" not in str(place):
        return fs.LocalFileSystem(), pathlib.Path(_inputs.path(place)).resolve().as_posix()
    filesystem, path = fs.FileSystem.from_uri(str(place))
    return filesystem, path.rstrip("/")


def _listing(source: Path, filesystem: fs.FileSystem | None) -> tuple[fs.FileSystem, pa.Table]:
    scheme = str(source).partition("://")[0] if "://" in str(source) else filesystem and filesystem.type_name
    filesystem, root = (filesystem, str(source).split("://")[-1]) if filesystem else _located(source)
    if filesystem.get_file_info(root).type != fs.FileType.Directory:
        raise ArgumentError(f"{source} is not a folder")
    if isinstance(filesystem, fs.LocalFileSystem):
        photos, errors = _native.list_photos(root)
    else:
        photos, errors = [], []
        for file in filesystem.get_file_info(fs.FileSelector(root, recursive=True)):
            if file.is_file and _native.is_photo_path(file.path.removeprefix(root).lstrip("/")):
                photos.append((f"{scheme}://{file.path}", file.size, max(file.mtime_ns or 0, 0)))
    rows = [_listed(name, size, modified_ns) for name, size, modified_ns in photos]
    rows += [_listed(name, 0, 0) | {"error": error} for name, error in errors]
    return filesystem, pa.Table.from_pylist(rows, LISTING)


def _listed(name: str, size: int, modified_ns: int) -> dict[str, Any]:
    exact = os.fsencode(name)
    return {"name": exact, "photo": exact.decode(errors="replace"), "size": size, "modified_ns": modified_ns}


def _run(
    job: str, files: pa.Table, filesystem: fs.FileSystem, base: KnowledgeBase, workers: int | None
) -> Iterator[pa.Table]:
    if not len(files):
        return
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in base.folder.glob("*"):
            archive.write(file, file.name)
    knowledge = ray.put(packed.getvalue())
    # A cluster that grows on demand may have no cores yet.
    cores = workers or max(1, int(ray.cluster_resources().get("CPU", 0)))
    size = max(1, min(TASK, len(files) // (4 * cores)))
    # Slices share their table's buffers, which would travel with each. `take` makes copies.
    tasks = [files.take(list(range(start, min(start + size, len(files))))) for start in range(0, len(files), size)]
    results = ray.data.from_arrow(tasks).map_batches(
        _Worker,
        fn_constructor_args=(job, filesystem, knowledge, base.options),
        batch_size=None,
        batch_format="pyarrow",
        num_cpus=1,
        compute=ray.data.ActorPoolStrategy(min_size=workers or 1, max_size=workers or len(tasks)),
    )
    yield from results.iter_batches(batch_size=None, batch_format="pyarrow")


def _rows(annotator: Annotator, files: pa.Table, reports: list[dict[str, Any]]) -> pa.Table:
    table = annotator._table(reports).drop_columns("plot")
    for name in FILE[1:]:
        table = table.append_column(name, files[name])
    return table.append_column("knowledge_base", pa.array([annotator.version] * len(table), pa.string()))


class _Worker:
    """Loads the models once. It uses one core, so that Ray decides how many run."""

    def __init__(self, job: str, filesystem: fs.FileSystem, knowledge: ray.ObjectRef[Any], options: Options) -> None:
        self.job, self.filesystem, self.scratch = job, filesystem, tempfile.TemporaryDirectory()
        zipfile.ZipFile(io.BytesIO(ray.get(knowledge))).extractall(self.scratch.name)
        self.annotator = Annotator(KnowledgeBase(self.scratch.name, **options), threads=1)

    def __call__(self, files: pa.Table) -> pa.Table:
        rows = [{"photo": file["photo"]} | self.work(file) for file in files.to_pylist()]
        if self.job == "analyse":
            schema = pa.schema({"photo": pa.string(), "error": pa.string(), "record": pa.large_binary()})
            return pa.Table.from_pylist(rows, schema)
        # A file that could not be fetched has no size in its row, and so is tried again.
        sizes = [
            None if row.get("unfetched") else size for row, size in zip(rows, files["size"].to_pylist(), strict=True)
        ]
        return _rows(self.annotator, files.set_column(2, "size", pa.array(sizes, pa.int64())), rows)

    def work(self, file: dict[str, Any]) -> dict[str, Any]:
        if file["error"]:
            return {"error": file["error"], "unfetched": True}
        if file["size"] > _native.MAX_FILE_BYTES:
            return {"error": f"{file['photo']}: a photo may have {_native.MAX_FILE_BYTES} bytes at most"}
        name = os.fsdecode(file["name"])
        try:
            content = self.fetch(name)
            if self.job == "analyse":
                return {"record": self.annotator.analyse(name, content, file["modified_ns"])}
            return parsed(self.annotator._native.annotate(name, content, None).report())
        except OSError as error:
            return {"error": str(error), "unfetched": True}
        except (PhotoError, KnowledgeError) as error:
            return {"error": str(error)}

    def fetch(self, name: str) -> bytes:
        if isinstance(self.filesystem, fs.LocalFileSystem):
            return pathlib.Path(name).read_bytes()
        with self.filesystem.open_input_stream(name.partition("://")[2], compression=None) as stream:
            return bytes(stream.read())
