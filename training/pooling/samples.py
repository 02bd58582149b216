"""A picture with its patches' features, and with what each patch says of each label."""

import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from network import CELL, FEATURES, likenesses
from pictures import LABELS, NOT_SKY, SIFT_FLOW, SKY, STANFORD, Picture, depths

PROTOTYPE_TEMPERATURE = 0.07
PROBE_SHARE = 0.65  # of what a patch says; the rest comes from the picture's own regions


class Encoder:
    """DINOv2 as the product runs it, in another process."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def units(self, pixels: np.ndarray, merged: bool) -> Tensor:
        """Each patch's features with length 1, as features x rows x columns."""
        assert self.process.stdin and self.process.stdout
        height, width, _ = pixels.shape
        self.process.stdin.write(struct.pack("<3I", width, height, merged) + pixels.tobytes())
        self.process.stdin.flush()
        shape = (height // CELL, width // CELL, FEATURES)
        values = bytearray(self.process.stdout.read(4 * int(np.prod(shape))))
        return F.normalize(torch.frombuffer(values, dtype=torch.float32).reshape(shape), dim=2).permute(2, 0, 1)


def label_shares(picture: Picture) -> Tensor:
    """A row for each patch, with the share of its pixels that have each label."""
    height, width = picture.labels.shape
    patch = np.arange(height)[:, None] // CELL * (width // CELL) + np.arange(width) // CELL
    counts = np.bincount((patch * LABELS + picture.labels).ravel(), minlength=(patch.max() + 1) * LABELS)
    return torch.from_numpy(counts).reshape(-1, LABELS).float() / CELL**2


def fit_probe(units: Tensor, shares: Tensor) -> Tensor:
    """Logistic regression in which rare labels count for more. The last row of the result has the biases."""
    targets = shares / (shares.sum(0) + 20) ** 0.3
    targets /= targets.sum()
    mean = units.mean(0)
    variances, axes = torch.linalg.eigh(torch.cov(units.T))
    whitening = axes / (variances + 2e-4).sqrt()
    whitened = (units - mean) @ whitening
    weights = torch.zeros(FEATURES, shares.shape[1], requires_grad=True)
    biases = torch.zeros(shares.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, biases], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = (
            -(targets * (whitened @ weights + biases).log_softmax(1)).sum()
            + 3e-5 * (whitening @ weights).square().sum()
        )
        value.backward()
        return value

    optimiser.step(loss)
    plain = whitening @ weights
    return torch.cat([plain, (biases - mean @ plain)[None]]).detach()


class Probes:
    """A linear probe for each dataset. They are fixed, and the network never sees them."""

    def __init__(self, units: Tensor, shares: Tensor) -> None:
        self.probes = []
        for labels in (slice(STANFORD + 1, SIFT_FLOW + 1), slice(SIFT_FLOW + 1, SKY)):
            is_labelled = shares[:, labels].sum(1) > 0
            self.probes.append(fit_probe(units[is_labelled], shares[is_labelled, labels]))

    def __call__(self, units: Tensor) -> Tensor:
        """For each patch, the probability of each label."""
        stanford, sift_flow = ((units @ probe[:-1] + probe[-1]).softmax(1) for probe in self.probes)
        sky = stanford[:, :1]
        return torch.cat([torch.zeros_like(sky), stanford, sift_flow, sky, 1 - sky], 1)


def by_prototypes(units: Tensor, shares: Tensor) -> Tensor:
    """For each patch, the probability of each label after one lesson on this very picture. This knows no class."""
    prototypes = F.normalize((shares**3).T @ units, dim=1)
    cosines = (units @ prototypes.T).masked_fill(shares.sum(0) == 0, -1)
    return (cosines / PROTOTYPE_TEMPERATURE).softmax(1)


@dataclass
class Sample:
    """Each tensor is n x rows x columns, of pixels or of patches."""

    pixels: Tensor
    labels: Tensor
    weights: Tensor
    units: Tensor
    cosines: Tensor
    probabilities: Tensor

    @staticmethod
    def of(picture: Picture, units: Tensor, probes: Probes) -> "Sample":
        rows = units.flatten(1).T
        probed = probes(rows)
        probabilities = PROBE_SHARE * probed + (1 - PROBE_SHARE) * by_prototypes(rows, label_shares(picture))
        # All that is not sky has no one prototype.
        probabilities[:, [SKY, NOT_SKY]] = probed[:, [SKY, NOT_SKY]]
        return Sample(
            pixels=torch.from_numpy(picture.pixels).permute(2, 0, 1),
            labels=torch.from_numpy(picture.labels)[None],
            weights=torch.from_numpy(pixel_weights(picture))[None].bfloat16(),
            units=units.bfloat16(),
            cosines=likenesses(units[None])[0].half(),
            probabilities=probabilities.T.reshape(LABELS, *units.shape[1:]).half(),
        )


def pixel_weights(picture: Picture) -> np.ndarray:
    """Pixels count for more near a border, and where their label covers little."""
    covers = np.bincount(picture.labels.ravel()) / picture.labels.size
    rarity = np.maximum(covers, 0.003) ** -0.25
    rarity[0] = 0
    nearness = 1 + 3 * np.exp(-depths(picture.labels) / 3)
    return (rarity[picture.labels] * nearness * picture.trust / 255).astype(np.float32)
