"""The data that is timed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcausal import datasets
from mfcausal.arrays import Floats, Mask

Size = tuple[int, int]  # units, periods
PROP99: Size = (39, 31)
WARM_UP: Size = (12, 10)


class Block(NamedTuple):
    outcome: Floats
    treated: list[int]
    start: int

    @property
    def hidden(self) -> Mask:
        units, periods = self.outcome.shape
        return np.outer(np.isin(np.arange(units), self.treated), np.arange(periods) >= self.start)

    def long(self) -> pd.DataFrame:
        unit, time = np.indices(self.outcome.shape).reshape(2, -1)
        flags = {"ever": np.isin(unit, self.treated).astype(int), "on": self.hidden.ravel().astype(int)}
        return pd.DataFrame({"unit": unit, "time": time, "y": self.outcome.ravel(), **flags})


def factor_outcomes(size: Size, rng: np.random.Generator) -> Floats:
    """Unit and period effects, three random-walk factors, and noise with standard deviation 1."""
    units, periods = size
    paths = 0.3 * rng.normal(size=(4, periods)).cumsum(axis=1)
    signal = 100 + 5 * rng.normal(size=(units, 1)) + paths[0] + rng.normal(size=(units, 3)) @ paths[1:]
    return signal + rng.normal(size=size)


def block(size: Size) -> Block:
    """Prop 99 itself, or a simulated panel with 5% of the units treated for the last 20 periods."""
    if size == PROP99:
        wide = datasets.california()
        return Block(wide.to_numpy(), [wide.index.get_loc("California")], wide.columns.get_loc(1989))
    units, periods = size
    treated = list(range(max(units // 20, 1)))
    return Block(factor_outcomes(size, np.random.default_rng(0)), treated, max(periods - 20, periods // 2))


def size_text(size: Size) -> str:
    return "Prop 99" if size == PROP99 else f"{size[0]:,} x {size[1]:,}"
