import io
import os
import signal
import subprocess
import sys
import threading
import time

import nbclient
import nbformat
import numpy as np
import polars
import pytest
from PIL import Image

import ontopic
from conftest import DATA, ROOT, command, lines


def test_results_equal_the_commands(photos):
    result = ontopic.Annotator().annotate(photos / "field.jpg")
    (line,) = lines("annotate", photos / "field.jpg", "--export", "masks", "--out", "out")
    assert {key: result.report[key] for key in line} == line
    with open("out/labels.txt") as labels:
        assert labels.read().splitlines() == result.labels
    assert np.array_equal(result.mask, Image.open("out/field.png"))
    assert str(result.explain(600, 700)) == command("explain", photos / "field.jpg", "--at", "600,700")
    assert Image.open(io.BytesIO(result._repr_png_())).format == "PNG"
    module = subprocess.check_output([sys.executable, "-m", "ontopic", "annotate", photos], text=True)
    assert module == command("annotate", photos)


def test_every_form_of_a_photo_gives_the_same_mask(photos):
    image, annotator = Image.open(photos / "field.jpg").resize((500, 333)), ontopic.Annotator()
    image.info.clear()
    image.save("a.png")
    turned = image.transpose(Image.Transpose.ROTATE_90)
    turned.getexif()[0x0112] = 6
    array, expected = np.asarray(image), annotator.annotate("a.png")
    content = (photos.parent / "a.png").read_bytes()
    for form in (content, image, turned, array, array / 255, array.astype(np.uint16) * 257, np.asfortranarray(array)):
        assert np.array_equal(annotator.annotate(form).mask, expected.mask)
    top = np.arange(333)[:, None].repeat(500, 1) < 20
    assert annotator.annotate(array, within=top).totals["Sky"] > 0.9 > expected.totals["Sky"]


def test_own_classes_and_their_mattes_equal_the_commands(photos):
    result = ontopic.Annotator(classes=["sky", "Other"]).annotate(photos / "field.jpg")
    (line,) = lines("annotate", photos / "field.jpg", "--classes", "Sky,Other", "--export", "mattes", "--out", "out")
    assert result.cover == line["cover"] and set(result.cover) == {"Sky", "Other"}
    assert np.array_equal(result.matte("Sky"), Image.open("out/field.Sky.png"))
    assert abs(result.matte("Sky").mean() / 255 - result.cover["Sky"]) < 0.02
    with pytest.raises(ontopic.KnowledgeError, match="Water"):
        ontopic.Annotator(classes=["Watr"])


