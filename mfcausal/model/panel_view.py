"""The panel expert's view: unit levels and the common path are removed, and time has distances."""

import numpy as np
import torch

from mfcausal.arrays import Floats, Mask
from mfcausal.model.heights import heights
from mfcausal.model.kernels import KERNEL_PRIORS, lags, time_structure
from mfcausal.model.levels import RESOLUTION, Levels, Steps, decompose, voices
from mfcausal.model.view import TINY, Layout, View, distances, features, mean, middle, pools, rms, single

LAYOUT = Layout(
    cell_features=19, unit_features=24, pools=3, leads=4, unit_pairs=4, time_pairs=4,
    kernel_priors=KERNEL_PRIORS, ordered=True,
)  # fmt: skip


def unit_scales(levels: Levels, steps: Steps) -> tuple[Floats, Floats]:
    """Each unit's scale, shrunk toward the panel's as far as its few cells demand, and the panel's."""
    count = steps.exists.sum(2, keepdims=True)
    own = np.sqrt(rms(levels.residual, steps.seen) * rms(steps.change(levels.residual), steps.exists))
    whole = levels.height + levels.common
    floor = RESOLUTION * rms(whole - mean(whole, steps.seen, (1, 2)), steps.seen, (1, 2)) + 1e-14
    typical = np.maximum(middle(own), 0.02 * own.mean(1, keepdims=True)) + floor
    gap = np.log(np.maximum(own / typical, 1e-3 + 0.5 / (1 + count)))
    doubt = 1.5 / np.maximum(count, 1e-3)
    between = np.maximum(mean(gap**2, count, 1) - mean(doubt, count, 1), 0.01)
    return typical * np.exp(gap * between / (between + doubt)), typical


def height_and_tilt(levels: Levels, seen: Mask, scale: Floats) -> tuple[Floats, Floats]:
    """Units' standardised heights, and the path that a regression on height across the others predicts."""
    share = seen.mean(1, keepdims=True)
    shared_periods = seen * (share / (share.max(2, keepdims=True) + TINY)) ** 20
    height = mean(levels.height, shared_periods, 2)
    drift = levels.height - height
    height = (height - height.mean(1, keepdims=True)) / (height.std(1, keepdims=True) + 1e-14)
    weight = seen / (1 + (scale / middle(scale)) ** 2)
    lean = height - mean(height, weight, 1)
    rise, run = weight * lean * drift, weight * lean**2
    return height, lean * (rise.sum(1, keepdims=True) - rise) / (run.sum(1, keepdims=True) - run + 1)


def with_group(rows: Floats | Mask, group: Floats | Mask | float = 0) -> Floats:
    """Append the row that stands for the treated units' average."""
    out = np.empty((rows.shape[0], rows.shape[1] + 1, rows.shape[2]), rows.dtype)
    out[:, :-1], out[:, -1:] = rows, group
    return out


