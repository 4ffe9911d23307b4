"""Rare mishaps of single units: a closure, an outage, a bulk order. They foretell nothing of the others.

The regression is linear in its donors, so it would pass a share of each one on to the treated units.
"""

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.departures import Departure, departures
from mfcausal.model.levels import RESOLUTION
from mfcausal.uncertainty.design import hide

GROSS = 1.2  # the size of a fall by three quarters, or a rise to 3.5 times
BRIEF = 2  # cells
LONGEST_PAUSE = 0.2  # of the periods
MOST_EXPECTED = 0.5  # among the cells to fill; more belong in their mean and their interval
BUSIEST_DATES = 2  # so few say nothing of a rate
CLOSER_KIN = 0.15  # in correlation


def misleads(event: Departure, seen: Mask, target: Mask) -> bool:
    """A control's departure during the treatment, or a treated unit's pause, unless it may be for good."""
    if not target[event.row].any():
        return bool(target[:, event.start].any())
    cells, periods = seen[event.row, event.start : event.stop].sum(), seen.shape[1]
    longest = LONGEST_PAUSE * periods if event.stop < periods else 0
    return bool(event.size < -GROSS and cells <= max(longest, BRIEF))


def is_rare(event: Departure, rows: Ints, starts: Ints, seen: Mask, target: Mask) -> bool:
    """From where its like began: nowhere else in its unit, and seldom in the panel or during treatment."""
    if ((rows == event.row) & ((starts < event.start) | (starts >= event.stop))).any():
        return False
    dates = np.bincount(starts, minlength=seen.shape[1])
    return all(
        np.sort(dates[span])[:-BUSIEST_DATES].sum() * target.sum() <= MOST_EXPECTED * seen[:, span].sum()
        for span in (target.any(0), slice(None))
    )


def is_own(event: Departure, surprise: Floats, seen: Mask) -> bool:
    """Whether the unit's closest kin were spared. Unless it is gross, a hidden one may not have been."""
    gross = abs(event.size) > GROSS
    shares = surprise[:, event.start] / surprise[event.row, event.start] > 1 / 2
    if shares.sum() > 1 and not gross:
        return False
    past = surprise[:, : event.start].clip(-1, 1)
    past /= np.linalg.norm(past, axis=1, keepdims=True) + RESOLUTION
    kinship, calm = past @ past[event.row], seen[:, event.start] & ~shares
    kinship[event.row] = 0
    reached, spared = (kinship.max(where=units, initial=0) for units in (shares if gross else ~calm, calm))
    return bool(reached < spared + CLOSER_KIN)


def mishaps(visible: Floats, target: Mask) -> Mask:
    seen, cells = ~np.isnan(visible), np.zeros_like(target)
    events, surprise = departures(visible)
    if not events:
        return cells
    rows, starts, _, sizes = map(np.array, zip(*events, strict=True))
    for event in (each for each in events if misleads(each, seen, target)):
        alike = sizes / event.size > 1 / 2
        if is_rare(event, rows[alike], starts[alike], seen, target) and is_own(event, surprise, seen):
            cells[event.row, event.start : event.stop] = True
    return cells & seen & (seen & ~cells).any(0)  # a period needs a cell to predict it from


def without_mishaps(visible: Floats, target: Mask) -> Floats:
    return hide(visible, mishaps(visible, target))
