"""A method's fill together with the errors to expect from it. Arrays in, arrays out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.methods.base import Fill, Method
from mfcausal.uncertainty.averages import CellEffects
from mfcausal.uncertainty.design import Problem
from mfcausal.uncertainty.distribution import Errors
from mfcausal.uncertainty.resampling import Resampler

NO_INTERVAL = (
    "There is no interval: placebos need at least two controls that the method can predict, or a "
    "pre-period at least three periods longer than the treatment. The default method needs neither."
)


@dataclass(frozen=True, eq=False)
class Prediction:
    fill: Fill
    scored: Mask  # the targets that the method could fill
    errors: Errors | None = None  # over `scored`, in row-major order
    procedure: str = ""  # where the errors come from
    notes: tuple[str, ...] = ()
    false_start: float | None = None  # a clear effect that a backdated placebo found before treatment

    def effects(self, outcome: Floats, weights: Floats | None = None) -> CellEffects:
        unit, period = np.nonzero(self.scored)
        weight = np.ones(len(unit)) if weights is None else weights[self.scored]
        filled = self.fill.values[self.scored]
        return CellEffects(unit, period, outcome[self.scored], filled, weight, self.errors)


def predict(
    method: Method, visible: Floats, target: Mask, seed: int = 0, intervals: bool = True
) -> Prediction:
    """Fill the `target` cells of `visible` and find their errors, exactly as `att` does."""
    return _assess(method, visible, target, method.fill(visible, target, seed), seed, intervals)


def predict_many(method: Method, problems: Iterable[Problem], seed: int = 0) -> Iterator[Prediction]:
    """`predict` for each (visible, target) in turn."""
    return (predict(method, visible, target, seed) for visible, target in problems)


def _assess(
    method: Method, visible: Floats, target: Mask, fill: Fill, seed: int, intervals: bool
) -> Prediction:
    scored = target & np.isfinite(fill.values)
    if not scored.any():
        reasons = " ".join(fill.notes)
        raise PanelError(
            f"{method.label} could predict none of the treated cells. {reasons} Try the default method."
        )
    if not intervals:
        return Prediction(fill, scored)
    if fill.errors is not None:
        return Prediction(
            fill, scored, fill.errors.select(scored[target]), "the model's predictive distribution"
        )
    found = Resampler(method, visible, scored, fill, seed).run()
    if found is None:
        return Prediction(fill, scored, notes=(NO_INTERVAL,))
    return Prediction(fill, scored, found.errors, found.procedure, found.notes)
