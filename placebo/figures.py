"""The benchmark's pictures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from mfcausal.plots.style import BLUE, CYCLE, GREY, INK, LITERAL, ORANGE, add_legend, new_figure, style_axes
from mfcausal.scoring import METRICS, ratios
from placebo.contestants import LABELS, LINEUPS, OURS, REFERENCE, contestants
from placebo.designs.california import pre_periods
from placebo.studies import PAPER, TITLES
from placebo.summary import errors_of

DRAWN = (OURS, "sdid", "sc", "did")
COLOURS = dict(zip((*LINEUPS["cohort-wise"], "sdid-not-yet"), CYCLE, strict=True))


def ranking_panels(ranking: pd.DataFrame) -> Figure:
    """One line-up of `summary.rankings`: a column for each study and a row for each metric."""
    studies = list(ranking["study"].unique())
    figure = new_figure((0.8 + 3.6 * len(studies), 5.2))
    grid = figure.subplots(len(METRICS), len(studies), squeeze=False)
    for (study, metric), part in ranking.dropna(subset="score").groupby(["study", "metric"]):
        ax = grid[list(METRICS).index(metric), studies.index(study)]
        names, margins = part["method"].map(LABELS), part["margin"].fillna(0)
        colours = np.where(part["method"] == OURS, BLUE, "#b8bec6")
        bars = ax.barh(names, part["score"], 0.65, xerr=margins, color=colours, error_kw={"linewidth": 0.9})
        ax.bar_label(bars, fmt="%.3f", padding=3, fontsize=8)
        ax.set(xlim=(0, 1.18), xticks=[0, 0.25, 0.5, 0.75, 1], ylim=(len(part) - 0.4, -0.6))
        style_axes(ax, title=f"{TITLES[study]} · {METRICS[metric]}", grid="x")
    figure.supxlabel("Min-max score (0 is best), with 95% interval", fontsize=9.5)
    return figure


def error_by_pre_period(results: pd.DataFrame) -> Figure:
    """California's mean errors against the years before the earliest possible adoption."""
    designs = list(results["design"].unique())
    figure = new_figure((2.2 + 3.6 * len(designs), 5.4))
    grid = figure.subplots(len(METRICS), len(designs), squeeze=False, sharex=True)
    for row, (metric, label) in zip(grid, METRICS.items(), strict=True):
        errors = errors_of(results, metric)
        for ax, design in zip(row, designs, strict=True):
            part = errors.loc[design]
            means = part.groupby(pre_periods(part.index.to_numpy())).mean()
            for method in [method for method in means if method in COLOURS] or means:
                ours = method == OURS
                look = {"color": COLOURS.get(method), "linewidth": 2.2 if ours else 1.1, "zorder": 2 + ours}
                ax.plot(means[method], marker="o", markersize=3, label=LABELS[method], **look)
            ax.set(ylim=(0, None), xticks=means.index)
            style_axes(ax, title=f"California, {design}", y=f"{label} (packs a head)")
    for ax in grid[-1]:
        ax.set_xlabel("Years before treatment", fontsize=9.5)
    add_legend(figure, *grid[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


def sample_trajectories(names: Sequence[str] = DRAWN, seed: int = 0) -> Figure:
    """Each study's first draw: the treated units' true mean path, and each method's counterfactual."""
    draws, methods = [next(iter(study.draws(1, seed))) for study in PAPER.values()], contestants(names)
    figure = new_figure((3.7 * len(draws), 3.6))
    axes = figure.subplots(1, len(draws), squeeze=False)[0]
    for ax, draw in zip(axes, draws, strict=True):
        start = draw.hidden.any(axis=0).argmax()
        rows, periods = draw.hidden[:, start], np.arange(draw.truth.shape[1])
        shown = periods[max(0, 2 * start - len(periods)) :]  # as many periods before treatment as after
        ax.plot(shown, draw.truth[rows].mean(axis=0)[shown], color=INK, linewidth=1.3, label="Truth")
        ax.locator_params("x", integer=True)
        for name, method in methods.items():
            path = method.fill(draw.visible, draw.hidden).values[rows].mean(axis=0)
            look = {"color": COLOURS[name], "linewidth": 1.8 if name == OURS else 1.0}
            ax.plot(periods[start - 1 :], path[start - 1 :], label=LABELS[name], **look)
        ax.axvline(start - 0.5, color=GREY, linewidth=0.8, linestyle=":")
        design = "" if draw.design == draw.study else f", {draw.design}"
        style_axes(ax, title=f"{TITLES[draw.study]}{design}", x="Period")
    add_legend(
        figure, *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(methods) + 1
    )
    return figure


def panel_ratios(results: pd.DataFrame) -> Figure:
    """MatrixFormer's errors over SDiD's on each real panel, study by study."""
    studies = dict(list(results.groupby("study", sort=False)))
    heights = [rows["design"].nunique() + 1 for rows in studies.values()]
    figure = new_figure((6.8, 1.2 + 0.19 * sum(heights)))
    axes = figure.subplots(len(studies), 1, squeeze=False, sharex=True, height_ratios=heights)[:, 0]
    for ax, (study, rows) in zip(axes, studies.items(), strict=True):
        each = {label: ratios(errors_of(rows, metric), REFERENCE)[OURS] for metric, label in METRICS.items()}
        table = pd.DataFrame(each).sort_values(METRICS["block_rmse"], ascending=False)
        places = np.arange(len(table))
        for label, marker, colour in zip(table, "oD", (BLUE, ORANGE), strict=True):
            ax.plot(table[label], places, marker, color=colour, markersize=4, label=label)
        ax.axvline(1, color=INK, linewidth=0.8)
        ax.set_yticks(places, table.index, **LITERAL)
        ax.set(xscale="log", ylim=(-0.7, len(table) - 0.3))
        ax.xaxis.set(
            major_locator=LogLocator(2),
            minor_locator=NullLocator(),
            major_formatter=StrMethodFormatter("{x:.3g}"),
        )
        style_axes(ax, title=TITLES[study], grid="both")
    axes[-1].set_xlabel("MatrixFormer's error over SDiD's (left of 1 is better)", fontsize=9.5)
    add_legend(figure, *axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure
