"""Trains the pooling network, and writes its weights into the crate: `python3 training/pooling/train.py DATA`."""

import argparse
import dataclasses
import time
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor

import pictures
from network import CHOICES, Pooling, by_patch, windows
from samples import Encoder, Probes, Sample, label_shares

ROOT = Path(__file__).resolve().parents[2]
WEIGHTS = ROOT / "crates/vit/src/pooling/weights.safetensors"
ENCODER = ["cargo", "run", "--quiet", "--release", "--example", "patches"]

BATCH = 4
CELLS = 110  # so many patches of a picture are scored in a step, those with borders more often
MERGED_SHARE = 0.7  # of the pictures, whose tokens merge as at default quality
LEAST_PROBABILITY = 0.02  # so that a wrong label cannot dominate the loss


def read_sources(data: Path) -> pictures.Sources:
    def photos(dataset: str) -> list[Path]:
        return sorted((data / dataset / "train/images").glob("*.jpg"))

    stanford = [pictures.from_polygons(photo, pictures.STANFORD) for photo in photos("stanford")]
    sift_flow = [pictures.from_polygons(photo, pictures.SIFT_FLOW) for photo in photos("siftflow")]
    # Stanford's outlines are the better ones.
    return pictures.Sources(2 * stanford + sift_flow, [pictures.from_matte(photo) for photo in photos("sky")])


def fit_probes(sources: pictures.Sources, encoder: Encoder, random: pictures.Random) -> Probes:
    units, shares = [], []
    for _ in range(1000):
        picture = pictures.view(random, pictures.choice(random, sources.labelled))
        some = random.permutation(pictures.PATCHES**2)[:150]
        units.append(encoder.units(picture.pixels, merged=True).flatten(1).T[some])
        shares.append(label_shares(picture)[some])
    return Probes(torch.cat(units), torch.cat(shares))


def draw_samples(
    sources: pictures.Sources, encoder: Encoder, probes: Probes, count: int, random: pictures.Random
) -> list[Sample]:
    drawn = (sources.picture(random) for _ in range(count))
    return [
        Sample.of(picture, encoder.units(picture.pixels, random.random() < MERGED_SHARE), probes) for picture in drawn
    ]


def stacked(samples: list[Sample]) -> Sample:
    def stack(name: str) -> Tensor:
        return torch.stack([getattr(sample, name).permute(1, 2, 0) for sample in samples]).permute(0, 3, 1, 2)

    return Sample(*(stack(field.name) for field in dataclasses.fields(Sample)))


def loss_of(network: Pooling, batch: Sample) -> Tensor:
    """How unlikely the pixels' labels are, by the word of the patches that the pixels believe."""
    weights = by_patch(batch.weights)[..., 0].float()
    masses = weights.sum(1) + 1e-3
    cells = torch.multinomial(masses**2, CELLS * len(batch.pixels))
    gains = torch.exp(0.15 * torch.randn(len(batch.pixels), 1, 1, 1) + 0.04 * torch.randn(len(batch.pixels), 3, 1, 1))
    with torch.autocast("cpu"):
        scores = network(batch.pixels * (gains / 255), batch.units, batch.cosines.float(), cells)
    labels = by_patch(batch.labels)[cells].long().expand(-1, -1, CHOICES)
    said = windows(batch.probabilities.float())[cells].gather(1, labels)
    likelihoods = (scores.softmax(2) * said).sum(2)
    return -((likelihoods + LEAST_PROBABILITY).log() * weights[cells]).sum() / weights[cells].sum()


def train(samples: list[Sample], steps: int, random: pictures.Random) -> Pooling:
    network = Pooling().to(memory_format=torch.channels_last)
    decayed = [parameter for parameter in network.parameters() if parameter.dim() == 4]
    others = [parameter for parameter in network.parameters() if parameter.dim() != 4]
    groups = [{"params": decayed, "weight_decay": 0.05}, {"params": others, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.003, steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    losses, start = [], time.monotonic()
    for step in range(1, steps + 1):
        loss = loss_of(network, stacked([samples[index] for index in random.integers(len(samples), size=BATCH)]))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % (steps // 20) == 0:
            print(f"step {step}: loss {np.mean(losses):.4f} after {time.monotonic() - start:.0f} s", flush=True)
            losses = []
    return network.eval()


def save(network: Pooling, path: Path) -> None:
    """Kernels are written as rows x columns x inputs x outputs, the order in which the crate multiplies them."""
    tensors = {
        name: tensor.permute(2, 3, 1, 0) if tensor.dim() == 4 else tensor
        for name, tensor in network.state_dict().items()
    }
    save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with stanford/train, siftflow/train and sky/train")
    parser.add_argument("--pictures", type=int, default=16000, help="each takes 0.7 MB of memory")
    parser.add_argument("--steps", type=int, default=36000)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()

    torch.manual_seed(0)
    random = np.random.default_rng(0)
    sources, encoder = read_sources(arguments.data), Encoder(ENCODER, ROOT)
    samples = draw_samples(sources, encoder, fit_probes(sources, encoder, random), arguments.pictures, random)
    save(train(samples, arguments.steps, random), arguments.out)


if __name__ == "__main__":
    main()
