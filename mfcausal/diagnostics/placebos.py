"""Effects where there should be none: before treatment, and in control units."""

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.diagnostics.budget import refits
from mfcausal.events import held_out
from mfcausal.fit import Fit
from mfcausal.uncertainty.design import anticipated, control_rows, hide, lead_cells, usual_leads
from mfcausal.uncertainty.refits import fill_or_nan

MOST_CONTROLS = 200
MODEL_PASSES = 8


def backdated_table(fit: Fit, level: float | None) -> pd.DataFrame:
    """The mean effect in the periods before treatment, when it is pretended to start in the first of them."""
    leads = usual_leads(fit.panel.treated)
    longest = int(lead_cells(fit.visible, fit.panel.treated, leads).sum(axis=1).max())
    rows = {}
    for earlier in sorted({longest // 4, longest // 2, longest} - {0}):
        if cells := fit.backdated(leads if earlier == longest else earlier):
            rows[earlier] = [x.item() for x in cells.overall().columns(level, "two-sided").values()]
    index = pd.Index(list(rows), dtype=int, name="periods_earlier")
    return pd.DataFrame(list(rows.values()), index, ["estimate", "se", "lower", "upper", "p_value"], float)


def unit_placebos(fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each unit's effect and held-out fit, and its gaps. A control borrows a treated unit's dates."""
    panel, visible = fit.panel, fit.visible
    treated = np.flatnonzero(panel.treated.any(axis=1))
    groups = _control_groups(fit, control_rows(visible, panel.treated), len(treated))
    controls = np.concatenate([np.array([], int), *groups])
    model = np.resize(np.random.default_rng(fit.seed).permutation(treated), len(controls))
    leads = lead_cells(visible, panel.treated, usual_leads(panel.treated))
    dates, leads = panel.treated[model], leads[model]
    after = _control_gaps(fit, groups, dates, dates | anticipated(visible[model], dates))
    before = _control_gaps(fit, groups, leads, np.logical_or.accumulate(leads, axis=1))  # from the past alone
    after = np.vstack([_own_gaps(fit, False)[treated], after])
    before = np.vstack([_own_gaps(fit, True)[treated], before])
    rows = np.concatenate([treated, controls])
    effect, fit_rmse = pd.DataFrame(after).mean(axis=1), pd.DataFrame(before**2).mean(axis=1) ** 0.5
    table = pd.DataFrame({"effect": effect, "fit_rmse": fit_rmse, "ratio": effect.abs() / fit_rmse})
    table["treated"] = np.arange(len(rows)) < len(treated)
    gaps = pd.DataFrame(np.where(np.isnan(after), before, after), columns=panel.periods)
    order = np.argsort(np.argsort(panel.listing)[rows])
    order = order[effect.notna().to_numpy()[order]]
    index = panel.units[rows[order]].to_flat_index().rename("unit")
    return table.iloc[order].set_axis(index), gaps.iloc[order].set_axis(index)


def _own_gaps(fit: Fit, early: bool) -> Floats:
    gaps = np.full(fit.panel.outcome.shape, np.nan)
    if cells := held_out(fit) if early else fit.cells:
        gaps[cells.unit, cells.period] = cells.effect
    return gaps


def _control_groups(fit: Fit, controls: Ints, treated: int) -> list[Ints]:
    """Controls to hide together: as many as are treated, or more for a model that predicts each apart."""
    if len(controls) < 2:
        return []
    chosen = np.random.default_rng(fit.seed).permutation(controls)[:MOST_CONTROLS]
    size = (
        treated
        if fit.prediction.fill.errors is None
        else max(treated, -(-len(chosen) // min(refits(fit), MODEL_PASSES)))
    )
    size = max(min(size, len(controls) // 4), 1)
    return [chosen[start : start + size] for start in range(0, len(chosen), size)][: refits(fit)]


def _control_gaps(fit: Fit, groups: list[Ints], patterns: Mask, hidden: Mask) -> Floats:
    """Each control's gaps in the cells of its pattern, which are among those `hidden` from the method."""
    visible = fit.visible
    hidden = hidden & ~np.isnan(visible).all(axis=0)
    pool = np.flatnonzero(~fit.panel.treated.any(axis=1))
    spans = (
        np.split(np.arange(len(patterns)), np.cumsum([len(group) for group in groups])[:-1]) if groups else []
    )
    places = [np.searchsorted(pool, group) for group in groups]

    def problem(place: Ints, span: Ints) -> tuple[Floats, Mask]:
        target = np.zeros((len(pool), visible.shape[1]), bool)
        target[place] = hidden[span]
        return hide(visible[pool], target), target

    gaps = np.full(patterns.shape, np.nan)
    usable = [(place, span) for place, span in zip(places, spans, strict=True) if hidden[span].any()]
    fills = fill_or_nan(fit.method, (problem(*pair) for pair in usable), fit.seed)
    for (place, span), fill in zip(usable, fills, strict=True):
        gaps[span] = np.where(patterns[span], visible[pool[place]] - fill[place], np.nan)
    return gaps
