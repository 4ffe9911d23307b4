"""The joint distribution of a fill's errors, and of any weighted average of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Errors:
    """Errors as loadings on independent sources of unit scale, with Student-t tails.

    Each part is (cells, sources). The model's parts are "cell", "unit", "period" and "panel", by what
    shares a source.
    """

    parts: Mapping[str, sparse.csr_array | Floats]
    shared_tail: Floats  # (cells,): the part of 1 / degrees of freedom that no averaging removes
    own_tail: Floats  # (cells,): the part that fades as cells are averaged

    @classmethod
    def with_freedom(cls, parts: Mapping[str, sparse.csr_array | Floats], df: float) -> Errors:
        """Errors whose every average has `df` degrees of freedom."""
        cells = next(iter(parts.values())).shape[0]
        return cls(parts, np.full(cells, 1 / df), np.zeros(cells))

    def spread(self, averages: sparse.csr_array) -> tuple[Floats, Floats]:
        """Student-t scale and degrees of freedom for each row of weights in `averages` (rows, cells)."""
        variance = row_variances(averages @ part for part in self.parts.values())
        return np.sqrt(variance), self.freedom(averages)

    def freedom(self, averages: sparse.csr_array) -> Floats:
        return self._freedom(self._tail_sums(averages))

    def running_spread(self, averages: sparse.csr_array) -> tuple[Floats, Floats]:
        """`spread` of the running sums of rows that share no cell, without forming their dense weights."""
        variance = np.sum([_running_squares(averages @ part) for part in self.parts.values()], axis=0)
        return np.sqrt(variance), self._freedom(self._tail_sums(averages).cumsum(axis=1))

    def covariance(self, left: sparse.csr_array, right: sparse.csr_array) -> Floats:
        """Between each row of weights in `left` and each in `right`, in units of scale squared."""
        products = ((left @ part) @ (right @ part).T for part in self.parts.values())
        return np.sum([p if isinstance(p, np.ndarray) else p.toarray() for p in products], axis=0)

    def select(self, cells: Mask) -> Errors:
        if cells.all():
            return self
        rows = np.flatnonzero(cells)
        parts = {name: part[rows] for name, part in self.parts.items()}
        return Errors(parts, self.shared_tail[rows], self.own_tail[rows])

    def _tail_sums(self, averages: sparse.csr_array) -> Floats:
        size = abs(averages)
        total = size @ np.ones(size.shape[1])
        return np.array([total, row_squares(size), size @ self.shared_tail, size @ self.own_tail])

    @staticmethod
    def _freedom(tail_sums: Floats) -> Floats:
        total, squares, shared, own = tail_sums
        concentration = np.sqrt(squares) / total
        return total / (shared + concentration * own)


def row_squares(loadings: sparse.csr_array | Floats) -> Floats:
    """Each row's sum of squares."""
    if isinstance(loadings, np.ndarray):
        return np.einsum("ij,ij->i", loadings, loadings, dtype=np.float64)
    loadings = loadings.tocsr()
    rows = np.repeat(np.arange(loadings.shape[0]), np.diff(loadings.indptr))
    return np.bincount(rows, np.square(loadings.data, dtype=np.float64), loadings.shape[0]).astype(float)


def row_variances(parts: Iterable[sparse.csr_array | Floats]) -> Floats:
    """Each row's squared scale, from independent parts."""
    return np.sum([row_squares(part) for part in parts], axis=0)


def _running_squares(loadings: sparse.csr_array | Floats) -> Floats:
    """`row_squares` of the running sum of the rows."""
    if isinstance(loadings, np.ndarray):
        return row_squares(loadings.cumsum(axis=0))
    sources = loadings.tocsc()
    sources.sort_indices()
    total = np.concatenate([[0], sources.data.cumsum(dtype=np.float64)])
    before = total[:-1] - np.repeat(total[sources.indptr[:-1]], np.diff(sources.indptr))
    growth = sources.data * (2 * before + sources.data)
    return np.maximum(np.bincount(sources.indices, growth, sources.shape[0]).cumsum(), 0)


def own_sources(loadings: Floats, group: Ints) -> sparse.csr_array:
    """Spread (cells, sources) out so that no two groups of cells, such as units, share a source."""
    width = loadings.shape[1]
    columns = (group[:, None] * width + np.arange(width)).ravel()
    return sparse.csr_array((loadings.ravel(), columns, np.arange(len(group) + 1) * width))
