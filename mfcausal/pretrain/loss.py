"""The training loss: log mean squared error, plus the log score of cells and of their averages."""

from math import log

import torch
from torch import Tensor

from mfcausal.model.network import SOURCES, Prediction

# The axes along which each kind of source is shared: 1 is units and 2 is time.
SHARED_ALONG = {"cell": (), "unit": (2,), "period": (1,), "panel": (1, 2)}
SCORED_AVERAGES = {(): 0.6, (2,): 0.35, (1,): 0.2, (1, 2): 0.9}
RESOLUTION = 1e-3  # exact hits, such as zeros in sparse counts, earn no boundless reward

Axes = tuple[int, ...]


def total(values: Tensor, axes: Axes) -> Tensor:
    return values.sum(axes, keepdim=True) if axes else values


def spread(prediction: Prediction, target: Tensor, axes: Axes) -> tuple[Tensor, Tensor]:
    """Scale and degrees of freedom of the targets' mean over `axes`: `Errors.spread` on a dense grid."""
    count = total(target, axes).clamp_min(1)
    weight = (target / count)[..., None]
    variance = torch.zeros_like(count)
    parts = (prediction.loadings * weight).split(list(SOURCES.values()), -1)
    for name, part in zip(SOURCES, parts, strict=True):
        together = tuple(axis for axis in axes if axis in SHARED_ALONG[name])
        variance = variance + total(total(part, together).square().sum(-1), axes)
    shared, own = total(prediction.tails * weight, axes).unbind(-1)
    return (variance + 1e-30).sqrt(), 1 / (shared + own * count.rsqrt()).clamp_min(1e-3)


def log_score(prediction: Prediction, error: Tensor, target: Tensor, axes: Axes, floor: Tensor) -> Tensor:
    """Per problem: the mean log density of the errors' means over `axes`. No scale is below `floor`."""
    count = total(target, axes)
    scale, freedom = spread(prediction, target, axes)
    student = torch.distributions.StudentT(
        freedom, 0.0, ((scale / floor) ** 2 + 1).sqrt(), validate_args=False
    )
    score = student.log_prob(total(error, axes) / count.clamp_min(1) / floor) * (count > 0)
    # Large units make most of an effect's error, so they count for more.
    weight = (scale.detach() / floor + 1) * (count > 0)
    return total(score * weight, (1, 2)) / total(weight, (1, 2)) - log(RESOLUTION)


def panel_loss(prediction: Prediction, truth: Tensor, target: Tensor) -> Tensor:
    """Per problem, and free of its scale: an error counts relative to the size of the panel's changes."""
    changes = (truth - truth.mean(1, keepdim=True)).diff(dim=2)
    size = changes.square().mean((1, 2), keepdim=True).sqrt() + 1e-9
    error = (truth - prediction.fill) * target
    squares = total((error / size).square(), (1, 2)) / total(target, (1, 2))
    value = (squares + 100 * RESOLUTION**2).log()
    for axes, importance in SCORED_AVERAGES.items():
        value = value - importance * log_score(prediction, error, target, axes, RESOLUTION * size)
    return value.flatten()


def table_loss(prediction: Prediction, truth: Tensor, target: Tensor) -> Tensor:
    """Per problem with standardised columns: the log of the columns' mean RMSE, and the cells' log score."""
    error, count = (truth - prediction.fill) * target, total(target, (1,))
    by_column = (total(error.square(), (1,)) / count.clamp_min(1) + 100 * RESOLUTION**2).sqrt()
    value = 4 * (total(by_column * count.sqrt(), (2,)) / total(count.sqrt(), (2,))).log()
    # The score may not move the fill: it would pull a skewed or binary column from its mean to its mode.
    floor = torch.full_like(value, RESOLUTION)
    return (value - SCORED_AVERAGES[()] * log_score(prediction, error.detach(), target, (), floor)).flatten()
