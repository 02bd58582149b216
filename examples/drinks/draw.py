"""Draws this folder's pictures and masks. They are generated, not photographed.

Usage: python3 draw.py    (needs Pillow)
"""

import random
from pathlib import Path

from PIL import Image, ImageDraw

Colour = tuple[int, int, int]
Box = tuple[int, int, int, int]

HERE = Path(__file__).parent
WIDTH, HEIGHT = 160, 120
LABELS = ["void", "Wall", "Table", "Coaster", "Beer", "Foam"]
WALLS: list[Colour] = [(96, 128, 160), (88, 140, 130), (120, 120, 165)]
TABLES: list[Colour] = [(92, 56, 32), (70, 44, 30)]
COASTERS: list[Colour] = [(180, 30, 40), (30, 110, 60), (186, 182, 176)]
AMBER: Colour = (228, 160, 28)
CREAM: Colour = (248, 242, 224)


def draw(seed: int, coaster: Colour, foam: bool) -> tuple[Image.Image, Image.Image]:
    """A glass of beer on a coaster, and its mask."""
    chance = random.Random(seed)
    picture, mask = Image.new("RGB", (WIDTH, HEIGHT)), Image.new("P", (WIDTH, HEIGHT))
    mask.putpalette(bytes([0, 0, 0, *WALLS[0], *TABLES[0], *COASTERS[0], *AMBER, *CREAM]))

    def paint(label: str, colour: Colour, box: Box) -> None:
        shade = chance.randint(-6, 6)
        shaded = tuple(channel + shade for channel in colour)
        ImageDraw.Draw(picture).rectangle(box, shaded)
        ImageDraw.Draw(mask).rectangle(box, LABELS.index(label))

    x, foot = chance.randint(40, 120), chance.randint(62, 100)
    half, top = chance.randint(15, 21), foot - chance.randint(32, 42)
    paint("Wall", chance.choice(WALLS), (0, 0, WIDTH, HEIGHT))
    paint("Table", chance.choice(TABLES), (0, foot - 14, WIDTH, HEIGHT))
    paint("Coaster", coaster, (x - half - 8, foot, x + half + 8, foot + 11))
    paint("Beer", AMBER, (x - half, top, x + half, foot))
    if foam:
        paint("Foam", CREAM, (x - half, top - chance.randint(10, 15), x + half, top))
    return picture, mask


def main() -> None:
    for folder in ["train/images", "train/masks", "pictures"]:
        (HERE / folder).mkdir(parents=True, exist_ok=True)
    (HERE / "train/labels.txt").write_text("\n".join(LABELS) + "\n")
    for seed in range(9):
        picture, mask = draw(seed, COASTERS[seed % 3], foam=seed != 4)
        picture.save(HERE / f"train/images/{seed}.png", optimize=True)
        mask.save(HERE / f"train/masks/{seed}.png", optimize=True)
    # No training picture has a coaster in the colour of foam.
    for name, seed, coaster, foam in [
        ("fresh", 20, COASTERS[0], True),
        ("flat", 21, COASTERS[1], False),
        ("white-coaster", 22, CREAM, False),
    ]:
        draw(seed, coaster, foam)[0].save(HERE / f"pictures/{name}.png", optimize=True)


if __name__ == "__main__":
    main()
