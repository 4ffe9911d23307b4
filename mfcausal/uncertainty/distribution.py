"""The joint distribution of a fill's errors, and of any weighted average of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats


@dataclass(frozen=True, eq=False)
class Errors:
    """Errors as loadings on independent sources of unit scale, with Student-t tails.

    Each part is (cells, sources). The model's parts are "cell", "unit", "period" and "panel", by what
    shares a source.
    """

    parts: Mapping[str, sparse.csr_array | Floats]
    shared_tail: Floats  # (cells,): the part of 1 / degrees of freedom that no averaging removes
    own_tail: Floats  # (cells,): the part that fades as cells are averaged

    def spread(self, averages: sparse.csr_array) -> tuple[Floats, Floats]:
        """Student-t scale and degrees of freedom for each row of weights in `averages` (rows, cells)."""
        variance = sum(((averages @ part) ** 2).sum(axis=1) for part in self.parts.values())
        size = abs(averages)
        total = size.sum(axis=1)
        concentration = np.sqrt((averages**2).sum(axis=1)) / total
        tail = (size @ self.shared_tail + concentration * (size @ self.own_tail)) / total
        return np.sqrt(variance), 1 / tail
