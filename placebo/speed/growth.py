"""How time and memory grow with ten times the units, and with ten times the periods."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from placebo.speed.panels import Size, size_text
from placebo.speed.peers import ours, warmed_up
from placebo.speed.timing import Limits, Timing, time_alone

LADDERS: dict[str, Sequence[Size]] = {
    "Units, at 50 periods": [(100, 50), (1000, 50), (10_000, 50), (100_000, 50)],
    "Periods, at 210 units": [(210, 150), (210, 500), (210, 1500), (210, 5000)],
}
CALLS = {
    "MatrixFormer with interval": partial(ours, "matrixformer", 0.95),
    "SDiD with interval": partial(ours, "sdid", 0.95),
    "MC-NNM estimate": partial(ours, "mcnnm", None),
}
Timings = Mapping[str, Mapping[Size, Timing]]


def climb(limits: Limits) -> Timings:
    sizes = [size for ladder in LADDERS.values() for size in ladder]
    return {
        name: {
            size: time_alone(limits, f"{name}, {size_text(size)}", warmed_up, call, size) for size in sizes
        }
        for name, call in CALLS.items()
    }


def tabulate(timings: Timings, limits: Limits) -> pd.DataFrame:
    cells = {
        name: {size_text(size): limits.show_with_memory(timing) for size, timing in by_size.items()}
        for name, by_size in timings.items()
    }
    return pd.DataFrame(cells).reset_index(names="Units x periods")


def plot(timings: Timings, path: Path) -> None:
    from mfcausal.plots import save
    from mfcausal.plots.style import CYCLE, GREY, add_legend, new_figure, style_axes

    figure = new_figure((7.6, 5.4))
    grid = figure.subplots(2, 2, sharex="col", sharey="row", subplot_kw={"xscale": "log", "yscale": "log"})
    for side, (title, sizes) in enumerate(LADDERS.items()):
        counts = np.array([size[side] for size in sizes])
        for ax, field in zip(grid[:, side], ("seconds", "megabytes"), strict=True):
            for colour, (name, by_size) in zip(CYCLE, timings.items(), strict=False):
                values = [getattr(by_size[size], field) for size in sizes]
                ax.plot(counts, values, "o-", color=colour, markersize=4, label=name)
            ax.yaxis.set_major_formatter("{x:,g}")
            ax.set_xticks(counts, [f"{count:,}" for count in counts])
            ax.minorticks_off()
        first = next(iter(timings.values()))[sizes[0]].seconds
        grid[0, side].plot(counts, first * counts / counts[0], ":", color=GREY, label="Linear growth")
        grid[1, side].set_yticks([125, 250, 500, 1000, 2000, 4000])
        style_axes(grid[0, side], y="" if side else "Seconds")
        style_axes(grid[1, side], x=title, y="" if side else "Peak memory, MB")
    add_legend(figure, *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    save(figure, path)
