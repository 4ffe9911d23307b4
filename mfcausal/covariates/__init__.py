"""Covariates for any method: an offset to subtract before the fill and to add back after it.

The offset is learnt from untreated cells, and is exactly zero unless they show that a covariate matters.
"""

from dataclasses import dataclass

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.covariates.columns import prepare
from mfcausal.covariates.fixed import fit_fixed
from mfcausal.covariates.varying import fit_varying
from mfcausal.panel.panel import Panel
from mfcausal.text import count, name_some

__all__ = ["Adjustment", "adjust"]

# Sizes matter where they differ by this much (a standard deviation of logs) and swings grow as this power.
LEAST_SIZE_SPREAD = 0.2
LEAST_SIZE_POWER = 0.35


@dataclass(frozen=True, eq=False)
class Adjustment:
    offset: Floats  # (units, periods)
    notes: tuple[str, ...] = ()


def adjust(panel: Panel) -> Adjustment:
    """The part of the outcome that the panel's covariates explain."""
    if panel.covariates is None or not panel.covariates.size:
        return Adjustment(np.zeros(panel.outcome.shape))
    visible = panel.visible
    columns = prepare(panel.covariates, panel.treated | panel.untreated)
    sizes = _sizes(visible)
    relative = visible if sizes is None else visible / sizes
    # Where sizes matter, a covariate may act in proportion to size or by the same amount everywhere.
    candidates = (
        columns.varying if sizes is None else np.concatenate([columns.varying, columns.varying / sizes])
    )
    absent = np.isnan(panel.covariates)
    known = np.all(~absent[:, :, columns.varying_from], axis=2)
    varying_part, varying_used = fit_varying(relative, candidates, known)
    fixed_part, fixed_used = fit_fixed(relative - varying_part, columns.fixed)
    used = {columns.varying_from[index % len(columns.varying)] for index in varying_used}
    used |= {columns.fixed_from[index] for index in fixed_used}
    offset = (varying_part + fixed_part) * (1 if sizes is None else sizes)
    return Adjustment(offset, _notes(panel, sorted(used), absent))


def _sizes(visible: Floats) -> Floats | None:
    """Each unit's mean over a typical unit's, if the outcome is an amount whose swings grow with it."""
    seen = ~np.isnan(visible)
    if not seen.any() or np.nanmin(visible) < 0:
        return None
    cells = np.maximum(seen.sum(axis=1, keepdims=True), 1)
    sizes = np.nansum(visible, axis=1, keepdims=True) / cells
    swings = np.nansum(abs(visible - sizes), axis=1, keepdims=True) / cells
    moving = swings > 1e-12 * sizes
    if moving.sum() < 3:
        return None
    log_sizes, log_swings = np.log(sizes[moving]), np.log(swings[moving])
    if log_sizes.std() < LEAST_SIZE_SPREAD or np.polyfit(log_sizes, log_swings, 1)[0] < LEAST_SIZE_POWER:
        return None
    return np.where(sizes > 0, sizes, sizes[moving].min()) / np.exp(log_sizes.mean())


def _notes(panel: Panel, used: list[int], absent: Mask) -> tuple[str, ...]:
    names = panel.covariate_names
    notes = [f"Adjusted for {name_some(names[index] for index in used)}."] if used else []
    if unused := [name for index, name in enumerate(names) if index not in used]:
        notes.append(
            f"Not adjusted for {name_some(unused)}: constant, redundant, or explaining no more of the "
            "untreated outcomes than chance would."
        )
    if gaps := int((absent[:, :, used].any(axis=2) & (panel.treated | panel.untreated)).sum()):
        notes.append(
            f"A covariate was missing in {count(gaps, 'cell')} and was filled in from the known values."
        )
    return tuple(notes)
