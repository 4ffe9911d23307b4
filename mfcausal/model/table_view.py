"""The general expert's view: columns are standardised one by one and have no order."""

import numpy as np
import torch

from mfcausal.arrays import Floats, Mask
from mfcausal.model.view import (
    STRAIGHT,
    TINY,
    Layout,
    View,
    distances,
    features,
    mean,
    orientation,
    pools,
    rms,
    single,
)

LAYOUT = Layout(
    cell_features=14, unit_features=7, pools=2, leads=1, unit_pairs=2, time_pairs=2,
    kernel_priors=(-4.0, -0.5), ordered=False,
)  # fmt: skip


def standardised(values: Floats, seen: Mask) -> tuple[Floats, Floats, Floats]:
    """Each column's z-scores (zero where unseen), mean and standard deviation."""
    centre = mean(values, seen, 1)
    scale = rms(values - centre, seen, 1) + 1e-13 * np.abs(centre) + TINY
    return (values - centre) * seen / scale, centre, scale


def pairwise_correlation(z: Floats, seen: Floats) -> Floats:
    """From the rows that have both columns, made positive semi-definite."""
    count, sums = seen.mT @ seen + 1e-9, z.mT @ seen
    variance = np.maximum((z * z).mT @ seen - sums**2 / count, 0) + 0.1
    values, vectors = np.linalg.eigh((z.mT @ z - sums * sums.mT / count) / np.sqrt(variance * variance.mT))
    return vectors * np.maximum(values, 0)[:, None] @ vectors.mT


def log_offset(y: Floats, seen: Mask) -> Floats:
    """What to add before a logarithm: little beside the small values, more where zeros are common."""
    logs = np.log(np.where(y > 0, y, 1))
    centre = mean(logs, y > 0, (1, 2))
    small = np.exp(centre - 1.5 * rms(logs - centre, y > 0, (1, 2)))
    return small * (0.2 + 4 * mean(y == 0, seen, (1, 2)))


def table_view(matrices: Floats, target: Mask, one_outcome: bool) -> View:
    """With `one_outcome` all columns measure the same thing, and a non-negative matrix is logged."""
    batch, rows, columns = matrices.shape
    seen = ~np.isnan(matrices)
    y = np.where(seen, matrices, 0)
    sign, logged = (
        orientation(y, seen) if one_outcome else (np.ones((batch, 1, 1)), np.zeros((batch, 1, 1), bool))
    )
    y = y * sign
    offset = log_offset(y, seen)
    z, centre, scale = standardised(np.where(logged, np.log1p(np.abs(y) / offset), y), seen)
    growth = offset * np.exp(centre * logged)

    weight = seen.astype(float)
    correlation = pairwise_correlation(z, weight)
    lowest, highest = z.min(1, keepdims=True), z.max(1, keepdims=True)
    at_ends = mean((z == lowest) | (z == highest), seen, 1)
    row_mean = mean(z, seen, 2)
    log_scale = np.log(scale) * one_outcome
    cell_features = [
        seen, target, np.arcsinh(z), np.arcsinh(np.abs(z)), seen.mean(1, keepdims=True),
        np.log1p(seen.sum(1, keepdims=True)) - 4, np.arcsinh(mean(z * z * z, seen, 1)),
        mean(np.abs(z), seen, 1),
        np.arcsinh(lowest), np.arcsinh(highest), at_ends, np.arcsinh(3 * mean(row_mean, seen, 1)),
        np.arcsinh(10 * (z - row_mean)) * seen / 2, log_scale - log_scale.mean(2, keepdims=True),
    ]  # fmt: skip
    unit_features = [
        seen.mean(2, keepdims=True), np.log1p(seen.sum(2, keepdims=True)) - 2, row_mean,
        np.log(rms(z - row_mean, seen) + 1e-3) / 2, np.log(rows) - 4, float(one_outcome),
        np.log(scale.mean(2, keepdims=True) + 1e-2) * logged + logged,
    ]  # fmt: skip
    apart = distances(np.arcsinh(z), seen, seen)
    return View(
        z=single(z),
        seen=single(seen),
        target=single(target),
        cell_features=features(cell_features, z.shape),
        unit_features=features(unit_features, (batch, rows, 1))[:, :, 0],
        pools=pools([seen, ~seen]),
        size=single(np.ones((batch, rows, 1))),
        leads=single(np.broadcast_to(row_mean[..., None], (batch, rows, 1, columns))),
        unit_pairs=torch.stack([(apart + 0.02).log_(), apart], 2).neg_(),
        time_pairs=features([3 * correlation, 3 * correlation**2], correlation.shape).mT,
        kernels=torch.from_numpy(np.stack([np.ones_like(correlation), correlation], 1)),
        origin=torch.from_numpy(sign * np.where(logged, growth - offset, centre)),
        slope=torch.from_numpy(sign * scale * np.where(logged, growth, 1)),
        bend=torch.from_numpy(np.where(logged, scale + STRAIGHT, STRAIGHT)),
    )
