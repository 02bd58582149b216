"""A real cluster on loopback."""

import os
import shutil
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor

os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

import psutil
import pytest
import ray
from pyarrow import fs
from ray.cluster_utils import Cluster

import ontopic
import ontopic.ray
from conftest import DATA, command

NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 200 << 20}


@pytest.fixture(scope="module")
def cluster():
    """It starts without workers, which the first test relies on."""
    nodes = Cluster(initialize_head=True, head_node_args=NODE | {"num_cpus": 0, "include_dashboard": False})
    ray.init(nodes.address, _node_ip_address="127.0.0.1")
    yield nodes
    ray.shutdown()
    nodes.shutdown()


@pytest.fixture
def workers(cluster):
    while len(cluster.worker_nodes) < 2:
        cluster.add_node(**NODE)


def archive(folder, count):
    (folder / "day/.thumbnails").mkdir(parents=True)
    for photo in sorted((DATA / "stanford/test/images").iterdir())[:count]:
        shutil.copy(photo, folder / "day")
    shutil.copy(photo, folder / "day/.thumbnails")
    (folder / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    return folder


def kill_a_worker(out, killed):
    while not list(out.glob("*.parquet")):
        time.sleep(0.01)
    workers = psutil.Process().children(recursive=True)
    busy = next(worker for worker in workers if "_Worker" in " ".join(worker.cmdline()))
    killed.append(len(list(out.glob("*.parquet"))))
    busy.send_signal(signal.SIGKILL)


def test_a_job_waits_for_the_first_workers(tmp_path, cluster):
    photos = archive(tmp_path / "archive", 3)
    with ThreadPoolExecutor() as pool:
        job = pool.submit(ontopic.ray.annotate, photos, tmp_path / "out")
        time.sleep(3)
        waited = not job.done()
        cluster.add_node(**NODE)
        cluster.add_node(**NODE)
        assert waited and job.result(timeout=300).count_rows() == 4


def test_files_are_listed_as_the_command_lists_them(tmp_path, workers):
    photos = archive(tmp_path / "archive", 2)
    next(photos.glob("day/*.jpg")).rename(photos / os.fsdecode(b"caf\xe9.jpg"))
    (photos / "day/again").symlink_to(photos)
    (photos / "unmounted").symlink_to(tmp_path / "absent")
    theirs = ontopic.ray.annotate(photos, tmp_path / "out").to_table()
    ours = ontopic.Annotator().annotate_all(photos)
    assert len(theirs) == 4 and theirs["error"].null_count == 2
    assert theirs.sort_by("error")["error"] == ours.sort_by("error")["error"]

    library = ontopic.Library("listed.db")
    assert ontopic.ray.index(photos, library)["error"].null_count == 2
    assert ontopic.ray.index(photos, library)["error"].null_count == 0


def test_another_file_system_is_read_through_arrow(tmp_path, workers):
    archive(tmp_path / "archive", 2)
    remote = fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem())
    rows = ontopic.ray.annotate("archive", tmp_path / "out", filesystem=remote).to_table().sort_by("photo")
    assert rows["photo"][0].as_py() == "subtree://archive/broken.jpg" and rows["error"].null_count == 2


def test_rows_equal_those_of_one_process_though_a_worker_is_killed(tmp_path, workers):
    photos, out, killed = archive(tmp_path / "archive", 63), tmp_path / "out", []
    base = ontopic.KnowledgeBase("mine")
    base.teach("Zorb", next(photos.glob("day/*.jpg")), at=(10, 10))
    threading.Thread(target=kill_a_worker, args=(out, killed), daemon=True).start()
    theirs = ontopic.ray.annotate(photos, out, base, workers=2).to_table()
    assert killed[0] < len(list(out.glob("*.parquet")))

    ours = ontopic.Annotator(base).annotate_all(photos).drop_columns("plot").to_pylist()
    rows = theirs.sort_by("photo").select(list(ours[0])).to_pylist()
    assert rows[1:] == ours[1:] and rows[0]["error"] == ours[0]["error"] and "cover.Zorb" in rows[0]

    files = set(out.iterdir())
    assert ontopic.ray.annotate(photos.as_uri(), out, base).count_rows() == 64 and set(out.iterdir()) == files


def test_records_make_the_library_that_index_makes(tmp_path, workers):
    photos, library = archive(tmp_path / "archive", 6), ontopic.Library("theirs.db")
    tried = ontopic.ray.index(photos, library, workers=2)
    assert (len(tried), tried["error"].null_count) == (7, 6)
    (photos / "broken.jpg").unlink()
    assert len(ontopic.ray.index(photos, library)) == 0

    command("index", photos, "--library", "ours.db")
    sql = "SELECT path, a.bytes, d.bytes FROM files JOIN analyses a USING (photo) JOIN descriptions d USING (photo)"
    assert sorted(sqlite3.connect("theirs.db").execute(sql)) == sorted(sqlite3.connect("ours.db").execute(sql))
    assert command("search", "not giraffe", "--library", "theirs.db").count("\n") == 6
