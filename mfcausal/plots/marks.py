"""Marks that several plots share: bands, intervals in rows, and when treatment was on."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mfcausal.arrays import Floats, Mask
from mfcausal.plots.axis import label_rows, plain_numbers
from mfcausal.plots.style import BAND_ALPHA, BLUE, GREY, INK, ORANGE

MOST_NAMED_ROWS = 40
MOST_DRAWN_ROWS = 1000


def interval_name(level: float | None, kind: str = "interval") -> str:
    return "" if level is None else f"{100 * level:g}% {kind}"


def line(ax: Axes, x: Floats, y: ArrayLike, colour: str, label: str = "", style: str = "-") -> None:
    """A line that breaks at NaN. A value with no neighbour becomes a dot, or it would not show."""
    y = np.asarray(y, float)
    width = 1.7 if len(x) < 150 else 1.0
    dots = {"marker": "o", "markersize": 4, "markevery": _lone(np.isfinite(y))} if _has_lone(y) else {}
    ax.plot(x, y, color=colour, label=label, linestyle=style, linewidth=width, **dots)  # type: ignore[arg-type]


def band(ax: Axes, x: Floats, ends: pd.DataFrame, colour: str, label: str = "") -> None:
    """Shade between two columns. Call it last: a one-sided interval runs to the edge of the axes."""
    lower, upper = _closed(ax, ends.to_numpy(float), "y").T
    known = np.isfinite(lower)
    if known.any():
        ax.fill_between(x, lower, upper, color=colour, alpha=BAND_ALPHA, linewidth=0, label=label)
    if (lone := _lone(known)).any():
        ax.vlines(x[lone], lower[lone], upper[lone], color=colour, alpha=2 * BAND_ALPHA, linewidth=6)


def whiskers(ax: Axes, x: Floats, table: pd.DataFrame, colour: str, label: str) -> None:
    ax.plot(x, table["estimate"], "o", color=colour, markersize=4, label=label)
    ax.vlines(x, *_closed(ax, table[["lower", "upper"]].to_numpy(float), "y").T, color=colour, linewidth=1.3)


def forest(ax: Axes, table: pd.DataFrame) -> None:
    """A row for each `estimate`, with its `lower` and `upper`. Rows are named where the names fit."""
    rows = np.unique(np.linspace(0, len(table) - 1, min(len(table), MOST_DRAWN_ROWS)).round().astype(int))
    shown, named = table.iloc[rows], len(table) <= MOST_NAMED_ROWS
    ax.axvline(0, color=GREY, linewidth=0.9)
    ax.plot(shown["estimate"], rows, "o", color=BLUE, markersize=4.5 if named else 1.5, zorder=3)
    ends = _closed(ax, shown[["lower", "upper"]].to_numpy(float), "x")
    width = 1.5 if named else float(np.clip(200 / len(rows), 0.3, 1.5))
    ax.hlines(rows, *ends.T, color=BLUE, alpha=0.8 if named else 0.3, linewidth=width)
    plain_numbers(ax.xaxis, crowded=True)
    if named:
        label_rows(ax, table.index)
    else:
        ax.set_yticks([0, len(table) - 1], ["1", f"{len(table):,}"])
        ax.set_ylim(1.02 * len(table), -0.02 * len(table))


def mark_treatment(ax: Axes, x: Floats, treated: Mask) -> None:
    """Mark when the units of `treated` (units, periods) were on.

    One start gets a line; one schedule that stops gets shading; differing schedules get a strip along the
    bottom whose height is the share of them that is on.
    """
    edges = _edges(x)
    ax.set_xlim(edges[0], edges[-1])
    share = treated.mean(axis=0)
    on = share > 0
    frame = ax.get_xaxis_transform()
    if not shares_start(treated):
        low, high = ax.get_ylim()
        ax.set_ylim(low - 0.14 * (high - low), high)
        label = f"Share treated (peak {share.max():.0%})"
        height = 0.11 * share / share.max()
    elif on[on.argmax() :].all():
        ax.axvline(edges[on.argmax()], color=INK, linewidth=0.9, linestyle=":", label="Treatment starts")
        return
    else:
        label, height = "Treated periods", on.astype(float)
    alpha = 0.08 if height.max() == 1 else 0.35
    steps = np.append(height, height[-1])
    shade = {"color": ORANGE, "alpha": alpha, "linewidth": 0, "zorder": 0.6, "label": label}
    ax.fill_between(edges, 0, steps, step="post", transform=frame, **shade)  # type: ignore[arg-type]


def shares_start(treated: Mask) -> bool:
    """Whether all rows are first treated in one period, and last treated in one."""
    return bool(np.ptp(treated.argmax(axis=1)) == 0 and np.ptp(treated[:, ::-1].argmax(axis=1)) == 0)


def _edges(x: Floats) -> Floats:
    if len(x) == 1:
        return x + np.array([-0.5, 0.5])
    middles = (x[1:] + x[:-1]) / 2
    return np.concatenate([[2 * x[0] - middles[0]], middles, [2 * x[-1] - middles[-1]]])


def _lone(known: Mask) -> Mask:
    padded = np.pad(known, 1)
    return known & ~padded[:-2] & ~padded[2:]


def _has_lone(y: Floats) -> bool:
    return bool(_lone(np.isfinite(y)).any())


def _closed(ax: Axes, ends: Floats, along: str) -> Floats:
    """Replace infinite ends by places beyond the axes' limits, and fix those limits."""
    if not np.isinf(ends).any():
        return ends
    get, fix = (ax.get_xlim, ax.set_xlim) if along == "x" else (ax.get_ylim, ax.set_ylim)
    seen = np.append(ends[np.isfinite(ends)], get())
    low, high, span = seen.min(), seen.max(), np.ptp(seen)
    fix(low - 0.05 * span, high + 0.05 * span)
    return np.clip(ends, low - 10 * span, high + 10 * span)
