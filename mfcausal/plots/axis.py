"""Periods, numbers and users' labels along an axis."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from mfcausal.arrays import Floats
from mfcausal.panel.periods import dates_at, read_times
from mfcausal.plots.style import LITERAL
from mfcausal.text import period_text

LONGEST_LABEL = 28


def time_axis(ax: Axes, periods: pd.Index, ticks: int = 6) -> Floats:
    """Set up the x axis and return where each period lies: numbers and dates at their own values."""
    times = read_times(periods)
    if times.dated and not pd.api.types.is_numeric_dtype(periods):
        locator = dates.AutoDateLocator(minticks=max(ticks // 2, 2), maxticks=ticks + 2)
        ax.xaxis_date()
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
        return dates.date2num(dates_at(times.clock).to_numpy())
    places = pd.to_numeric(periods.astype(str), errors="coerce").to_numpy(float)
    if _evenly_spaced(places):
        whole_numbers(ax.xaxis, bool((places % 1 == 0).all()), ticks + 1)
        return places
    # Text, and codes such as 201912 then 202001, lie one step apart.
    step = -(-len(periods) // (ticks - 1))
    labels = [short(period_text(label)) for label in periods[::step]]
    ax.set_xticks(range(0, len(periods), step), labels, **LITERAL)
    return np.arange(len(periods), dtype=float)


def whole_numbers(axis: Axis, only: bool = True, ticks: int = 8) -> None:
    axis.set_major_locator(ticker.MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=only))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:.10g}"))


def plain_numbers(axis: Axis, crowded: bool = False) -> None:
    """Write 1,500,000 in full: an offset or a power of ten in the corner is easily missed."""
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: _tick_text(value, axis)))
    if crowded:
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))


def label_rows(ax: Axes, labels: Iterable[Any]) -> None:
    """Name rows 0, 1, ... from the top down."""
    names = [short(label) for label in labels]
    ax.set_yticks(range(len(names)), names, **LITERAL)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def short(label: Any, limit: int = LONGEST_LABEL) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    half = limit // 2  # long names often differ only at the end
    return text if len(text) <= limit else f"{text[:half]}…{text[1 - half :]}"


def _tick_text(value: float, axis: Axis) -> str:
    is_zero = abs(value) < 1e-9 * np.ptp(axis.get_view_interval())  # as 0.3 - 3 * 0.1 is not quite
    return "0" if is_zero else ticker.Formatter.fix_minus(f"{value:,.12g}")


def _evenly_spaced(places: Floats) -> bool:
    steps = np.diff(places)
    return bool(steps.max() < 20 * steps.min())
