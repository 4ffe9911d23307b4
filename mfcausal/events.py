"""Paths through time: the event study, and the treated units' trajectory."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints
from mfcausal.errors import PanelError
from mfcausal.fit import Fit
from mfcausal.panel.panel import Panel
from mfcausal.uncertainty import CellEffects
from mfcausal.uncertainty.averages import averaging
from mfcausal.uncertainty.bands import band_level, joint_p_value, smallest_p_values
from mfcausal.uncertainty.design import usual_leads

NO_LEADS = "There is too little history to hold any out, so there are no periods before treatment to test."


@dataclass(frozen=True, eq=False, repr=False)
class EventStudy:
    """`table` has `by`'s columns, the simultaneous band, and whether a row is a held-out pre-period."""

    table: pd.DataFrame
    pretrend_p_value: float  # for no effect in any held-out period
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        test = self.notes or [f"Joint test of no effect before treatment: p = {self.pretrend_p_value:.3g}"]
        return "\n".join([repr(self.table), *test])


def held_out(fit: Fit, leads: int | None = None) -> CellEffects | None:
    if leads is not None and not (isinstance(leads, Integral) and leads >= 0):
        raise PanelError(f"leads must be a whole number of periods, 0 or more, not {leads!r}.")
    return fit.backdated(usual_leads(fit.panel.treated) if leads is None else leads)


def event_study(fit: Fit, level: float | None, alternative: str, leads: int | None = None) -> EventStudy:
    after, _ = _family(fit, fit.cells, level, alternative)
    early = held_out(fit, leads)
    if early is None:
        return EventStudy(after, np.nan, () if leads == 0 else (NO_LEADS,))
    before, p_value = _family(fit, early, level, "two-sided")  # a pre-trend of either sign is a fault
    return EventStudy(pd.concat([before, after]), p_value)


def _family(
    fit: Fit, cells: CellEffects, level: float | None, alternative: str
) -> tuple[pd.DataFrame, float]:
    """Effects by event time with a band that holds for them all, and their joint p-value."""
    times = fit.event_times(cells)
    keys, weights = averaging(times, cells.weight)
    estimates = cells.combine(weights)
    table = pd.DataFrame(estimates.columns(level, alternative), pd.Index(keys, name="event_time"))
    table["cells"] = np.bincount(times - times.min())[keys - times.min()]
    joint = np.nan
    if cells.errors is not None and level is not None:
        smallest = smallest_p_values(cells.errors, weights, alternative, fit.seed)
        level, joint = band_level(smallest, level), joint_p_value(smallest, table["p_value"].to_numpy())
    table["band_lower"], table["band_upper"] = estimates.interval(level, alternative)
    return table.assign(held_out=keys < 0), joint


def trajectory(fit: Fit, key: str, level: float | None, alternative: str) -> pd.DataFrame:
    """Means over all treated units. One that is not treated in a period is its own counterfactual there."""
    if key not in ("time", "event_time"):
        raise PanelError(f"A trajectory runs over 'time' or 'event_time', not {key!r}.")
    panel, periods = fit.panel, len(fit.panel.periods)
    origin = fit.adoption if key == "event_time" else np.zeros(len(panel.units), int)
    unit, period, observed = _bridged(panel)
    weight = np.ones(len(unit)) if panel.weights is None else panel.weights[unit, period]
    slot = period - origin[unit] + periods
    slots, means = averaging(slot, weight)
    path = pd.DataFrame({"observed": means @ observed}, slots)
    path = path.assign(counterfactual=np.nan, lower=np.nan, upper=np.nan, held_out=False)
    for cells in filter(None, (held_out(fit), fit.cells)):
        own_slot = cells.period - origin[cells.unit] + periods
        keys, estimates = cells.by(own_slot)
        share = np.bincount(own_slot, cells.weight)[keys] / np.bincount(slot, weight)[keys]
        lower, upper = estimates.interval(level, alternative if cells is fit.cells else "two-sided")
        gaps = share[:, None] * np.column_stack([estimates.estimate, upper, lower])
        path.loc[keys, ["counterfactual", "lower", "upper"]] = path.loc[keys, ["observed"]].to_numpy() - gaps
        path.loc[keys, "held_out"] = cells is not fit.cells
    index = pd.Index(slots - periods) if key == "event_time" else panel.periods[slots - periods]
    return path.assign(units=np.diff(means.indptr)).set_axis(index.rename(key))


def _bridged(panel: Panel) -> tuple[Ints, Ints, Floats]:
    """The treated units' cells. A unit's gaps are interpolated, or their mean would jump as it drops out."""
    rows = np.flatnonzero(panel.treated.any(axis=1))
    counted = (panel.treated | panel.untreated)[rows]
    values = np.where(counted, panel.outcome[rows], np.nan)
    for row in values if not counted.all() else ():
        known = np.flatnonzero(~np.isnan(row))
        row[:] = np.interp(np.arange(len(row)), known, row[known], left=np.nan, right=np.nan)
    unit, period = np.nonzero(~np.isnan(values) & counted.any(axis=0))
    return rows[unit], period, values[unit, period]
