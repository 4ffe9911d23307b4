"""Joins the windows' predictions into one fill and one distribution of errors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.ensemble import Cells
from mfcausal.model.network import SOURCES
from mfcausal.model.windows import Window
from mfcausal.uncertainty.distribution import Errors

# Windows with different controls err partly alike, through selection, and partly each in its own way.
PANEL_SHARE_ACROSS_WINDOWS = 0.3


def stitch(target: Mask, windows: Sequence[Window], predictions: Sequence[Cells]) -> tuple[Floats, Errors]:
    """The targets' fills in row-major order, averaged where several windows own a cell, and their errors."""
    periods = target.shape[1]
    places = [np.nonzero(window.owned) for window in windows]
    row = np.concatenate([window.rows[i] for window, (i, _) in zip(windows, places, strict=True)])
    column = np.concatenate([window.columns[j] for window, (_, j) in zip(windows, places, strict=True)])
    group = np.repeat([window.group for window in windows], [len(i) for i, _ in places])
    cell = np.searchsorted(np.flatnonzero(target), row * periods + column)
    share = 1 / np.bincount(cell)[cell]
    fill, loadings, tails = (np.concatenate(field) for field in zip(*predictions, strict=True))

    def part(values: Floats, source: Ints) -> sparse.csr_array:
        width = values.shape[1]
        sources = source[:, None] * width + np.arange(width)
        return sparse.csr_array(((values * share[:, None]).ravel(), (cell.repeat(width), sources.ravel())))

    own, by_unit, by_period, by_panel = np.split(loadings, np.cumsum(list(SOURCES.values()))[:-1], axis=1)
    panel = part(by_panel, group)
    if group.any():
        common = part(by_panel, 0 * group) * PANEL_SHARE_ACROSS_WINDOWS**0.5
        panel = sparse.hstack([panel * (1 - PANEL_SHARE_ACROSS_WINDOWS) ** 0.5, common], "csr")
    parts = {
        "cell": part(own, cell),
        "unit": part(by_unit, row),
        "period": part(by_period, group * periods + column),
        "panel": panel,
    }
    return np.bincount(cell, fill * share), Errors(
        parts, *(np.bincount(cell, tail * share) for tail in tails.T)
    )
