"""Where a unit suddenly leaves its path, by far more than it or the others usually move."""

from typing import NamedTuple

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.model.levels import RESOLUTION, Steps

FEWEST_UNITS, FEWEST_CHANGES = 5, 8  # to tell what is usual in a period, and in a unit
OFFSET = 0.1  # of a unit's usual value, so that zero has a logarithm
LEAST_SIZE = 0.45  # a fall of 40%, or a rise of 60%
LEAST_SURPRISE = 4


class Departure(NamedTuple):
    row: int
    start: int
    stop: int  # where the unit is most of the way back, or the number of periods
    size: float  # in logarithms


def quantile(values: Floats, known: Mask, share: float, axis: int) -> Floats:
    """Of the known values, or 0 if there is none. NumPy's own loops over the rows where some are NaN."""
    ranked, count = np.sort(np.where(known, values, np.inf), axis), known.sum(axis, keepdims=True)
    place = share * np.maximum(count - 1, 0)
    low, high = (np.take_along_axis(ranked, side(place).astype(int), axis) for side in (np.floor, np.ceil))
    return np.where(count > 0, (low + high) / 2, 0)


def surprises(change: Floats, known: Mask) -> Floats:
    """Each change, over what is large for its unit and, where all units scatter, for its period."""
    scale = quantile(np.abs(change), known, 0.85, 1)
    if (typical := np.median(scale)) < RESOLUTION:  # among rare events, every move would be a surprise
        return np.zeros_like(change)
    change = change / np.maximum(scale, typical / 2)
    change /= np.maximum(1.5 * quantile(np.abs(change), known, 0.65, 0), 1)
    return change * (known.sum(0) >= FEWEST_UNITS) * (known.sum(1, keepdims=True) >= FEWEST_CHANGES)


def departures(visible: Floats) -> tuple[list[Departure], Floats]:
    """And, if there are any, every cell's surprise. An outcome that crosses zero has no proportions."""
    if (visible < 0).any() and (visible > 0).any():
        return [], np.zeros_like(visible)
    seen, y = ~np.isnan(visible), np.abs(np.nan_to_num(visible))
    steps, usual = Steps(seen[None]), quantile(y, y > 0, 0.5, 1)
    logs = np.log(y / np.where(usual > 0, usual, np.inf) + OFFSET)
    paths = logs - quantile(steps.change(logs[None])[0], steps.weight[0] == 1, 0.5, 0).cumsum(1)
    change = steps.change(paths[None])[0]
    if not (large := np.abs(change) > LEAST_SIZE).any():
        return [], np.zeros_like(visible)
    surprise = surprises(change * np.sqrt(steps.weight[0]), steps.exists[0])
    found, returns = [], set()
    for row, start in np.argwhere(large & (np.abs(surprise) > LEAST_SURPRISE)).tolist():
        away = paths[row, start:] - np.median(paths[row, :start][seen[row, :start]][-3:])
        if abs(away[0]) > LEAST_SIZE and (row, start) not in returns:
            stop = start + int(np.append(seen[row, start:] & (away / away[0] < 1 / 3), True).argmax())
            found.append(Departure(row, start, stop, away[0]))
            returns.add((row, stop))
    return found, surprise
