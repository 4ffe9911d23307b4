"""Which controls the estimate rests on."""

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints
from mfcausal.diagnostics.budget import refits
from mfcausal.fit import Fit
from mfcausal.uncertainty.refits import fill_or_nan


def donor_table(fit: Fit) -> pd.DataFrame:
    """The method's weights, if it has any, and the estimate without each of the likeliest donors."""
    visible, target, cells = fit.visible, fit.panel.treated, fit.cells
    controls = np.flatnonzero(~target.any(axis=1))
    weights = fit.prediction.fill.donor_weights
    promise = _likeness(visible, np.unique(cells.unit), controls) if weights is None else weights[controls]
    controls = controls[np.argsort(-promise, kind="stable")]
    tried = controls[: refits(fit) if len(controls) > 1 else 0]
    problems = ((np.delete(visible, row, axis=0), np.delete(target, row, axis=0)) for row in tried)
    shift = np.full(len(controls), np.nan)
    for index, fill in enumerate(fill_or_nan(fit.method, problems, fit.seed)):
        moved = fit.prediction.fill.values[target] - fill[np.delete(target, tried[index], axis=0)]
        shift[index] = np.average(moved, weights=cells.weight)
    table = pd.DataFrame({"att_without": cells.overall().estimate + shift, "shift": shift})
    table.index = fit.panel.units[controls].to_flat_index().rename("unit")
    if weights is None:
        return table.dropna().sort_values("shift", key=abs, ascending=False, kind="stable")
    table.insert(0, "weight", weights[controls])
    return table


def _likeness(visible: Floats, treated: Ints, controls: Ints) -> Floats:
    """How closely each control's changes follow the treated units', beyond the changes common to all."""
    changes = pd.DataFrame(np.diff(visible, axis=1))
    changes = (changes - changes.mean()).fillna(0).to_numpy()
    lengths = np.linalg.norm(changes[controls], axis=1)
    return np.abs(changes[controls] @ changes[treated].mean(axis=0)) / np.where(lengths > 0, lengths, 1)
