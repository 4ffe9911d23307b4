"""What a view gives the network, and the masked statistics that both views are built from.

Views read observed cells alone and work in float64. All that they hand to the network is free of scale.
Shapes are (batch, unit, time) unless noted.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from mfcausal.arrays import Floats, Ints, Mask

TINY = 1e-30
STRAIGHT = 1e-12  # a bend too small to matter
FEATURE_LIMIT = 6.0
MOST_GROWTH = 6.0  # a fill is at most e^6 times its origin, beyond the view's headroom


class View(NamedTuple):
    """A batch as standardised values `z`, where y = origin + slope * expm1(bend * z) / bend."""

    z: Tensor  # like all fields down to `unit_pairs`, it may have summary rows after the units
    seen: Tensor
    target: Tensor
    cell_features: Tensor  # (batch, unit, time, feature)
    unit_features: Tensor  # (batch, unit, feature)
    pools: Tensor  # (batch, unit, pool, time): weights that summarise a row
    size: Tensor  # (batch, unit, 1): one step of z, relative to other rows' steps
    height: Tensor  # (batch, unit, 1): the level that was taken out of z, in its steps
    leads: Tensor  # (batch, unit, lead, time): shapes that a row's prior mean may follow
    unit_pairs: Tensor  # (batch, unit, feature, unit)
    time_pairs: Tensor  # (batch, time, feature, time)
    kernels: Tensor  # (batch, kernel, time, time), float64
    origin: Tensor  # float64, as are the rest
    slope: Tensor
    bend: Tensor
    headroom: Tensor  # (batch, 1, 1): the growth from origin to the largest unit, where units share origins

    def growth(self, z: Tensor) -> Tensor:
        """What a step of `z` is on the log scale."""
        return (self.bend * z).clamp_min(-MOST_GROWTH).minimum(MOST_GROWTH + self.headroom)


class Layout(NamedTuple):
    """How many of each thing a view supplies."""

    cell_features: int
    unit_features: int
    pools: int
    leads: int
    unit_pairs: int
    time_pairs: int
    kernel_priors: tuple[float, ...]  # each kernel's log weight before training
    ordered: bool


def mean(values: Floats | Mask, weights: Floats | Ints | Mask, axis: int | tuple[int, ...]) -> Floats:
    total = (values * weights).sum(axis, keepdims=True)
    return total / np.maximum(weights.sum(axis, keepdims=True), TINY)


def rms(values: Floats, weights: Floats | Mask, axis: int | tuple[int, ...] = 2) -> Floats:
    return np.sqrt(mean(values * values, weights, axis))


def middle(values: Floats) -> Floats:
    """The median over units; the upper one if there are two."""
    half = values.shape[1] // 2
    return np.partition(values, half, axis=1)[:, half : half + 1]


def single(values: Floats | Mask) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.float32))


def squash(values: Tensor) -> Tensor:
    """Linear near zero and like a square root far out: cheaper than asinh."""
    return values * (1 + values.abs()).rsqrt()


def features(columns: Sequence[ArrayLike], shape: tuple[int, ...]) -> Tensor:
    """Broadcast the columns to `shape` and stack them on a new last axis."""
    stacked = np.empty((len(columns), *shape), np.float32)
    for slot, column in zip(stacked, columns, strict=True):
        slot[...] = column
    return torch.from_numpy(stacked).clamp_(-FEATURE_LIMIT, FEATURE_LIMIT).movedim(0, -1)


def pools(weights: Sequence[Floats | Mask]) -> Tensor:
    stacked = np.stack(weights, 2, dtype=float)
    return single(stacked / np.maximum(stacked.sum(3, keepdims=True), TINY))


def distances(values: Floats, attention: Floats | Mask, seen: Mask) -> Tensor:
    """Mean squared difference between rows i and j, over the cells that i attends to and j has.

    Rows that share few cells are pulled toward 2, the distance between unrelated standardised rows.
    """
    x, a, s = single(values), single(attention), single(seen)
    squares = torch.cat([a * x * x, -2 * a * x, a], 2) @ torch.cat([s, s * x, s * x * x], 2).mT
    shared = a @ s.mT
    pull = (0.1 * a.sum(2, keepdim=True) + 1e-3).sub(shared, alpha=0.0999)
    return squares.clamp_min_(0).add_(pull, alpha=2).div_(shared.add_(pull))


def orientation(y: Floats, seen: Mask) -> tuple[Floats, Mask]:
    """A sign that makes y and -y look the same, and whether the signed matrix is non-negative."""
    has_negative, has_positive = (y < 0).any((1, 2), keepdims=True), (y > 0).any((1, 2), keepdims=True)
    centred = y - mean(y, seen, (1, 2))
    left_skewed = mean(centred * centred * centred, seen, (1, 2)) < 0
    return np.where(has_negative & (left_skewed | ~has_positive), -1.0, 1.0), has_negative != has_positive
