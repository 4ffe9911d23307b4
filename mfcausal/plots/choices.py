"""Plots that help to choose: a method, or a test's length."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from mfcausal.plots.axis import plain_numbers, short
from mfcausal.plots.marks import forest, interval_name
from mfcausal.plots.style import CYCLE, GREY, SIZE, add_legend, new_figure, style_axes
from mfcausal.text import count, number

if TYPE_CHECKING:
    from mfcausal.planning import Power


def plot_comparison(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A forest plot of `mfcausal.compare`'s table, with each method's placebo error beside it."""
    ax = ax or new_figure((SIZE[0], 1.2 + 0.34 * len(table)), managed=True).subplots()
    forest(ax, table.rename(columns={"att": "estimate"}).rename(index=table.attrs.get("labels", {})))
    interval = interval_name(table.attrs.get("level"))
    x = f"Effect on {short(table.attrs.get('outcome', 'outcome'))}" + (interval and f", with its {interval}")
    style_axes(ax, title="Methods, most accurate first", x=x, grid="x")
    errors = ax.secondary_yaxis("right")
    errors.set_yticks(
        range(len(table)), [number(e) if pd.notna(e) else "none" for e in table["placebo_rmse"]]
    )
    errors.tick_params(length=0, labelsize=9)
    errors.spines["right"].set_visible(False)
    errors.set_ylabel("Placebo RMSE", fontsize=9.5)
    return ax


def plot_power(plan: Power, ax: Axes | None = None) -> Axes:
    """The chance of detection against the effect, a curve for each duration."""
    ax = ax or new_figure(managed=True).subplots()
    table, in_percent = plan.tidy().set_index("periods"), plan.curve["percent"].notna().all()
    along, mde, sign = ("percent", "mde_percent", "%") if in_percent else ("effect", "mde", "")
    ax.axhline(plan.analysis.power, color=GREY, linewidth=0.9, linestyle=":")
    for (periods, curve), colour in zip(plan.curve.groupby("periods"), cycle(CYCLE)):
        smallest = table.loc[periods, mde]
        label = f"{count(periods, 'period')}: {number(smallest, 3)}{sign}"
        ax.plot(curve[along], curve["power"], color=colour, linewidth=1.7, label=label)
        ax.plot(smallest, plan.analysis.power, "o", color=colour, markersize=5)
    outcome = short(plan.outcome_name)
    x = f"Change in {outcome} (%)" if in_percent else f"Effect on {outcome}, per unit and period"
    style_axes(ax, title="Power of the planned test", x=x, y="Chance of detection", grid="both")
    ax.set_ylim(0, 1.02)
    ax.margins(x=0)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    plain_numbers(ax.xaxis)
    corner = "lower left" if plan.analysis.alternative == "less" else "lower right"
    add_legend(ax, loc=corner, title="Smallest detectable effect", title_fontsize=8.5)
    return ax
