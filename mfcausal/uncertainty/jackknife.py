"""SDiD's jackknife: leave out each unit in turn, with the weights held fixed."""

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Mask
from mfcausal.methods.sdid import SDiD
from mfcausal.uncertainty.distribution import Errors, own_sources
from mfcausal.uncertainty.resampling import MOST_LOADINGS, Resampled


def jackknife(method: SDiD, visible: Floats, target: Mask, effects: Floats) -> Resampled | str:
    """Errors from the targets' `effects` (row-major), or the reason why the jackknife cannot be used.

    Each treated unit's own error is drawn from the deviations of all units in its cohort. That leaves the
    overall variance as the jackknife has it, and gives single units and cells an interval too.
    """
    units, cells = len(visible), len(effects)
    if units * cells > MOST_LOADINGS:
        return f"units times treated cells is over {MOST_LOADINGS:,}"
    treated = target[target.any(axis=1)]
    _, cohort, members = np.unique(treated, axis=0, return_inverse=True, return_counts=True)
    if members.min() < 2:
        return "it needs at least two treated units for each adoption date"
    moves = method.without_each_control(visible, target, sparse.eye_array(cells, format="csr"))
    if np.isnan(moves).any():
        return "one control has all the weight"
    unit = np.nonzero(treated)[0]
    deviations = np.zeros((cells, members.max()))
    for index, size in enumerate(members.tolist()):
        inside = cohort[unit] == index
        paths = effects[inside].reshape(size, -1)
        deviations[inside, :size] = (
            np.tile((paths - paths.mean(axis=0)).T, (size, 1)) * size**0.5 / (size - 1)
        )
    factor = np.sqrt((units - 1) / units)
    parts = {"unit": own_sources(factor * deviations, unit), "controls": factor * moves.T}
    df = max(min(len(treated) - len(members), int(moves.any(axis=1).sum()) - 1), 1)
    return Resampled(Errors.with_freedom(parts, df), "the jackknife")
