"""From matrices of any size to their fills: windows, the ensemble, and the stitching."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.model.coarse import coarsen
from mfcausal.model.ensemble import predict
from mfcausal.model.mishaps import without_mishaps
from mfcausal.model.network import Expert
from mfcausal.model.openings import since_opening
from mfcausal.model.refunds import netted
from mfcausal.model.stitch import stitch
from mfcausal.model.windows import windows
from mfcausal.uncertainty.distribution import Errors


def sign_bounds(visible: Floats, ordered: bool) -> tuple[Floats, Floats]:
    """An outcome, or a table's column, that is never seen to cross zero is not predicted to."""
    axis = None if ordered else 0
    negative, positive = (visible < 0).any(axis), (visible > 0).any(axis)
    return np.where(negative, -np.inf, 0.0), np.where(positive, np.inf, 0.0)


def fill_matrices(
    experts: Sequence[Expert], problems: Iterable[tuple[Floats, Mask]], ordered: bool
) -> Iterator[tuple[Floats, Errors | None]]:
    """Each (visible, target) filled, with its errors. Windows of successive problems share batches."""
    planned, ahead = tee(
        (visible, shown, target, list(windows(shown, target, ordered)))
        for visible, target in problems
        for shown in [since_opening(netted(visible, target), target) if ordered else visible]
    )
    pieces = (
        (without_mishaps(shown[grid], target[grid]) if ordered else shown[grid], target[grid], window.owned)
        for _, shown, target, cuts in ahead
        for window in cuts
        for grid in [np.ix_(window.rows, window.columns)]
    )
    predictions = predict(experts, pieces, ordered)
    for visible, _, target, cuts in planned:
        values, errors = visible.copy(), None
        if cuts:
            fill, errors = stitch(target, cuts, list(islice(predictions, len(cuts))))
            low, high = (
                np.broadcast_to(bound, target.shape)[target] for bound in sign_bounds(visible, ordered)
            )
            values[target] = np.clip(fill, low, high)
            if ordered and (coarse := coarsen(values, target)):
                second, second_errors = next(fill_matrices(experts, [coarse.problem], ordered))
                assert second_errors is not None
                shift = coarse.shift(target, errors, second, second_errors)
                values[target] = np.clip(values[target] + shift, low, high)
        yield values, errors
