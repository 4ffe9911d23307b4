"""Joins the windows' predictions into one fill and one distribution of errors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Mask
from mfcausal.model.ensemble import Cells
from mfcausal.model.network import SOURCES
from mfcausal.model.windows import Window
from mfcausal.uncertainty.distribution import Errors, own_sources

# Windows with different controls err partly alike, through selection, and partly each in its own way.
PANEL_SHARE_ACROSS_WINDOWS = 0.3


def stitch(target: Mask, windows: Sequence[Window], predictions: Sequence[Cells]) -> tuple[Floats, Errors]:
    """The targets' fills in row-major order, and their errors."""
    periods = target.shape[1]
    places = [np.nonzero(window.owned) for window in windows]
    row = np.concatenate([window.rows[i] for window, (i, _) in zip(windows, places, strict=True)])
    column = np.concatenate([window.columns[j] for window, (_, j) in zip(windows, places, strict=True)])
    group = np.repeat([window.group for window in windows], [len(i) for i, _ in places])
    order = np.argsort(row * periods + column)
    row, column, group = row[order], column[order], group[order]
    fill, loadings, tails = (np.concatenate(field)[order] for field in zip(*predictions, strict=True))

    own, by_unit, by_period, by_panel = np.split(loadings, np.cumsum(list(SOURCES.values()))[:-1], axis=1)
    panel = own_sources(by_panel, group)
    if group.any():
        common = own_sources(by_panel, 0 * group) * PANEL_SHARE_ACROSS_WINDOWS**0.5
        panel = sparse.hstack([panel * (1 - PANEL_SHARE_ACROSS_WINDOWS) ** 0.5, common], "csr")
    parts = {
        "cell": own_sources(own, np.arange(len(own))),
        "unit": own_sources(by_unit, row),
        "period": own_sources(by_period, group * periods + column),
        "panel": panel,
    }
    return fill, Errors(parts, *tails.T)
