"""The pooling network, as `crates/vit/src/pooling` runs it. The two must change together."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

CELL = 12  # the side of a patch in the picture that the network sees
REACH = 2  # a pixel may choose among the patches that are at most so many rows and columns away
CHOICES = (2 * REACH + 1) ** 2
FEATURES = 384
QUERY = 16
NEIGHBOURS = [(step * y, step * x) for step in (1, 2) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]


def windows(grid: Tensor, outside: float = 0) -> Tensor:
    """From batch x n x rows x columns to a row for each patch, of n x CHOICES."""
    around = F.unfold(F.pad(grid, (REACH,) * 4, value=outside), 2 * REACH + 1)
    return around.transpose(1, 2).reshape(-1, grid.shape[1], CHOICES)


def by_patch(planes: Tensor) -> Tensor:
    """From batch x n x height x width to a row for each patch, of its pixels x n."""
    batch, count, height, width = planes.shape
    cells = planes.permute(0, 2, 3, 1).reshape(batch, height // CELL, CELL, width // CELL, CELL, count)
    return cells.transpose(2, 3).reshape(-1, CELL**2, count)


def likenesses(units: Tensor) -> Tensor:
    """Each patch's cosine to each of its neighbours, which is 0 beyond the picture."""
    rows, columns = units.shape[2:]
    padded = F.pad(units, (2,) * 4)
    shifted = (padded[:, :, 2 + y : 2 + y + rows, 2 + x : 2 + x + columns] for y, x in NEIGHBOURS)
    return torch.stack([(units * other).sum(1) for other in shifted], 1)


class Pooling(nn.Module):
    """Gives each pixel a query, and each patch a key. A pixel believes the nearby patch whose key is nearest."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Conv2d(FEATURES, 48, 1)
        self.context = nn.Conv2d(48 + len(NEIGHBOURS), 64, 3, padding=1)
        self.layout = nn.Conv2d(64, 3 * 3 * 32, 1)
        self.to_half = nn.Conv2d(3, 16, 4, stride=2, padding=1)
        self.to_quarter = nn.Conv2d(16, 32, 4, stride=2, padding=1)
        self.near = nn.Conv2d(32, 32, 3, padding=1)
        self.far = nn.Conv2d(32, 32, 3, padding=2, dilation=2)
        self.from_quarter = nn.Conv2d(32, 16, 1)
        self.refine = nn.Conv2d(16, QUERY, 3, padding=1)
        self.detail = nn.Conv2d(3, QUERY, 3, padding=1)
        self.summary = nn.Conv2d(2 * QUERY + 32 + 64, 64, 1)
        self.key = nn.Conv2d(64, QUERY, 1)
        self.appeal = nn.Conv2d(64, 1, 1)
        offsets = ((torch.arange(CELL) + 0.5) / CELL - 0.5)[:, None] - torch.arange(-REACH, REACH + 1)
        distances = offsets[:, None, :, None] ** 2 + offsets[None, :, None, :] ** 2
        self.register_buffer("nearness", -distances.reshape(CELL**2, CHOICES))
        for layer in self.children():
            nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
            nn.init.zeros_(layer.bias)
        for layer in (self.key, self.appeal):
            nn.init.zeros_(layer.weight)

    def forward(self, picture: Tensor, units: Tensor, cosines: Tensor, cells: Tensor) -> Tensor:
        """The score of each choice of each pixel of the patches that `cells` numbers.

        `picture` runs from 0 to 1. `units` has the patches' features with length 1, and `cosines` their likenesses.
        """
        picture = 4 * picture - 2
        projected = self.project(F.dropout(units * FEATURES**0.5, 0.15, self.training))
        context = self.context(torch.cat([projected, 4 * cosines - 3], 1)).relu()

        half = self.to_half(picture).relu()
        quarter = (self.to_quarter(half) + dealt_out(self.layout(context), 3)).relu()
        quarter = (quarter + self.near(quarter)).relu()
        quarter = (quarter + self.far(quarter)).relu()
        half = (half + doubled(self.from_quarter(quarter))).relu()
        queries = by_patch((self.detail(picture) + doubled(self.refine(half))).relu())

        # A patch may stand for a small thing in it, so the first channel says which of its pixels matter.
        gate = queries[..., :1] + 0.01
        means = torch.cat([queries.mean(1), (gate * queries).mean(1) / gate.mean(1)], 1)
        means = means.reshape(len(picture), *units.shape[2:], -1).permute(0, 3, 1, 2)
        summary = self.summary(torch.cat([means, F.avg_pool2d(quarter, 3), context], 1)).relu()
        keys = means[:, QUERY:].float() + self.key(summary)
        biases = self.appeal(summary) - (keys**2).sum(1, keepdim=True) / 2
        with torch.autocast("cpu", enabled=False):
            products = queries[cells].float() @ windows(keys)[cells]
            return products + windows(biases, outside=-1e4)[cells] + self.nearness


def doubled(planes: Tensor) -> Tensor:
    """Bilinear enlargement, with zeros beyond the edges. As a convolution it trains fastest."""
    taps = torch.tensor([0.25, 0.75, 0.75, 0.25])
    kernel = torch.eye(planes.shape[1])[:, :, None, None] * torch.outer(taps, taps)
    return F.conv_transpose2d(planes, kernel, stride=2, padding=1)


def dealt_out(planes: Tensor, factor: int) -> Tensor:
    """Deals each place's channels out to `factor` x `factor` places, row by row."""
    batch, count, height, width = planes.shape
    blocks = planes.permute(0, 2, 3, 1).reshape(batch, height, width, factor, count // factor).transpose(2, 3)
    return blocks.reshape(batch, height * factor, width * factor, -1).permute(0, 3, 1, 2)
