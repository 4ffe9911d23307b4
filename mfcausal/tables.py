"""A fit's arrays as DataFrames with the caller's labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mfcausal.errors import PanelError
from mfcausal.fit import Fit
from mfcausal.uncertainty import CellEffects

if TYPE_CHECKING:
    from mfcausal.result import Result

KEYS = ("unit", "time", "event_time", "cohort")


def counterfactual(fit: Fit) -> pd.DataFrame:
    panel = fit.panel
    values = np.where(panel.untreated, panel.outcome, fit.prediction.fill.values + fit.offset)
    values[panel.treated] = fit.cells.counterfactual
    if panel.overlapping is None:
        return pd.DataFrame(values[panel.listing], panel.units[panel.listing], panel.periods)
    table = panel.overlapping.copy()
    table.iloc[table.index.get_indexer(panel.units)] = values
    return table


def cell_table(fit: Fit, cells: CellEffects, level: float | None, alternative: str) -> pd.DataFrame:
    each = cells.each()
    lower, upper = each.interval(level, alternative)
    table = pd.DataFrame(
        {
            "unit": fit.panel.units[cells.unit],
            "time": fit.panel.periods[cells.period],
            "event_time": fit.event_times(cells),
            "observed": cells.observed,
            "counterfactual": cells.counterfactual,
            "effect": each.estimate,
            "lower": lower,
            "upper": upper,
            "se": each.se,
            "p_value": each.p_value(alternative),
        }
    )
    listed = np.argsort(fit.panel.listing)[cells.unit]
    return table.iloc[np.argsort(listed, kind="stable")].reset_index(drop=True)


def group_table(fit: Fit, key: str, cumulative: bool, level: float | None, alternative: str) -> pd.DataFrame:
    if key not in KEYS:
        raise PanelError(f"Effects can be grouped by 'unit', 'time', 'event_time' or 'cohort', not {key!r}.")
    panel, cells = fit.panel, fit.cells
    groups, labels = {
        "unit": (np.argsort(panel.listing)[cells.unit], panel.units[panel.listing]),
        "time": (cells.period, panel.periods),
        "event_time": (fit.event_times(cells), pd.Index(np.arange(len(panel.periods)))),
        "cohort": (panel.spell_start[cells.unit, cells.period], panel.periods),
    }[key]
    running = cumulative and key in ("time", "event_time")
    keys, estimates = cells.totals(groups) if cumulative and not running else cells.by(groups, running)
    counts = np.bincount(groups)[keys]
    columns = {**estimates.columns(level, alternative), "cells": counts.cumsum() if running else counts}
    return pd.DataFrame(columns, labels[keys].to_flat_index().rename(key))


def headline(result: Result) -> pd.DataFrame:
    row = {
        "method": result.method.name,
        "att": result.att,
        "se": result.se,
        "lower": result.ci[0],
        "upper": result.ci[1],
        "p_value": result.p_value,
        "df": result.df,
        "level": np.nan if result.level is None else result.level,
        "alternative": result.alternative,
        "percent": result.percent,
        "percent_lower": result.percent_ci[0],
        "percent_upper": result.percent_ci[1],
        "block_rmse": result.block_rmse,
        "treated_units": int(result.panel.treated.any(axis=1).sum()),
        "cells": int(result.panel.treated.sum()),
    }
    return pd.DataFrame([row])
