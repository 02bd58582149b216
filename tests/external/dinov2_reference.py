"""DINOv2-small in plain 32-bit floats, written from the architecture, with nothing folded or rounded.

Usage: dinov2_reference.py MODEL PHOTO ROWS COLUMNS
Writes the features, the class token's and then each patch's, to standard output as raw floats.
"""

import sys

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import erf, softmax  # type: ignore[import-untyped]

Floats = NDArray[np.float32]
PATCH, WIDTH, HEADS, TRAINED_GRID = 14, 384, 6, 37
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def encode(weights: dict[str, Floats], photo: Image.Image, rows: int, columns: int) -> Floats:
    def linear(x: Floats, name: str) -> Floats:
        matrix = weights[f"{name}.weight"]
        return x @ matrix.reshape(len(matrix), -1).T + weights[f"{name}.bias"]

    def norm(x: Floats, name: str) -> Floats:
        standard: Floats = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def resize(image: Image.Image, scale: int) -> Floats:
        return np.asarray(image.resize((columns * scale, rows * scale), Image.Resampling.BICUBIC), np.float32)

    pixels = (resize(photo, PATCH) / 255 - MEAN) / DEVIATION
    patches = pixels.reshape(rows, PATCH, columns, PATCH, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
    table = weights["embeddings.position_embeddings"][0]
    planes = table[1:].T.reshape(WIDTH, TRAINED_GRID, TRAINED_GRID)
    positions = np.stack([resize(Image.fromarray(plane), 1).ravel() for plane in planes], 1)
    x = np.vstack([weights["embeddings.cls_token"][0], linear(patches, "embeddings.patch_embeddings.projection")])
    x += np.vstack([table[:1], positions])
    for layer in (f"encoder.layer.{n}" for n in range(12)):
        y = norm(x, f"{layer}.norm1")
        query, key, value = (
            linear(y, f"{layer}.attention.attention.{part}").reshape(len(x), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        y = softmax(query @ key.swapaxes(1, 2) / (WIDTH / HEADS) ** 0.5, axis=-1) @ value
        y = linear(y.swapaxes(0, 1).reshape(x.shape), f"{layer}.attention.output.dense")
        x += y * weights[f"{layer}.layer_scale1.lambda1"]
        y = linear(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        y = linear(y * (1 + erf(y / 2**0.5)) / 2, f"{layer}.mlp.fc2")
        x += y * weights[f"{layer}.layer_scale2.lambda1"]
    return norm(x, "layernorm")


if __name__ == "__main__":
    model, path, *sizes = sys.argv[1:]
    features = encode(load_file(model), Image.open(path).convert("RGB"), *map(int, sizes))
    sys.stdout.buffer.write(features.astype("<f4").tobytes())
