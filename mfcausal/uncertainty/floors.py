"""Limits on how sure a model may be, set by how little it has seen."""

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Mask
from mfcausal.uncertainty.distribution import Errors, row_variances

SAMPLED_CELLS = 20_000


def spare_cells(visible: Floats) -> int:
    """Visible cells beyond those that unit and period levels fit exactly: all that can show the noise."""
    seen = ~np.isnan(visible)
    return int(seen.sum() - seen.any(axis=0).sum() - seen.any(axis=1).sum() + 1)


def floored(errors: Errors, visible: Floats, target: Mask) -> Errors:
    """No more degrees of freedom than spare cells, and no certainty that a count which stood still will.

    After n periods without a step, Jeffreys's prior gives the next period a chance of about 1 / 2n of one.
    """
    parts = dict(errors.parts)
    if step := _step(visible):
        periods = np.maximum((~np.isnan(visible)).sum(axis=1), 1)[np.nonzero(target)[0]]
        lacking = step**2 / (2 * periods) - row_variances(parts.values())
        if (lacking > 0).any():
            parts["step"] = sparse.diags_array(np.sqrt(np.maximum(lacking, 0)), format="csr")
    return Errors(parts, np.maximum(errors.shared_tail, 1 / max(spare_cells(visible), 1)), errors.own_tail)


def _step(visible: Floats) -> float:
    """The smallest difference between values, if the outcome takes few; else 0."""
    sample = visible[:: 1 + visible.size // SAMPLED_CELLS]
    sample = sample[~np.isnan(sample)]
    values = np.unique(sample)
    return float(np.diff(values).min()) if 2 <= len(values) <= len(sample) / 2 else 0.0
