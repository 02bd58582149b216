"""Labelled pictures to train on.

The datasets' polygons are rough, and long training would copy their errors. So their borders are moved to the photo's
nearest edge and count for little. Exact borders come from sky mattes, and from collages of the datasets' regions.
"""

import io
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from network import CELL

PATCHES = 20  # along each side of a picture
SIDE = PATCHES * CELL

# The labels of all sources in one row. 0 is unlabelled.
STANFORD, SIFT_FLOW, SKY, NOT_SKY, LABELS = 0, 8, 42, 43, 44
STANFORD_THINGS = [8]
SIFT_FLOW_THINGS = [3, 4, 7, 8, 9, 18, 20, 27, 30]
THINGS = STANFORD_THINGS + [SIFT_FLOW + label for label in SIFT_FLOW_THINGS]

POLYGON_ERROR = 3  # in pixels
BORDER_TRUST = 0.25

Random = np.random.Generator


@dataclass
class Picture:
    pixels: np.ndarray
    labels: np.ndarray
    trust: np.ndarray  # in each pixel's label, from 0 to 255

    def __getitem__(self, area: tuple[slice, slice]) -> "Picture":
        return Picture(self.pixels[area].copy(), self.labels[area].copy(), self.trust[area].copy())

    def resized(self, width: int, height: int) -> "Picture":
        size = (width, height)
        pixels = np.array(Image.fromarray(self.pixels).resize(size, Image.Resampling.BICUBIC))
        labels, trust = (
            cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST_EXACT) for plane in (self.labels, self.trust)
        )
        return Picture(pixels, labels, trust)

    def paste(self, other: "Picture", alpha: np.ndarray, top: int = 0, left: int = 0) -> None:
        area = (slice(top, top + alpha.shape[0]), slice(left, left + alpha.shape[1]))
        blend = self.pixels[area] + alpha[..., None] * (np.float32(other.pixels) - self.pixels[area])
        self.pixels[area] = blend.round()
        self.labels[area] = np.where(alpha > 0.5, other.labels, self.labels[area])
        self.trust[area] = np.where(alpha > 0.5, other.trust, self.trust[area])


