"""Many fills by one method, some of which it may be unable to make."""

from collections.abc import Iterable, Iterator
from itertools import tee

import numpy as np

from mfcausal.arrays import Floats, Ints
from mfcausal.errors import PanelError
from mfcausal.methods.base import Method
from mfcausal.uncertainty.design import Problem, hide


def misses(method: Method, blocks: Iterable[tuple[Floats, tuple[Ints, Ints]]], seed: int) -> Floats:
    """For each (matrix, cells), the truth less the fill at those cells once they are hidden."""
    blocks, ahead = tee(blocks)
    fills = fill_or_nan(method, (_problem(matrix, cells) for matrix, cells in ahead), seed)
    return np.array(
        [matrix[cells] - fill[cells] for (matrix, cells), fill in zip(blocks, fills, strict=True)]
    )


def fill_or_nan(method: Method, problems: Iterable[Problem], seed: int) -> Iterator[Floats]:
    """Each problem's filled matrix; all NaN for a problem on which the method is not defined."""
    pending: list[Problem] = []
    source = iter(problems)

    def recorded() -> Iterator[Problem]:
        for problem in source:
            pending.append(problem)
            yield problem

    while True:
        try:
            for fill in method.fill_many(recorded(), seed):
                pending.pop(0)
                yield fill.values
            return
        except PanelError:
            while pending:  # a batch fails as a whole, so find the culprits one by one
                visible, target = pending.pop(0)
                try:
                    yield method.fill(visible, target, seed).values
                except PanelError:
                    yield np.full(visible.shape, np.nan)


def _problem(matrix: Floats, cells: tuple[Ints, Ints]) -> Problem:
    target = np.zeros(matrix.shape, bool)
    target[cells] = True
    return hide(matrix, target), target
