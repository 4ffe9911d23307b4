"""Cutting any design into complete blocks: treated units and their controls, before and after."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from mfcausal.arrays import Ints, Mask

Controls = Literal["never", "not_yet", "block"]


class Block(NamedTuple):
    treated: Ints  # rows, all seen in every period of `before`
    controls: Ints  # rows, all seen in every period of `before` and `after`
    before: Ints  # the periods to fit on
    after: Ints  # the periods to predict


def split_into_blocks(seen: Mask, target: Mask, controls: Controls) -> Iterator[Block]:
    """A cohort is the treated units that are seen in the same periods. One with no control gets no block."""
    is_treated = np.any(target, axis=1)
    treated, never = is_treated.nonzero()[0], (~is_treated).nonzero()[0]
    never_seen = seen[never]
    usable = np.any(never_seen if len(never) and controls != "not_yet" else seen, axis=0)
    if controls == "block":
        usable[target.any(axis=0).argmax() :] = False
    history = seen[treated] & usable
    for members in _same_rows(history):
        cohort, before = treated[members], history[members[0]]
        if not before.any():
            continue
        after = np.any(target[cohort], axis=0)
        complete = never[never_seen[:, before | after].all(axis=1)]
        if controls != "not_yet" and len(complete):
            yield Block(cohort, complete, before.nonzero()[0], after.nonzero()[0])
        else:
            yield from _with_not_yet_treated(seen, cohort, before, after, controls == "not_yet")


def _with_not_yet_treated(
    seen: Mask, cohort: Ints, before: Mask, after: Mask, one_by_one: bool
) -> Iterator[Block]:
    """Each period takes the units that are untreated in it; unless `one_by_one`, like periods go together."""
    periods = after.nonzero()[0]
    if before[: periods[0]].any():  # few would be untreated after a spell has ended as well as before it
        before = before.copy()
        before[periods[0] :] = False
    eligible = np.all(seen[:, before], axis=1)
    eligible[cohort] = False
    available = seen[:, periods].T & eligible
    for members in [[index] for index in range(len(periods))] if one_by_one else _same_rows(available):
        controls = available[members[0]].nonzero()[0]
        if len(controls):
            yield Block(cohort, controls, before.nonzero()[0], periods[members])


def _same_rows(patterns: Mask) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for index, pattern in enumerate(patterns):
        groups.setdefault(pattern.tobytes(), []).append(index)
    return list(groups.values())