def depths(labels: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest border, which is 1 at a border."""
    kernel = np.ones((3, 3), np.uint8)
    is_inner = cv2.dilate(labels, kernel) == cv2.erode(labels, kernel)
    return 1 + np.minimum(cv2.distanceTransform(np.uint8(is_inner), cv2.DIST_L2, 3), SIDE)


def from_polygons(photo: Path, first_label: int) -> Picture:
    pixels = np.array(Image.open(photo).convert("RGB"))
    labels = np.array(Image.open(photo.parent.with_name("masks") / f"{photo.stem}.png"))
    depth = depths(labels)
    # A thin thing keeps its spine.
    deepest = cv2.dilate(depth, np.ones((3, 3), np.uint8))
    is_sure = (depth > POLYGON_ERROR) | (depth >= deepest)
    seeds = np.pad(np.where(is_sure, np.int32(labels) + 1, 0), 1)
    flooded = cv2.watershed(np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge"), seeds)[1:-1, 1:-1] - 1
    labels = np.where(flooded > 0, flooded + first_label, 0).astype(np.uint8)
    return Picture(pixels, labels, (255 * np.where(is_sure, 1, BORDER_TRUST)).astype(np.uint8))


def from_matte(photo: Path) -> Picture:
    matte = np.array(Image.open(photo.parent.with_name("mattes") / f"{photo.stem}.png").convert("L"))
    labels = np.where(matte > 127, SKY, NOT_SKY).astype(np.uint8)
    return Picture(np.array(Image.open(photo).convert("RGB")), labels, np.full_like(labels, 255))


def choice(random: Random, pictures: list[Picture]) -> Picture:
    return pictures[random.integers(len(pictures))]


def view(random: Random, picture: Picture, least: float = 0.7, side: int = SIDE) -> Picture:
    """A square that takes at least this share of the shorter side, perhaps mirrored."""
    height, width = picture.labels.shape
    length = round(min(height, width) * random.uniform(least, 1))
    top, left = random.integers(height - length + 1), random.integers(width - length + 1)
    square = picture[top : top + length, left : left + length]
    return square[:, :: random.choice([1, -1])].resized(side, side)


def noise(random: Random, shape: tuple[int, int], roughness: float) -> np.ndarray:
    """Fractal noise with a deviation of 1."""
    octaves = (np.float32(random.normal(size=(2**octave + 1,) * 2)) * roughness**octave for octave in range(1, 9))
    total = np.sum([cv2.resize(octave, shape[::-1], interpolation=cv2.INTER_LINEAR) for octave in octaves], axis=0)
    return (total - total.mean()) / total.std()


def ridge(random: Random, side: int) -> np.ndarray:
    line = noise(random, (1, side), random.uniform(0.4, 0.7)) * random.uniform(0.01, 0.1) + random.uniform(0.2, 0.8)
    ragged = noise(random, (side, side), 1.0) * random.choice([0, 0, 0.01, 0.04])
    return np.linspace(0, 1, side)[:, None] + ragged > line


def blobs(random: Random, side: int) -> np.ndarray:
    return noise(random, (side, side), random.uniform(0.5, 0.9)) > random.uniform(0.2, 1.2)


def poles(random: Random, side: int) -> np.ndarray:
    """Upright bars, from a mast to a tower, and some with branches."""
    shape = np.zeros((side, side), np.uint8)

    def grow(start: np.ndarray, angle: float, length: float, width: float, forks: int) -> None:
        end = start + length * np.array([np.sin(angle), -np.cos(angle)])
        cv2.line(shape, start.astype(int).tolist(), end.astype(int).tolist(), 1, max(2, round(width)))
        for _ in range(3 if forks else 0):
            grow(
                start + random.uniform(0.5, 1) * (end - start),
                angle + random.normal(0, 0.7),
                0.6 * length,
                0.6 * width,
                forks - 1,
            )

    for _ in range(random.integers(1, 5)):
        foot = random.uniform([0, 0.5], 1) * side
        grow(
            foot,
            random.normal(0, 0.05),
            random.uniform(0.15, 0.6) * side,
            2 ** random.uniform(1.8, 5),
            random.choice([0, 0, 3]),
        )
    return shape > 0


def soft(random: Random, shape: np.ndarray, width: int, height: int) -> np.ndarray:
    """A shape at a smaller size, with the blur of a lens."""
    alpha = cv2.resize(np.float32(shape), (width, height), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(alpha, (5, 5), random.uniform(0.2, 0.8))


class Sources:
    """The photos, and the ways to make a picture of them."""

    def __init__(self, labelled: list[Picture], mattes: list[Picture]) -> None:
        self.labelled = labelled
        self.mattes = [matte for matte in mattes if SKY in matte.labels]
        self.things = [thing for picture in labelled for thing in things_of(picture)]

    def picture(self, random: Random) -> Picture:
        kind = random.choice(["photo", "mosaic", "collage", "matte"], p=[0.42, 0.1, 0.33, 0.15])
        if kind == "matte" and self.mattes:
            picture = view(random, choice(random, self.mattes), least=0.4)
        elif kind == "mosaic":
            picture = self.mosaic(random)
        else:
            picture = view(random, choice(random, self.labelled))
        if kind == "collage":
            for _ in range(random.integers(1, 3)):
                self.add_stuff(random, picture)
        if kind in ("collage", "matte"):
            for _ in range(random.integers(4)):
                self.add_thing(random, picture)
        picture.pixels = developed(random, picture.pixels)
        return picture

    def mosaic(self, random: Random) -> Picture:
        """Four photos at a smaller size: their things are small, and so are the errors of their borders."""
        side = int(random.integers(SIDE // 2 + CELL, 3 * SIDE // 4))
        whole = view(random, choice(random, self.labelled), side=2 * side)
        for top, left in np.ndindex(2, 2):
            whole.paste(
                view(random, choice(random, self.labelled), 0.9, side), np.ones((side, side)), top * side, left * side
            )
        top, left = random.integers(2 * side - SIDE, size=2)
        return whole[top : top + SIDE, left : left + SIDE]

    def add_stuff(self, random: Random, picture: Picture) -> None:
        other = view(random, choice(random, self.labelled), least=0.6)
        draw = (ridge, blobs, poles)[random.choice(3, p=[0.4, 0.25, 0.35])]
        picture.paste(other, soft(random, draw(random, 2 * SIDE), SIDE, SIDE))

    def add_thing(self, random: Random, picture: Picture) -> None:
        thing = choice(random, self.things)
        scale = min(1, 2 ** random.uniform(3, 6.5) / max(thing.labels.shape))
        height, width = (max(2, round(scale * length)) for length in thing.labels.shape)
        small = thing.resized(width, height)
        small.labels[:], small.trust[:] = thing.labels.max(), 255
        alpha = soft(random, thing.labels > 0, width, height)
        picture.paste(small, alpha, int(random.integers(SIDE - height)), int(random.integers(SIDE - width)))


def things_of(picture: Picture) -> list[Picture]:
    """Each person, animal, vehicle or pole that is large enough, with nothing else labelled."""
    things = []
    for label in np.intersect1d(picture.labels, THINGS):
        count, parts, boxes, _ = cv2.connectedComponentsWithStats(np.uint8(picture.labels == label))
        for part in range(1, count):
            left, top, width, height, area = boxes[part]
            if area >= 400:
                box = (slice(max(top - 2, 0), top + height + 2), slice(max(left - 2, 0), left + width + 2))
                thing = picture[box]
                thing.labels = label * cv2.erode(np.uint8(parts[box] == part), np.ones((2, 2), np.uint8))
                things.append(thing)
    return things


def developed(random: Random, pixels: np.ndarray) -> np.ndarray:
    """The picture as another camera might give it. Compressing it also hides a collage's seams."""
    values = np.float32(pixels) / 255
    values += random.uniform(0, 0.6) * (values - cv2.GaussianBlur(values, (3, 3), 0.8))
    values += max(0, random.normal(-0.1, 0.2)) * (random.uniform(0.5, 0.9) - values)  # haze
    grey = values.mean(2, keepdims=True)
    values = grey + random.uniform(0.6, 1.4) * (values - grey)
    values = values.clip(0, 1) ** np.exp(random.normal(0.05, 0.22)) * np.exp(random.normal(0, 0.05, 3))
    file = io.BytesIO()
    Image.fromarray(np.uint8(255 * values.clip(0, 1))).save(
        file, "JPEG", quality=int(random.integers(75, 100)), subsampling=random.choice([0, 2]).item()
    )
    return np.array(Image.open(file))
