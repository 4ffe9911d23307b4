"""The plots of a result, by name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from mfcausal.errors import PanelError
from mfcausal.plots.paths import cumulative, event, gap, trajectory
from mfcausal.plots.style import new_figure
from mfcausal.plots.units import ranking, units_figure

if TYPE_CHECKING:
    from mfcausal.result import Result

KINDS = {"trajectory": trajectory, "gap": gap, "event": event, "cumulative": cumulative, "units": ranking}


def plot_result(result: Result, kind: str = "trajectory", ax: Axes | None = None) -> Any:
    """Draw on `ax`, or on a new figure. Returns the Axes, or the Figure for "units"."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise PanelError(f"There is no plot called {kind!r}. The kinds are {', '.join(KINDS)}.")
    if kind == "units" and ax is None:
        return units_figure(result)
    ax = ax or new_figure(managed=True).subplots()
    KINDS[kind](result, ax)
    return ax.figure if kind == "units" else ax
