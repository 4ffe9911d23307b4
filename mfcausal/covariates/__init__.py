"""Covariates for any method: an offset to subtract before the fill and to add back after it.

The offset is learnt from untreated cells, and is exactly zero unless they show that a covariate matters.
"""

from dataclasses import dataclass

import numpy as np

from mfcausal.arrays import Floats
from mfcausal.covariates.columns import Columns, prepare
from mfcausal.covariates.fixed import fit_fixed
from mfcausal.covariates.varying import fit_varying
from mfcausal.panel.panel import Panel
from mfcausal.text import count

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
    columns = prepare(panel.covariates)
    sizes = _sizes(visible)
    relative = visible if sizes is None else visible / sizes
    # Where sizes matter, a covariate may act in proportion to size or by the same amount everywhere.
    candidates = (
        columns.varying if sizes is None else np.concatenate([columns.varying, columns.varying / sizes])
    )
    varying_part, varying_used = fit_varying(relative, candidates, ~columns.missing)
    fixed_part, fixed_used = fit_fixed(relative - varying_part, columns.fixed)
    offset = (varying_part + fixed_part) * (1 if sizes is None else sizes)
    used = len({index % len(columns.varying) for index in varying_used}), len(fixed_used)
    return Adjustment(offset, _notes(panel, columns, *used))


def _sizes(visible: Floats) -> Floats | None:
    """Each unit's mean, as a column, if the outcome is an amount whose swings grow with it."""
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
    return np.where(sizes > 0, sizes, sizes[moving].min())


def _notes(panel: Panel, columns: Columns, varying_used: int, fixed_used: int) -> tuple[str, ...]:
    total = len(columns.varying) + len(columns.fixed) + columns.idle
    used = varying_used + fixed_used
    if not used:
        return (
            "The covariates were not used: in the untreated cells they explain nothing of the outcome "
            "beyond chance and what the outcomes already show.",
        )
    kinds = [
        f"{number} {kind}"
        for number, kind in ((varying_used, "time-varying"), (fixed_used, "fixed"))
        if number
    ]
    notes = [f"Adjusted for {' and '.join(kinds)} of {count(total, 'covariate column')}."]
    if used < total:
        notes[0] += " The rest were constant, redundant, or explained nothing more in the untreated cells."
    if gaps := np.count_nonzero(columns.missing & (panel.treated | panel.untreated)):
        notes.append(
            f"A covariate was missing in {count(gaps, 'cell')}, and was interpolated from the unit's "
            "other periods."
        )
    return tuple(notes)
