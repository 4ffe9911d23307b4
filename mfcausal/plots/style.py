"""Colours and axes style, shared by the product's plots and the benchmark's figures.

Everything is set on the figure or the axes at hand, never in matplotlib's global settings.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

# After Okabe and Ito's palette, which survives colour blindness and greyscale print.
INK = "#1f2328"
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREY = "#7d8590"
PALE = "#e6e8eb"
CYCLE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c", GREY)
BAND_ALPHA = 0.18
SIZE = (6.8, 3.8)  # inches: the text width of a paper
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # for any text that holds users' labels


def new_figure(size: tuple[float, float] = SIZE, *, managed: bool = False) -> Figure:
    """A `managed` figure belongs to pyplot, so that notebooks and `plt.show()` display it."""
    if not managed:
        return Figure(figsize=size, layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def style_axes(ax: Axes, *, title: str = "", x: str = "", y: str = "", grid: Any = "y") -> Axes:
    """Light axes with a grid along `grid` ("x", "y" or "both"). Text is drawn as it is, never as maths."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=9, length=3)
    ax.grid(axis=grid, color=PALE, linewidth=0.7)
    ax.set_axisbelow(True)
    ax.set_title(title, loc="left", fontsize=10.5, **LITERAL)
    ax.set_xlabel(x, fontsize=9.5, **LITERAL)
    ax.set_ylabel(y, fontsize=9.5, **LITERAL)
    return ax


def add_legend(owner: Axes | Figure, *entries: Any, **placement: Any) -> None:
    legend = owner.legend(*entries, frameon=False, fontsize=8.5, **placement)
    for text in legend.get_texts():
        text.set(**LITERAL)


def legend_below(ax: Axes) -> None:
    """Under the axes, where it can hide no data."""
    names = ax.get_legend_handles_labels()[1]
    room = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi  # inches
    entry = 0.5 + 0.068 * sum(map(len, names)) / max(len(names), 1)
    rows = -(-len(names) // max(int(1.1 * room / entry), 1))
    columns = -(-len(names) // max(rows, 1)) or 1
    second_line = ax.get_xlabel() or isinstance(ax.xaxis.get_major_formatter(), ConciseDateFormatter)
    drop = ScaledTranslation(0, -0.42 if second_line else -0.3, ax.figure.dpi_scale_trans)
    anchor = {"bbox_to_anchor": (0.5, 0), "bbox_transform": ax.transAxes + drop}
    add_legend(ax, loc="upper center", ncols=columns, columnspacing=1.4, **anchor)