def test_errors_are_typed(photos):
    annotator, base = ontopic.Annotator(classic=True), ontopic.KnowledgeBase(classic=True)
    for error, message, call in [
        (ontopic.PhotoError, "missing.jpg", lambda: annotator.annotate("missing.jpg")),
        (ontopic.PhotoError, "<bytes>", lambda: annotator.annotate(b"no photo")),
        (ontopic.ArgumentError, "shape", lambda: annotator.annotate(np.zeros((3, 40, 50), np.uint8))),
        (ontopic.ArgumentError, "scale", lambda: annotator.annotate(np.full((9, 9, 3), 200.0))),
        (ontopic.ArgumentError, "one of", lambda: base.teach("A", photos / "field.jpg", at=(1, 1), box=(1, 1, 2, 2))),
        (ontopic.KnowledgeError, "typo", lambda: ontopic.Annotator("typo")),
        (ontopic.KnowledgeError, "Water", lambda: base.teach("A", photos / "field.jpg", at=(1, 1), parent="Watr")),
        (ontopic.QueryError, r"\^", lambda: ontopic.Library(classic=True).search("(sky and")),
        (ontopic.ModelError, "nothing", lambda: ontopic.Annotator(model="nothing")),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_a_batch_is_a_table_with_a_row_for_a_bad_file(photos):
    (photos / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    table = ontopic.Annotator().annotate_all(photos)
    bad, *good = polars.DataFrame(table).to_dicts()
    assert "broken.jpg" in bad["error"] and bad["cover.Sky"] is None
    for row, line in zip(good, lines("annotate", *(row["photo"] for row in good)), strict=True):
        assert {name: row[f"cover.{name}"] for name in line["cover"]} == line["cover"]
        assert {name: row[f"totals.{name}"] for name in line["totals"]} == line["totals"]
    assert np.allclose(table.to_pandas().filter(like="cover.").dropna().sum(axis=1), [1] * 4)


def test_a_library_is_searched_in_words_and_follows_lessons(photos):
    library = ontopic.Library()
    assert library.index([photos])["analysed"] == len(library) == 4
    for query in ("sky", "hiking trail", "giraffe or sunset"):
        assert [hit.photo for hit in library.search(query)] == command("search", query).splitlines()
    assert library.search("giraffe") == []
    assert library.kb.teach("Zorb", photos / "field.jpg", box=(0, 650, 800, 200))["new_concept"]
    (hit,) = library.search("zorb", limit=1, explain=True)
    assert os.path.samefile(hit, photos / "field.jpg") and hit.why["regions"][0]["concept"] == "Zorb"
    assert library.kb.undo() == "teaching Zorb" and "Zorb" not in ontopic.Annotator().labels


def test_own_keywords_are_a_list_or_a_file(photos, tmp_path):
    library = ontopic.Library()
    library.index([photos])
    (tmp_path / "list.txt").write_text("hiking TRAIL\ngiraffe\n", encoding="utf-16")
    for name, keywords in (("list", ["hiking TRAIL", "giraffe"]), ("file", tmp_path / "list.txt")):
        library.search(export="xmp", out=tmp_path / name, keywords=keywords)
        written = "".join(sidecar.read_text() for sidecar in (tmp_path / name).rglob("*.xmp"))
        assert "hiking TRAIL" in written and "giraffe" not in written


def test_training_ranking_and_reasoning():
    drinks = ROOT / "examples/drinks"
    base = ontopic.KnowledgeBase("drinks", from_scratch=True, ontology=drinks / "drinks.ofn", classic=True)
    assert base.train(drinks / "train")["added"] == 9
    assert ontopic.Annotator(base).annotate(drinks / "pictures/fresh.png").scenes == ["FreshBeer"]
    reasoner = ontopic.Reasoner(ROOT / "tbox/landscape.ofn")
    assert reasoner.taxonomy() == command("reason", ROOT / "tbox/landscape.ofn")
    assert "https://ontopic.example/landscape#Water" in reasoner.superclasses("https://ontopic.example/landscape#Lake")
    fruit = ROOT / "tests/fixtures/gallery1/fruit"
    photo = min(fruit.glob("*/*.png"))
    ranking = ontopic.Gallery("fruit.db", fruit, classic=True).rank(photo.read_bytes())
    assert ranking["classes"] == lines("rank", photo, "--gallery", "fruit.db")[0]["classes"]


@pytest.mark.parametrize("job", ["annotate", "index", "train"])
def test_ctrl_c_stops_a_long_job_which_has_let_other_threads_run(job):
    dataset, annotator = DATA / "siftflow/train", ontopic.Annotator()
    work = {
        "annotate": lambda: annotator.annotate_all(dataset / "images"),
        "index": lambda: ontopic.Library(words=False).index(dataset / "images"),
        "train": lambda: ontopic.KnowledgeBase().train(dataset),
    }
    # A shell starts background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        work[job]()
    assert time.monotonic() - start < 15, "the whole job takes a minute"
    assert ontopic.Annotator().version == annotator.version


def test_the_notebook_draws_its_chart(monkeypatch):
    monkeypatch.setenv("PHOTOS", str(DATA / "series"))
    notebook = nbformat.read(ROOT / "examples/cover.ipynb", 4)
    nbclient.execute(notebook, cwd=ROOT / "examples")
    pictures = [output for cell in notebook.cells for output in cell.get("outputs", []) if "image/png" in str(output)]
    assert len(pictures) == 2
