"""The interface of every method: a matrix with NaN goes in, a fill comes out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from mfcausal.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from mfcausal.uncertainty.distribution import Errors


@dataclass(frozen=True, eq=False)
class Fill:
    values: Floats  # (units, periods): visible cells unchanged, targets filled; NaN where the method cannot
    errors: Errors | None = None  # the method's own distribution, over the targets in row-major order
    donor_weights: Floats | None = None  # (units,): each control's share in the estimate, if it has one
    unused_units: Ints | None = None  # rows that the method had to leave out
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Method(ABC):
    """A frozen dataclass whose fields are its settings, so that `repr` says how to repeat it."""

    name: ClassVar[str]  # as in `method="sdid"`
    label: ClassVar[str]  # as in tables
    slow: ClassVar[bool] = False

    @abstractmethod
    def fill(self, visible: Floats, target: Mask, seed: int = 0) -> Fill:
        """Predict the `target` cells of `visible` (units, periods). Other NaN cells are merely missing."""

    def fill_many(self, problems: Iterable[tuple[Floats, Mask]], seed: int = 0) -> Iterator[Fill]:
        """Fill each (visible, target) in turn. A method overrides this to batch or to share work."""
        return (self.fill(visible, target, seed) for visible, target in problems)

    def tuned(self, visible: Floats, target: Mask, seed: int = 0) -> Method:
        """This method with the settings that it would choose on this problem pinned, for its placebos."""
        return self

    def stand_in(self) -> Method:
        """A cheaper method that predicts the same distribution of errors, for checking that distribution."""
        return self
