"""The training loss: log mean squared error, plus the log score of cells and of their averages."""

import torch
from torch import Tensor

from mfcausal.model.network import SOURCES, Prediction

# The axes along which each kind of source is shared: 1 is units and 2 is time.
SHARED_ALONG = {"cell": (), "unit": (2,), "period": (1,), "panel": (1, 2)}
SCORED_AVERAGES = {(): 0.6, (2,): 0.35, (1,): 0.2, (1, 2): 0.7}


def total(values: Tensor, axes: tuple[int, ...]) -> Tensor:
    return values.sum(axes, keepdim=True) if axes else values


def spread(prediction: Prediction, target: Tensor, axes: tuple[int, ...]) -> tuple[Tensor, Tensor]:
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


def loss(prediction: Prediction, truth: Tensor, target: Tensor) -> Tensor:
    """Per problem, and free of its scale: an error counts relative to the size of the panel's changes."""
    size = (truth - truth.mean(1, keepdim=True)).diff(dim=2).square().mean((1, 2), keepdim=True).sqrt() + 1e-9
    floor = 1e-3 * size  # exact hits, such as zeros in sparse counts, earn no boundless reward
    error = (truth - prediction.fill) * target
    value = (
        0.5
        * (
            (error.square().sum((1, 2), keepdim=True) / total(target, (1, 2)) + 100 * floor**2) / size**2
        ).log()
    )
    for axes, importance in SCORED_AVERAGES.items():
        count = total(target, axes)
        scale, freedom = spread(prediction, target, axes)
        scale = (scale**2 + floor**2).sqrt() / size
        student = torch.distributions.StudentT(freedom, 0.0, scale, validate_args=False)
        score = student.log_prob(total(error, axes) / count.clamp_min(1) / size) * (count > 0)
        value = value - importance * total(score, (1, 2)) / total(count > 0, (1, 2))
    return value.flatten()
