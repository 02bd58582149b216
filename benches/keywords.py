"""Scores the keywords of `search --export xmp` on the scene folders of ../shared: `keywords.py WORK`.

The photos are copied to WORK under neutral names, and indexed there once. It prints how many get their folder's word or
a synonym, and draws sheets of a fixed sample with its keywords, on which the wrong ones can be counted.
"""

import hashlib
import os
import random
import shutil
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageDraw, ImageFont, ImageOps

from common import DATA, ontopic

SETS = ["sun", "places"]
# Other words for the same thing, or for a kind of it. A wider word, such as Water for a river, does not count.
SYNONYMS = {
    "abbey": ["monastery"],
    "bamboo forest": ["bamboo"],
    "baseball field": ["baseball"],
    "botanical garden": ["garden", "japanese garden"],
    "campsite": ["camping"],
    "campus": ["university campus"],
    "chalet": ["log cabin"],
    "coast": ["rocky coast", "beach", "sea cliff"],
    "corn field": ["cornfield"],
    "football stadium": ["stadium"],
    "garden": ["japanese garden", "vegetable garden"],
    "ocean": ["sea"],
    "railroad track": ["railway"],
    "river": ["creek", "rapids"],
    "ski slope": ["ski resort", "skiing"],
    "swamp": ["marsh", "wetland", "mangrove"],
    "tennis court": ["tennis"],
}
SAMPLE = 50
SEED = 1
COLUMNS = 5
ROWS = 2
TILE = 390
CAPTION = 90
FONT_SIZE = 17
LINE_LENGTH = 44


def copy_neutrally(photos: Path) -> dict[Path, tuple[str, str]]:
    """Each copy, with the set and the folder of its original."""
    photos.mkdir(parents=True, exist_ok=True)
    origins = {}
    for name in SETS:
        for original in sorted((DATA / "scenes" / name).glob("*/*.jpg")):
            below = original.relative_to(DATA / "scenes").as_posix()
            copy = photos / f"{hashlib.sha1(below.encode()).hexdigest()[:12]}.jpg"
            if not copy.exists():
                shutil.copyfile(original, copy)
            origins[copy] = (name, original.parent.name.replace("_", " "))
    return origins


def keywords_of(photo: Path) -> list[str]:
    sidecar = ElementTree.parse(f"{photo}.xmp")
    return [item.text or "" for item in sidecar.iterfind(".//{http://purl.org/dc/elements/1.1/}subject//{*}li")]


def draw_sheets(keywords: dict[Path, list[str]], work: Path) -> int:
    """Returns how many keywords the sheets show."""
    sample = random.Random(SEED).sample(sorted(keywords), SAMPLE)
    font = ImageFont.load_default(FONT_SIZE)
    for start in range(0, SAMPLE, COLUMNS * ROWS):
        sheet = Image.new("RGB", (COLUMNS * TILE, ROWS * (TILE + CAPTION)), "white")
        for place, photo in enumerate(sample[start : start + COLUMNS * ROWS]):
            left = place % COLUMNS * TILE
            top = place // COLUMNS * (TILE + CAPTION)
            sheet.paste(ImageOps.contain(Image.open(photo).convert("RGB"), (TILE - 4, TILE)), (left, top))
            caption = textwrap.fill(f"{start + place + 1}. {', '.join(keywords[photo])}", LINE_LENGTH)
            ImageDraw.Draw(sheet).text((left, top + TILE), caption, "black", font)
        sheet.save(work / f"sheet-{start + 1:02}.jpg", quality=90)
    return sum(len(keywords[photo]) for photo in sample)


def main() -> None:
    work = Path(sys.argv[1]).resolve()
    os.environ["ONTOPIC_HOME"] = str(work)
    origins = copy_neutrally(work / "photos")
    for sidecar in (work / "photos").glob("*.xmp"):
        sidecar.unlink()
    ontopic("index", work / "photos")
    # A query that every photo matches, and that asks for no subject.
    ontopic("search", "photo", "--export", "xmp")
    keywords = {photo: keywords_of(photo) for photo in origins}
    named = defaultdict(list)
    for photo, (name, folder) in origins.items():
        right = {folder, *SYNONYMS.get(folder, [])}
        is_named = any(keyword.lower() in right for keyword in keywords[photo])
        for group in (f"{name}/{folder}", name, "all"):
            named[group].append((is_named, len(keywords[photo])))
    for group, rows in sorted(named.items()):
        share = sum(is_named for is_named, _ in rows) / len(rows)
        mean = sum(count for _, count in rows) / len(rows)
        print(f"{group:28} {len(rows):5} photos  {share:6.1%} named  {mean:4.1f} keywords")
    print(f"The sheets in {work} show {draw_sheets(keywords, work)} keywords")


if __name__ == "__main__":
    main()
