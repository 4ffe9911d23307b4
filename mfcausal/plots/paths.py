"""A result through time: trajectory, gap, event study and cumulative effect."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mfcausal.arrays import Floats, Mask
from mfcausal.plots.axis import plain_numbers, short, time_axis, whole_numbers
from mfcausal.plots.marks import band, interval_name, line, mark_treatment, shares_start, whiskers
from mfcausal.plots.style import BLUE, GREY, INK, legend_below, style_axes
from mfcausal.summary import p_clause

if TYPE_CHECKING:
    from mfcausal.result import Result

MOST_WHISKERS = 60
ENDS = ["lower", "upper"]
HELD_OUT = "Held out before treatment"


def trajectory(result: Result, ax: Axes) -> None:
    """The same units are averaged in every period, so staggered starts make no false steps in the lines."""
    x, path = time_axis(ax, result.panel.periods), _path(result)
    draw_counterfactual(ax, x, path, interval_name(result.level))
    _finish(result, ax, x, f"{subject(result)}, with and without treatment", outcome_name(result))


def draw_counterfactual(ax: Axes, x: Floats, path: pd.DataFrame, band_name: str) -> None:
    early = path["held_out"].to_numpy(bool)
    line(ax, x, path["observed"], INK, "Observed")
    line(ax, x, path["counterfactual"].mask(early), BLUE, "Counterfactual", "--")
    if early.any():
        line(ax, x, path["counterfactual"].where(early), GREY, HELD_OUT, "--")
    band(ax, x, path[ENDS].mask(pd.Series(early, path.index), axis=0), BLUE, band_name)


def gap(result: Result, ax: Axes) -> None:
    periods = result.panel.periods
    x, effects, path = time_axis(ax, periods), result.by("time").reindex(periods), _path(result)
    ax.axhline(0, color=GREY, linewidth=0.9)
    line(ax, x, effects["estimate"], BLUE, "Effect")
    if path["held_out"].any():
        early = path[["counterfactual", "upper", "lower"]].rsub(path["observed"], axis=0)
        early = early.where(path["held_out"], axis=0)
        line(ax, x, early["counterfactual"], GREY, HELD_OUT)
        band(ax, x, early[["upper", "lower"]], GREY)
    band(ax, x, effects[ENDS], BLUE, interval_name(result.level))
    _finish(result, ax, x, f"{subject(result)}: effect in each period", f"Effect on {outcome_name(result)}")
    _zoom(ax, x, (effects["estimate"].notna() | path["held_out"]).to_numpy())


def cumulative(result: Result, ax: Axes) -> None:
    periods = result.panel.periods
    x, sums = time_axis(ax, periods), result.by("time", cumulative=True)[["estimate", *ENDS]].reindex(periods)
    on = sums["estimate"].notna().to_numpy()
    sums = sums.ffill()  # the sum stands still while treatment is off
    if (before := on.argmax() - 1) >= 0:
        sums.iloc[before] = 0 * sums.iloc[before + 1].clip(-1, 1)
    ax.axhline(0, color=GREY, linewidth=0.9)
    line(ax, x, sums["estimate"], BLUE, "Cumulative effect")
    band(ax, x, sums[ENDS], BLUE, interval_name(result.level))
    _finish(result, ax, x, f"{subject(result)}: effects added up", f"Effect on {outcome_name(result)}")
    _zoom(ax, x, on)


def event(result: Result, ax: Axes) -> None:
    study = result.event_study()
    table = study.table.reindex(range(study.table.index.min(), study.table.index.max() + 1))
    x = table.index.to_numpy(float)
    ax.axhline(0, color=GREY, linewidth=0.9)
    ax.axvline(-0.5, color=INK, linewidth=0.9, linestyle=":")
    ax.update_datalim([(0, end) for end in table[["band_lower", "band_upper"]].stack() if np.isfinite(end)])
    pointwise = "" if table["lower"].isna().all() else f", {interval_name(result.level)}"
    for part, colour, name in ((x < 0, GREY, HELD_OUT), (x >= 0, BLUE, f"Effect{pointwise}")):
        if not part.any():
            continue
        if len(x) <= MOST_WHISKERS:
            whiskers(ax, x[part], table[part], colour, name)
        else:
            line(ax, x[part], table["estimate"][part], colour, name)
            band(ax, x[part], table[ENDS][part], colour)
        band_name = interval_name(result.level, "simultaneous band") if colour == BLUE else ""
        band(ax, x[part], table[["band_lower", "band_upper"]][part], colour, band_name)
    test = (
        "" if np.isnan(study.pretrend_p_value) else f" (pre-trend test: {p_clause(study.pretrend_p_value)})"
    )
    effect = f"Effect on {outcome_name(result)}"
    style_axes(ax, title=f"Event study{test}", x="Periods since treatment began", y=effect)
    whole_numbers(ax.xaxis)
    plain_numbers(ax.yaxis)
    legend_below(ax)


def treated_rows(result: Result) -> Mask:
    return result.panel.treated[result.panel.treated.any(axis=1)]


def subject(result: Result) -> str:
    units = result.panel.units[result.panel.treated.any(axis=1)]
    return short(units[0]) if len(units) == 1 else f"Mean of {len(units):,} treated units"


def outcome_name(result: Result) -> str:
    return short(result.panel.outcome_name)


def _path(result: Result) -> pd.DataFrame:
    """The trajectory over all periods. Held-out periods line up on a calendar only after a common start."""
    path = result.trajectory().reindex(result.panel.periods)
    path["held_out"] = path["held_out"].eq(True)
    if not shares_start(treated_rows(result)):
        path.loc[path["held_out"], ["counterfactual", *ENDS]] = np.nan
        path["held_out"] = False
    return path


def _finish(result: Result, ax: Axes, x: Floats, title: str, y: str) -> None:
    mark_treatment(ax, x, treated_rows(result))
    style_axes(ax, title=title, y=y)
    plain_numbers(ax.yaxis)
    legend_below(ax)


def _zoom(ax: Axes, x: Floats, drawn: Mask) -> None:
    """Leave out the long history in which nothing is drawn."""
    if (first := drawn.argmax() - 2) > 0:
        ax.set_xlim(left=(x[first] + x[first + 1]) / 2)
