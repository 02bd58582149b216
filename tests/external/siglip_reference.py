"""Prints, as JSON, what the float peer and `tokenizers` make of the photos and texts on standard input."""

import json
import sys

import numpy as np
from PIL import Image

sys.path.insert(0, sys.argv[1])
import siglip

asked = json.load(sys.stdin)
images = siglip.Images(int8=False)
patches = [images.patches(Image.open(path).convert("RGB")) for path in asked["photos"]]
rows = np.kron(np.eye(14), np.full(14, 1 / 14)).astype(np.float32)
answer = {
    "photos": [images.pool(each)[0].tolist() for each in patches],
    "rows": [vector for each in patches for vector in images.pool(each, rows).tolist()],
}
del images
texts = siglip.Texts()
answer["phrases"] = [texts(phrase).tolist() for phrase in asked["phrases"]]
# The model alone, without the step that turns "<eos>" and its like into single tokens.
model, normalizer = texts.tokenizer.model, texts.tokenizer.normalizer
answer["tokens"] = [
    [t.id for t in model.tokenize(normalizer.normalize_str(text.lower()))][:63] for text in asked["texts"]
]
json.dump(answer, sys.stdout)
