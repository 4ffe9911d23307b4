"""Any function from a matrix with NaN to a filled matrix, as a method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.methods.base import Fill, Method


@dataclass(frozen=True)
class Function(Method):
    """The function gets its own copy of the units-by-periods array; only its hidden cells are read back."""

    function: Callable[[Floats], Any]

    def __post_init__(self) -> None:
        name = getattr(self.function, "__name__", type(self.function).__name__).strip("<>")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "label", name)

    def fill(self, visible: Floats, target: Mask, seed: int = 0) -> Fill:
        # Imputers drop or choke on a column with no value, so such periods are not shown.
        periods = ~np.isnan(visible).all(axis=0)
        shown = np.ascontiguousarray(visible[:, periods])
        predicted = np.full(visible.shape, np.nan)
        predicted[:, periods] = self._checked(self.function(shown), shown.shape, target[:, periods])
        return Fill(np.where(target, predicted, visible))

    def _checked(self, returned: Any, shape: tuple[int, ...], target: Mask) -> Floats:
        contract = f"It must return a matrix of numbers of shape {shape} with the NaN cells filled."
        try:
            filled = np.asarray(returned, dtype=float)
        except (TypeError, ValueError) as error:
            raise PanelError(f"The method {self.name!r} did not return numbers. {contract}") from error
        if filled.shape != shape:
            found = "nothing" if returned is None else f"shape {filled.shape}"
            raise PanelError(f"The method {self.name!r} returned {found}. {contract}")
        if unfilled := np.count_nonzero(~np.isfinite(filled[target])):
            raise PanelError(
                f"The method {self.name!r} left {unfilled} of {target.sum()} hidden cells NaN or infinite. "
                + contract
            )
        return filled
