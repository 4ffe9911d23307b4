"""The general expert's view: columns are standardised one by one and have no order."""

from typing import NamedTuple

import numpy as np
import torch

from mfcausal.arrays import Floats, Mask
from mfcausal.model.levels import Steps, two_way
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
    cell_features=15, unit_features=6, pools=2, leads=1, unit_pairs=2, time_pairs=2,
    kernel_priors=(-4.0, -0.5), ordered=False,
)  # fmt: skip
# How far below a column's least value its logarithm may start, in standard deviations.
LOG_ORIGINS = np.array([1e6, 6, 3, 1.7, 1, 0.6, 0.35, 0.2])


class Logarithm(NamedTuple):
    """log1p((y - start) / reach). A negative reach mirrors it, and a long one makes it a straight line."""

    start: Floats
    reach: Floats


def standardised(values: Floats, seen: Mask) -> tuple[Floats, Floats, Floats]:
    """Each column's z-scores (zero where unseen), mean and standard deviation."""
    centre = mean(values, seen, -2)
    scale = rms(values - centre, seen, -2) + 1e-13 * np.abs(centre) + TINY
    return (values - centre) * seen / scale, centre, scale


def standardised_periods(values: Floats, seen: Mask) -> tuple[Floats, Floats, Floats]:
    """As if each period had every unit: hiding the large ones must not look like a change in the others."""
    guess = np.add(*two_way(values, Steps(seen)))
    z, centre, scale = standardised(np.where(seen, values, guess), np.ones_like(seen))
    return z * seen, centre, scale


def skewness(z: Floats, seen: Mask) -> Floats:
    return mean(z * z * z, seen, -2)


def column_logarithms(y: Floats, seen: Mask) -> Logarithm:
    """For each column, the mildest logarithm that takes out most of its skew."""
    z, centre, scale = standardised(y, seen)
    side = np.where(skewness(z, seen) < 0, -1, 1)
    least = (side * z).min(1, keepdims=True)
    origins = LOG_ORIGINS[:, None, None, None]
    logged = standardised(np.log1p((side * z - least) / origins), seen)[0]
    best = (np.abs(skewness(logged, seen)) + 0.07 / origins).argmin(0)
    return Logarithm(centre + side * scale * least, side * scale * LOG_ORIGINS[best])


def common_logarithm(y: Floats, seen: Mask) -> Logarithm:
    """One logarithm for a panel that never crosses zero. It starts further out where zeros are common."""
    sign, one_signed = orientation(y, seen)
    size, nonzero = np.abs(y), y != 0
    logs = np.log(np.where(nonzero, size, 1))
    centre = mean(logs, nonzero, (1, 2))
    small = np.exp(centre - 1.5 * rms(logs - centre, nonzero, (1, 2)))
    near = small * (0.2 + 4 * mean(~nonzero, seen, (1, 2)))
    far = LOG_ORIGINS[0] * size.max((1, 2), keepdims=True) + TINY
    return Logarithm(np.zeros_like(near), sign * np.where(one_signed, near, far))


def pairwise_correlation(z: Floats, seen: Floats) -> Floats:
    """From the rows that have both columns, made positive semi-definite."""
    count, sums = seen.mT @ seen + 1e-9, z.mT @ seen
    variance = np.maximum((z * z).mT @ seen - sums**2 / count, 0) + 0.1
    values, vectors = np.linalg.eigh((z.mT @ z - sums * sums.mT / count) / np.sqrt(variance * variance.mT))
    return vectors * np.maximum(values, 0)[:, None] @ vectors.mT


def table_view(matrices: Floats, target: Mask, one_outcome: bool) -> View:
    """With `one_outcome`, all columns measure the same thing."""
    batch, rows, columns = matrices.shape
    seen = ~np.isnan(matrices)
    y = np.where(seen, matrices, 0)
    start, reach = (common_logarithm if one_outcome else column_logarithms)(y, seen)
    logged = np.log1p((y - start) / reach * seen)
    z, centre, scale = (standardised_periods if one_outcome else standardised)(logged, seen)

    correlation = pairwise_correlation(z, seen.astype(float))
    lowest, highest = z.min(1, keepdims=True), z.max(1, keepdims=True)
    row_mean, log_scale = mean(z, seen, 2), np.log(scale) * one_outcome
    cell_features = [
        seen, target, np.arcsinh(z), np.arcsinh(np.abs(z)), np.arcsinh(10 * (z - row_mean)) * seen / 2,
        seen.mean(1, keepdims=True), np.log1p(seen.sum(1, keepdims=True)) - 4, np.arcsinh(skewness(z, seen)),
        mean(np.abs(z), seen, 1), np.arcsinh(lowest), np.arcsinh(highest), np.arcsinh(3 * scale),
        mean((z == lowest) | (z == highest), seen, 1), np.arcsinh(3 * mean(row_mean, seen, 1)),
        log_scale - log_scale.mean(2, keepdims=True),
    ]  # fmt: skip
    unit_features = [
        seen.mean(2, keepdims=True), np.log1p(seen.sum(2, keepdims=True)) - 2, row_mean,
        np.log(rms(z - row_mean, seen) + 1e-3) / 2, np.log(rows) - 4, float(one_outcome),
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
        height=torch.zeros(batch, rows, 1),
        leads=single(np.broadcast_to(row_mean[..., None], (batch, rows, 1, columns))),
        unit_pairs=torch.stack([(apart + 0.02).log_(), apart], 2).neg_(),
        time_pairs=features([3 * correlation, 3 * correlation**2], correlation.shape).mT,
        kernels=torch.from_numpy(np.stack([np.ones_like(correlation), correlation], 1)),
        origin=torch.from_numpy(start + reach * np.expm1(centre)),
        slope=torch.from_numpy(reach * np.exp(centre) * scale),
        bend=torch.from_numpy(scale + STRAIGHT),
        headroom=torch.from_numpy((scale * z).max((1, 2), keepdims=True)),
    )
