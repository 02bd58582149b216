"""Checks that a folder's masks, COCO file and labelme files hold the same pixels.

Usage: check_exports.py FOLDER
"""

import base64
import io
import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from pycocotools import mask as rle
from pycocotools.coco import COCO


def main() -> None:
    folder = Path(sys.argv[1])
    labels = (folder / "labels.txt").read_text(encoding="utf-8").splitlines()
    coco = COCO(str(folder / "coco.json"))
    for number, image in coco.imgs.items():
        photo = folder / image["ontopic_path"]
        mask = Image.open(folder / f"{photo.stem}.png")
        assert mask.mode == "P"
        assert mask.size == ImageOps.exif_transpose(Image.open(photo)).size
        expected = np.asarray(mask)

        painted = np.zeros_like(expected)
        for record in coco.imgToAnns[number]:
            assert rle.area(record["segmentation"]) == record["area"]
            assert list(rle.toBbox(record["segmentation"])) == record["bbox"]
            label = coco.cats[record["category_id"]]["name"]
            painted[coco.annToMask(record) > 0] = labels.index(label)
        assert (painted == expected).all()

        painted = np.zeros_like(expected)
        for shape in json.loads((folder / f"{photo.stem}.json").read_bytes())["shapes"]:
            (left, top), (right, bottom) = shape["points"]
            inside = np.asarray(Image.open(io.BytesIO(base64.b64decode(shape["mask"]))))
            box = painted[top : bottom + 1, left : right + 1]
            box[inside > 0] = labels.index(shape["label"])
        assert (painted == expected).all()
    print(len(coco.imgs), "photos agree")


if __name__ == "__main__":
    main()