def panel_view(matrices: Floats, target: Mask) -> View:
    batch, units, periods = matrices.shape
    observed = ~np.isnan(matrices)
    y, steps = np.where(observed, matrices, 0), Steps(observed)
    treated = target.sum(2, keepdims=True) > 0
    voice = voices(treated)
    levels, advantage = decompose(y, steps, voice)
    scale, typical = unit_scales(levels, steps)
    height, tilt = height_and_tilt(levels, observed, scale)
    # The common path discounts large moves; this is what it takes to match each period's total after all.
    shortfall = mean((y - levels.origin) / levels.slope, np.abs(levels.slope) * observed * voice, 1)
    leads = np.stack(np.broadcast_arrays(levels.other, tilt, levels.common, shortfall), 2)
    leads = (leads - mean(leads, observed[:, :, None], 3)) / scale[..., None]
    unit_z = levels.residual / scale
    unit_change = steps.change(unit_z)
    kernels, correlation, same_season, seasonality = time_structure(unit_change, levels.common)
    common_change = np.diff(levels.common, prepend=levels.common[..., :1]) / typical

    # The treated average is less noisy than any member, so it reveals selection on loadings.
    group_seen = (observed & treated).sum(1, keepdims=True) > 0
    group = mean(unit_change, steps.weight * treated, 1).cumsum(2)
    z = with_group(unit_z, (group - mean(group, group_seen, 2)) * group_seen)
    seen = with_group(observed, group_seen).astype(bool)
    wanted = with_group(target, ~group_seen).astype(bool)
    rows = Steps(seen)
    change, clock = rows.change(z), np.arange(periods)
    roughness = rms(change, rows.exists) + 1e-2
    carried = np.take_along_axis(z, np.maximum(rows.latest, 0), 2)
    until_hidden = (
        np.minimum.accumulate(np.where(wanted, clock, periods)[..., ::-1], axis=2)[..., ::-1] - clock
    )
    recent = seen / (1.0 + until_hidden) ** 2
    spread = rms(levels.height - mean(levels.height, observed, (1, 2)), observed, (1, 2)) + 1e-14
    lead_rows = with_group(leads.reshape(batch, units, -1)).reshape(batch, units + 1, -1, periods)
    lead_size = rms(lead_rows, seen[:, :, None], 3)[..., 0] + 1e-3
    lead_fit = mean(lead_rows * z[:, :, None], seen[:, :, None], 3)[..., 0] / (
        lead_size * (rms(z, seen) + 1e-2)
    )
    zeros = (y == 0) & observed
    slope = np.abs(levels.slope) + TINY
    relative_slope = np.log(slope) - np.log(slope).mean(2, keepdims=True)

    cell_features = [
        seen, wanted, np.arcsinh(carried), np.arcsinh(change), np.arcsinh(np.abs(change)),
        np.arcsinh(change * np.roll(change, 1, 2) / roughness**2), np.log1p(clock - rows.latest),
        np.log1p(until_hidden) / 2, np.linspace(-1, 1, periods), np.arcsinh(common_change),
        np.log(rms(unit_change, steps.exists, 1) + 0.1),
        np.log1p(observed.sum(1, keepdims=True)) / 2 - 1.5,
        np.log1p((observed & treated).sum(1, keepdims=True)) / 2, with_group(zeros),
        with_group(relative_slope),
        *np.arcsinh(lead_rows).transpose(2, 0, 1, 3),
    ]  # fmt: skip
    unit_features = [
        with_group(treated, 1), with_group(np.zeros_like(treated), 1), with_group(np.log(scale / typical)),
        with_group(np.arcsinh(height)), np.log(roughness), np.log(rms(z, seen) + 1e-2),
        np.log1p(seen.sum(2, keepdims=True)) - 3, seen.mean(2, keepdims=True), np.log(units) - 3.5,
        np.log1p(treated.sum(1, keepdims=True)) / 2, np.arcsinh(10 * advantage), 3 * seasonality,
        with_group(np.log(levels.bend * scale + 1e-3) / 2 + 2), np.log(spread / typical + 1e-2) / 2,
        with_group(mean(zeros, observed, 2)), np.arcsinh(mean(z * z * z, seen, 2)),
        *(np.log(lead_size) / 2).transpose(2, 0, 1)[..., None], *lead_fit.transpose(2, 0, 1)[..., None],
    ]  # fmt: skip
    standing = with_group((levels.height - mean(levels.height, observed, (1, 2))) / spread)
    unit_pairs = [
        distances(z / (rms(z, seen) + 1e-2), seen, seen),
        distances(change / roughness, rows.exists, rows.exists),
        distances(standing, recent, seen),
        distances(carried, recent, seen),
    ]
    level = heights(levels, observed, typical) / scale
    lag = lags(periods)
    time_pairs = [-np.log1p(lag), 3 * correlation, same_season, clock[:, None] > clock]
    return View(
        z=single(z),
        seen=single(seen),
        target=single(wanted),
        cell_features=features(cell_features, z.shape),
        unit_features=features(unit_features, (batch, units + 1, 1))[:, :, 0],
        pools=pools([seen, recent, wanted + 1e-3 * (clock / periods) ** 4]),
        size=single(with_group(scale / typical, 1)),
        height=single(with_group(level, mean(level, treated, 1))),
        leads=single(np.clip(lead_rows, -1e3, 1e3)),
        unit_pairs=torch.stack(unit_pairs, 2).add_(0.02).log_().neg_(),
        time_pairs=features(time_pairs, (batch, periods, periods)).mT,
        kernels=torch.from_numpy(kernels),
        origin=torch.from_numpy(levels.origin),
        slope=torch.from_numpy(levels.slope * scale),
        bend=torch.from_numpy(levels.bend * scale),
        headroom=torch.zeros(batch, 1, 1, dtype=torch.float64),
    )
