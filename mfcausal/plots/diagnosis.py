"""The diagnostics in four panels."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mfcausal.plots.axis import label_rows, plain_numbers, time_axis
from mfcausal.plots.marks import forest, line, mark_treatment
from mfcausal.plots.paths import treated_rows
from mfcausal.plots.style import BLUE, GREY, INK, LITERAL, ORANGE, legend_below, new_figure, style_axes

if TYPE_CHECKING:
    from mfcausal.diagnostics import Diagnosis

MOST_DONORS = 8
MOST_DOTS = 500


def plot_diagnosis(diagnosis: Diagnosis) -> Figure:
    """Placebo gaps, fit against effect, backdated placebos, and the controls that matter most."""
    figure = new_figure((9, 7), managed=True)
    panels = (
        (_gaps, diagnosis.gaps, "Treated units against placebos"),
        (_fit, diagnosis.placebos.dropna(), "Effect against fit"),
        (_backdated, diagnosis.backdated, "Backdated placebos should cover 0"),
        (_donors, diagnosis.donors, "Controls that matter most"),
    )
    for ax, (draw, table, title) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        if table.empty:
            ax.text(0.5, 0.5, "Too little data for this check", ha="center", color=GREY)
            ax.set_axis_off()
        else:
            draw(diagnosis, ax)
        ax.set_title(title, loc="left", fontsize=10.5)
    figure.suptitle(textwrap.fill(diagnosis.verdict, 105), x=0.01, ha="left", fontsize=11, **LITERAL)
    return figure


def _gaps(diagnosis: Diagnosis, ax: Axes) -> None:
    gaps, treated = diagnosis.gaps, diagnosis.placebos["treated"].to_numpy()
    x = time_axis(ax, diagnosis.result.panel.periods, ticks=5)
    ax.axhline(0, color=INK, linewidth=0.8)
    if (~treated).any():
        controls = ax.plot(x, gaps[~treated].to_numpy().T, color=GREY, linewidth=0.6, alpha=0.4)
        controls[0].set_label("Controls, as if treated")
    line(ax, x, gaps[treated].mean(), ORANGE, "Treated" if treated.sum() == 1 else "Treated, mean")
    # A few wild controls must not flatten the rest.
    usual = np.nanquantile(gaps[~treated].abs().max(axis=1), 0.9) if (~treated).any() else 0
    reach = 1.4 * max(usual, gaps[treated].mean().abs().max())
    if reach > 0:
        ax.set_ylim(*np.clip(ax.get_ylim(), -reach, reach))
    limits = ax.get_xlim()
    mark_treatment(ax, x, treated_rows(diagnosis.result))
    ax.set_xlim(limits)
    style_axes(ax, y="Observed less predicted")
    plain_numbers(ax.yaxis)
    legend_below(ax)


def _fit(diagnosis: Diagnosis, ax: Axes) -> None:
    for treated, colour, name in ((False, GREY, "Controls"), (True, ORANGE, "Treated")):
        units = diagnosis.placebos[diagnosis.placebos["treated"] == treated]
        units = units.iloc[:: max(1, len(units) // MOST_DOTS)]
        size = 5 if len(units) < 50 else 2.5
        ax.plot(units["fit_rmse"], units["effect"], "o", color=colour, markersize=size, alpha=0.8, label=name)
    ax.axhline(0, color=INK, linewidth=0.8)
    style_axes(ax, x="Held-out error before treatment (RMSE)", y="Effect", grid="both")
    plain_numbers(ax.xaxis, crowded=True)
    plain_numbers(ax.yaxis)
    legend_below(ax)


def _backdated(diagnosis: Diagnosis, ax: Axes) -> None:
    result = diagnosis.result
    table = diagnosis.backdated[["estimate", "lower", "upper"]][::-1].rename("{} earlier".format)
    table.loc["True start"] = [result.att, *result.ci]
    forest(ax, table)
    style_axes(ax, x="Effect", y="Periods", grid="x")


def _donors(diagnosis: Diagnosis, ax: Axes) -> None:
    donors = diagnosis.donors.head(MOST_DONORS)
    column, name = (
        ("weight", "Weight") if "weight" in donors else ("shift", "Change in the effect without it")
    )
    ax.barh(np.arange(len(donors)), donors[column], color=BLUE, height=0.6)
    style_axes(ax, x=name, grid="x")
    label_rows(ax, donors.index)
    plain_numbers(ax.xaxis, crowded=True)
