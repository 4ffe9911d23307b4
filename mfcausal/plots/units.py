"""A result unit by unit: a small plot each for a few, a ranking of their effects for many."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mfcausal.plots.axis import plain_numbers, short, time_axis
from mfcausal.plots.marks import MOST_NAMED_ROWS, forest, interval_name, mark_treatment
from mfcausal.plots.paths import draw_counterfactual, outcome_name
from mfcausal.plots.style import LITERAL, ORANGE, SIZE, add_legend, legend_below, new_figure, style_axes

if TYPE_CHECKING:
    from mfcausal.result import Result

MOST_PANELS = 12


def units_figure(result: Result) -> Figure:
    rows = result.panel.listing[result.panel.treated[result.panel.listing].any(axis=1)]
    if len(rows) > MOST_PANELS:
        figure = new_figure(ranking_size(len(rows)), managed=True)
        ranking(result, figure.subplots())
        return figure
    columns = 1 if len(rows) == 1 else 2 if len(rows) <= 4 else 3
    lines = -(-len(rows) // columns)
    figure = new_figure(SIZE if columns == 1 else (SIZE[0], 0.8 + 1.8 * lines), managed=True)
    effects = result.effects
    for place, row in enumerate(rows, 1):
        _unit_panel(result, effects, row, figure.add_subplot(lines, columns, place), columns > 1)
    entries = {
        name: mark for ax in figure.axes for mark, name in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    add_legend(figure, entries.values(), entries.keys(), loc="outside lower center", ncols=len(entries))
    figure.supylabel(outcome_name(result), fontsize=9.5, **LITERAL)
    return figure


def ranking_size(units: int) -> tuple[float, float]:
    return SIZE[0], 1.5 + 0.19 * units if units <= MOST_NAMED_ROWS else SIZE[1]


def ranking(result: Result, ax: Axes) -> None:
    table = result.by("unit").sort_values("estimate", ascending=False, kind="stable")
    ax.axvline(result.att, color=ORANGE, linewidth=1.2, linestyle="--", label="Average effect")
    forest(ax, table)
    intervals = "" if table["lower"].isna().all() else f", with its {interval_name(result.level)}"
    y = "" if len(table) <= MOST_NAMED_ROWS else "Units, by rank of effect"
    title = f"Each unit's effect{intervals}"
    style_axes(ax, title=title, x=f"Effect on {outcome_name(result)}", y=y, grid="x")
    legend_below(ax)


def _unit_panel(result: Result, effects: pd.DataFrame, row: int, ax: Axes, small: bool) -> None:
    panel = result.panel
    x = time_axis(ax, panel.periods, ticks=3 if small else 6)
    own = effects[[unit == panel.units[row] for unit in effects["unit"]]]
    path = pd.DataFrame({"observed": panel.outcome[row], "held_out": False})
    ends = own["observed"].to_numpy()[:, None] - own[["effect", "upper", "lower"]].to_numpy()
    predicted = pd.DataFrame(ends, np.flatnonzero(panel.treated[row]), ["counterfactual", "lower", "upper"])
    draw_counterfactual(ax, x, path.join(predicted), interval_name(result.level))
    mark_treatment(ax, x, panel.treated[[row]])
    style_axes(ax, title=short(panel.units[row], 20))
    plain_numbers(ax.yaxis, crowded=small)
