"""One method fitted to one panel: the arrays behind a `Result`."""

from dataclasses import dataclass, field, replace

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.errors import PanelError
from mfcausal.methods.base import Method
from mfcausal.panel.panel import Panel
from mfcausal.uncertainty import CellEffects, Prediction, predict
from mfcausal.uncertainty.design import backdate, first_targets, lead_cells


@dataclass(frozen=True, eq=False)
class Fit:
    panel: Panel  # its `treated` holds the cells that were scored
    method: Method
    seed: int
    intervals: bool
    offset: Floats  # what the covariates explain; methods see the outcome less this
    prediction: Prediction
    cells: CellEffects
    _backdated: dict[int, CellEffects | None] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, panel: Panel, method: Method, offset: Floats, seed: int, intervals: bool) -> Fit:
        visible, outcome = panel.visible - offset, panel.outcome - offset
        prediction = predict(method, visible, panel.treated, seed, intervals, outcome)
        cells = _effects(prediction, panel, offset)
        if not cells.weight.any():
            raise PanelError(
                "Every treated cell that can be predicted has weight 0. Give one a positive weight."
            )
        return cls(
            replace(panel, treated=prediction.scored), method, seed, intervals, offset, prediction, cells
        )

    @property
    def visible(self) -> Floats:
        return self.panel.visible - self.offset

    @property
    def adoption(self) -> Ints:
        """The period in which each treated unit's first scored spell began; -1 for the others."""
        first = np.minimum(first_targets(self.panel.treated), len(self.panel.periods) - 1)
        return self.panel.spell_start[np.arange(len(first)), first]

    def event_times(self, cells: CellEffects) -> Ints:
        """Periods since a treated cell's spell began, or before (negative) an untreated cell's unit began."""
        start = self.panel.spell_start[cells.unit, cells.period]
        return cells.period - np.where(start < 0, self.adoption[cells.unit], start)

    def backdated(self, leads: int) -> CellEffects | None:
        """Effects in the last `leads` periods before treatment, with those periods hidden from the method."""
        if leads not in self._backdated:
            self._backdated[leads] = self._predict_held_out(
                lead_cells(self.visible, self.panel.treated, leads)
            )
        return self._backdated[leads]

    def _predict_held_out(self, held_out: Mask) -> CellEffects | None:
        if not held_out.any():
            return None
        try:
            visible, target = backdate(self.visible, self.panel.treated, held_out)
            prediction = predict(self.method, visible, target, self.seed, self.intervals)
        except PanelError:  # too little history is left for this method
            return None
        cells = _effects(prediction, self.panel, self.offset).select(held_out[prediction.scored])
        return cells if cells.weight.any() else None


def _effects(prediction: Prediction, panel: Panel, offset: Floats) -> CellEffects:
    cells = prediction.effects(panel.outcome, panel.weights)
    if not offset.any():
        return cells
    counterfactual = cells.counterfactual + offset[prediction.scored]
    if prediction.fill.errors is not None and panel.outcome[panel.untreated].min() >= 0:
        counterfactual = np.maximum(counterfactual, 0)  # the model keeps to this too, but cannot see it here
    return replace(cells, counterfactual=counterfactual)
