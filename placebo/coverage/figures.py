"""The calibration figure and the power curves: one panel for each study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mfcausal.plots.style import GREY, add_legend, new_figure, style_axes
from placebo.contestants import LABELS, OURS
from placebo.figures import COLOURS
from placebo.studies import TITLES

LEVELS = np.linspace(0.5, 0.99, 50)


def calibration(rows: pd.DataFrame) -> Figure:
    held = pd.DataFrame(rows[["p_value"]].to_numpy() >= 1 - LEVELS, columns=100 * LEVELS)
    curves = held.groupby([rows["study"].to_numpy(), rows["method"].to_numpy()], sort=False).mean()
    figure, axes = _curves(curves, "Level of the ATT interval (%)", "Intervals that hold (%)")
    for ax in axes:
        ax.axline((50, 50), slope=1, color=GREY, linewidth=0.8, linestyle=":")
        ax.set(xlim=(50, 100), ylim=(45, 100.5))
    return figure


def power(curves: pd.DataFrame) -> Figure:
    figure, axes = _curves(
        curves, "Planted effect, in SDiD's standard errors", "Detected at the 5% level (%)"
    )
    for ax in axes:
        ax.axhline(80, color=GREY, linewidth=0.8, linestyle=":")
        ax.set(xlim=(0, None), ylim=(0, 101))
    return figure


def _curves(curves: pd.DataFrame, x: str, y: str) -> tuple[Figure, list[Axes]]:
    """`curves` has a row for each (study, method), of shares at the positions that its columns name."""
    studies = curves.index.unique(0)
    figure = new_figure((1.8 + 2.6 * len(studies), 3.2))
    axes = list(figure.subplots(1, len(studies), squeeze=False, sharey=True)[0])
    for ax, study in zip(axes, studies, strict=True):
        for method, shares in curves.loc[study].iterrows():
            ours = method == OURS
            look = {"color": COLOURS.get(method), "linewidth": 2.2 if ours else 1.1, "zorder": 2 + ours}
            ax.plot(100 * shares, label=LABELS[method], **look)
        style_axes(ax, title=TITLES[study], y=y if ax is axes[0] else "", grid="both")
    figure.supxlabel(x, fontsize=9.5)
    add_legend(figure, *axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure, axes
