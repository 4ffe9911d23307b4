"""A method's fill together with the errors to expect from it. Arrays in, arrays out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.methods.base import Fill, Method
from mfcausal.methods.sdid import SDiD
from mfcausal.text import count
from mfcausal.uncertainty.averages import CellEffects
from mfcausal.uncertainty.calibration import calibrated, evidence, variance_factors
from mfcausal.uncertainty.distribution import Errors
from mfcausal.uncertainty.floors import floored, spare_cells
from mfcausal.uncertainty.jackknife import jackknife
from mfcausal.uncertainty.rehearsal import Rehearsal, rehearsals
from mfcausal.uncertainty.resampling import Resampled, Resampler

NO_INTERVAL = (
    "There is no interval: placebos need at least two controls that the method can predict, or a "
    "pre-period at least three periods longer than the treatment. The default method needs less."
)
NO_NOISE = (
    "There is no interval: the untreated cells are too few to show how far units stray from each other. "
    "That takes two controls, or two periods before treatment."
)
ALARMING_FACTOR = 4  # of a variance


@dataclass(frozen=True, eq=False)
class Prediction:
    fill: Fill
    scored: Mask  # the targets that the method could fill
    errors: Errors | None = None  # over `scored`, in row-major order
    procedure: str = ""  # where the errors come from
    notes: tuple[str, ...] = ()
    backdated: CellEffects | None = None  # the misses just before treatment, if they came at no extra cost

    def effects(self, outcome: Floats, weights: Floats | None = None) -> CellEffects:
        unit, period = np.nonzero(self.scored)
        weight = np.ones(len(unit)) if weights is None else weights[self.scored]
        filled = self.fill.values[self.scored]
        return CellEffects(unit, period, outcome[self.scored], filled, weight, self.errors)


def predict(
    method: Method,
    visible: Floats,
    target: Mask,
    seed: int = 0,
    intervals: bool = True,
    outcome: Floats | None = None,
) -> Prediction:
    """Fill the `target` cells of `visible` and find their errors, exactly as `att` does.

    Only the jackknife, which measures how the treated units' effects differ, reads `outcome`.
    """
    tuned = method.tuned(visible, target, seed)
    # Alone, never in a batch with placebos, so that not even its last digit depends on `intervals`.
    bare = _bare(method, tuned.fill(visible, target, seed), target)
    if not intervals:
        return replace(bare, errors=None)
    if bare.errors is None:
        return _resampled(bare, tuned, visible, seed, outcome)
    if spare_cells(visible) < 1:
        return replace(bare, errors=None, notes=(NO_NOISE,))
    plan = rehearsals(visible, target, seed)
    fills = tuned.stand_in().fill_many((each.problem for each in plan), seed)
    return _calibrated(bare, visible, plan, fills)


def _bare(method: Method, fill: Fill, target: Mask) -> Prediction:
    scored = target & np.isfinite(fill.values)
    if not scored.any():
        raise PanelError(f"{method.label} could predict none of the treated cells. Try the default method.")
    return Prediction(fill, scored, fill.errors and fill.errors.select(scored[target]))


def _calibrated(
    bare: Prediction, visible: Floats, plan: list[Rehearsal], fills: Iterable[Fill]
) -> Prediction:
    assert bare.errors is not None
    passes = [
        Prediction(fill, each.target, fill.errors).effects(each.matrix)
        for each, fill in zip(plan, fills, strict=True)
    ]
    found = [evidence(cells) for cells in passes]
    factors = variance_factors(found)
    if len(plan) > 1 and plan[0].backdated:  # a calm past must not hide what the controls show of the present
        factors = np.maximum(factors, variance_factors(found[1:]))
    backdated = None
    if plan and plan[0].backdated and passes[0].errors:
        backdated = replace(
            passes[0], errors=floored(calibrated(passes[0].errors, factors), *plan[0].problem)
        )
    procedure = "the model's predicted errors"
    notes: tuple[str, ...] = ()
    if passes:
        procedure += f", checked on {count(len(passes), 'placebo block')} of this panel"
    if factors.max() > ALARMING_FACTOR:
        notes = (
            f"The model missed this panel's placebo blocks by {factors.max() ** 0.5:.1f} times what it "
            "expected. The intervals are widened to match, but the panel is unlike those it knows.",
        )
    errors = floored(calibrated(bare.errors, factors), visible, bare.scored)
    return Prediction(bare.fill, bare.scored, errors, procedure, notes, backdated)


def _resampled(
    bare: Prediction, method: Method, visible: Floats, seed: int, outcome: Floats | None
) -> Prediction:
    notes: tuple[str, ...] = ()
    if isinstance(method, SDiD) and method.inference == "jackknife" and outcome is not None:
        tried = jackknife(method, visible, bare.scored, bare.effects(outcome).effect)
        if isinstance(tried, Resampled):
            return replace(bare, errors=tried.errors, procedure=tried.procedure)
        notes = (f"The jackknife was not used, because {tried}.",)
    found = Resampler(method, visible, bare.scored, bare.fill, seed).run()
    if found is None:
        return replace(bare, notes=(*notes, NO_INTERVAL))
    return replace(bare, errors=found.errors, procedure=found.procedure, notes=notes + found.notes)
