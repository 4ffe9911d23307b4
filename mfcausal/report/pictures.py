"""The report's pictures, as images that a page can hold."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import matplotlib
from matplotlib.figure import Figure

from mfcausal.plots import plot_result
from mfcausal.plots.marks import shares_start
from mfcausal.plots.paths import treated_rows
from mfcausal.plots.style import legend_below, new_figure
from mfcausal.plots.units import ranking_size

if TYPE_CHECKING:
    from mfcausal.result import Result

WIDE = (7.2, 3.3)
PHONE_WIDTH = 3.9  # inches: drawn again this narrow, text stays legible where shrinking would not
CAPTIONS = {
    "trajectory": (
        "What happened, and what would have happened",
        "The solid line is what was observed in the treated units, on average. The dashed blue line is the "
        "counterfactual: the estimate of what they would have done without the treatment, learnt from their "
        "own past and from untreated units. The distance between the two is the effect.",
    ),
    "gap": (
        "The effect over time",
        "Observed less counterfactual, for the units under treatment in each period. Where a shaded range "
        "includes zero, that period alone shows no clear effect.",
    ),
    "event": (
        "The effect by time since the start",
        "Units started at different times; here each one's clock starts with its own treatment.",
    ),
    "cumulative": (
        "The effect added up",
        "The running sum of the periods' effects, for an average treated unit.",
    ),
    "units": (
        "The effect by unit",
        "Each dot is one unit's average effect, and its line the range that fits the data. "
        "Single units are less certain than their average.",
    ),
}


@dataclass(frozen=True)
class Picture:
    kind: str
    heading: str
    caption: str
    wide: str  # data URIs
    narrow: str


def pictures(result: Result) -> Iterator[Picture]:
    """The plots that say something about this design."""
    treated = treated_rows(result)
    lasting = treated.any(axis=0).sum() > 1
    wanted = {
        "gap": lasting,
        "cumulative": lasting,
        "event": not shares_start(treated),
        "units": len(treated) > 1,
    }
    for kind, (heading, caption) in CAPTIONS.items():
        if wanted.get(kind, True):
            figure = new_figure((WIDE[0], ranking_size(len(treated))[1]) if kind == "units" else WIDE)
            ax = figure.subplots()
            plot_result(result, kind, ax)
            ax.set_title("", loc="left")
            if any(name.startswith("Held out") for name in ax.get_legend_handles_labels()[1]):
                caption += " Grey is a rehearsal before the start, when there should be no gap to find."
            if kind == "trajectory" and wanted["event"]:
                caption += " It is diluted while only some units are treated, as the orange strip shows."
            wide = _data_uri(figure)
            figure.set_figwidth(PHONE_WIDTH)
            legend_below(ax)
            yield Picture(kind, heading, caption, wide, _data_uri(figure))


def _data_uri(figure: Figure) -> str:
    """Text stays text, so the browser's fonts draw labels in scripts that matplotlib's lack."""
    image = io.BytesIO()
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mfcausal"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
