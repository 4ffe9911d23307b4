"""Cuts a large matrix into windows of bounded size, so that cost grows in step with units and periods.

A window holds some of the targets, and enough other rows and columns to predict them from.
"""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.days import with_last_year
from mfcausal.model.row_sets import row_sets
from mfcausal.model.view import mean

PERIODS_AFTER_TILE = 16
MOST_COLUMNS = 64
COLUMNS_PER_TILE = 16


class Reach(NamedTuple):
    """The most periods in a window, and the targets' share of them if the panel is longer."""

    periods: int
    tile: int


# Cost is cubic in periods, and only a long treatment gains much from a longer past.
USUAL_REACH, LONG_REACH = Reach(256, 96), Reach(400, 176)


class Window(NamedTuple):
    rows: Ints
    columns: Ints
    owned: Mask  # (rows, columns): the targets that this window predicts
    group: int  # windows of one group have the same controls


def windows(visible: Floats, target: Mask, ordered: bool) -> Iterator[Window]:
    """Every target is owned once."""
    if not target.any():
        return
    tiles = period_tiles(visible, target) if ordered else column_tiles(visible, target)
    for columns, owned in tiles:
        for group, rows in enumerate(row_sets(visible[:, columns], owned, ordered)):
            yield Window(rows, columns, owned[rows], group)


def period_tiles(visible: Floats, target: Mask) -> Iterator[tuple[Ints, Mask]]:
    """Overlapping spans of time. Targets far from anything seen get every third period, and so on."""
    periods = target.shape[1]
    clock = np.arange(periods)
    reach = LONG_REACH if target.any(0).sum() > USUAL_REACH.tile else USUAL_REACH
    if periods <= reach.periods:
        yield clock, target
        return
    seen, left, stride = ~np.isnan(visible), target.copy(), 1
    while left.any():
        for offset in range(stride):
            grid = clock[offset::stride]
            for span, core in spans(grid, left[:, grid].sum(0) > 0, reach):
                columns = with_last_year(visible, span, span[core]) if stride == 1 else span
                enough = seen[:, columns].sum(1, keepdims=True) >= np.minimum(
                    seen.sum(1, keepdims=True) / (2 * stride), 48
                )
                owned = (
                    left[:, columns]
                    & core
                    & (enough | (len(grid) <= reach.periods))
                    & seen[:, columns].any(1, keepdims=True)
                )
                if owned.any():
                    left[:, columns] &= ~owned
                    yield columns, owned
        if periods <= reach.periods * stride:
            break
        stride = min(3 * stride, ceil(periods / reach.periods))
    # Rows with so few seen cells that every grid missed them bring those cells along.
    for row in np.flatnonzero(left.any(1)):
        anchors = np.flatnonzero(seen[row])[-reach.tile :]
        wanted = np.flatnonzero(left[row])
        for part in np.array_split(wanted, ceil(len(wanted) / reach.tile)):
            columns = np.union1d(anchors, part)
            yield columns, (np.arange(len(left)) == row)[:, None] & np.isin(columns, part)


def spans(grid: Ints, wanted: Mask, reach: Reach) -> Iterator[tuple[Ints, Mask]]:
    """Spans of the grid that hold each wanted period once in their core, mostly with its past."""
    if len(grid) <= reach.periods:
        yield grid, wanted
        return
    wanted = wanted.copy()
    while wanted.any():
        first = int(wanted.argmax())
        stop = min(max(first + reach.tile + PERIODS_AFTER_TILE, reach.periods), len(grid))
        end = stop if stop == len(grid) else stop - PERIODS_AFTER_TILE
        span = np.arange(stop - reach.periods, stop)
        yield grid[span], wanted[span] & (span < end)
        wanted[:end] = False


def column_tiles(visible: Floats, target: Mask) -> Iterator[tuple[Ints, Mask]]:
    """A few of a wide table's columns at a time, with the others that are most correlated with them."""
    if target.shape[1] <= MOST_COLUMNS:
        yield np.arange(target.shape[1]), target
        return
    sample = visible[:: ceil(len(visible) / 2000)]
    seen = ~np.isnan(sample)
    z = (np.nan_to_num(sample) - mean(np.nan_to_num(sample), seen, 0)) * seen
    z /= np.linalg.norm(z, axis=0) + 1e-300
    left = target.sum(0) > 0
    while left.any():
        first = int(left.argmax())
        closeness = np.abs(z[:, first] @ z)
        closeness[first] = 2
        core = np.flatnonzero(left)[np.argsort(-closeness[left], kind="stable")[:COLUMNS_PER_TILE]]
        closeness = ((z[:, core].T @ z) ** 2).sum(0)
        closeness[core] = np.inf
        columns = np.sort(np.argsort(-closeness, kind="stable")[:MOST_COLUMNS])
        left[core] = False
        yield columns, target[:, columns] & np.isin(columns, core)
