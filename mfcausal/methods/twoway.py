"""Least-squares unit and period effects on any pattern of cells."""

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.errors import PanelError


class TwoWay:
    """Solves the normal equations once, on the panel's shorter side, and then fits any values cheaply."""

    def __init__(self, seen: Mask) -> None:
        self.seen = seen
        self._flipped = seen.shape[0] < seen.shape[1]
        self._cells = (seen.T if self._flipped else seen).astype(float)  # (long side, short side)
        self._counts = np.maximum(self._cells.sum(axis=1), 1)
        links = self._cells.T @ (self._cells / self._counts[:, None])
        self._groups = _linked_groups(links > 0)
        # Each linked group's effects are free up to a constant; the last term pins it.
        same_group = self._groups[:, None] == self._groups
        self._inverse = np.linalg.inv(np.diag(self._cells.sum(axis=0)) - links + same_group)

    def effects(self, zero_filled: Floats) -> Floats:
        """Unit plus period effect for every cell, from values that are zero wherever they are not seen."""
        values = zero_filled.T if self._flipped else zero_filled
        means = values.sum(axis=1) / self._counts
        short = self._inverse @ (values.sum(axis=0) - means @ self._cells)
        long = means - self._cells @ short / self._counts
        return short[:, None] + long if self._flipped else long[:, None] + short

    def fitted(self, values: Floats) -> Floats:
        """The same for any values, taken relative to one of them so that a large level costs no precision."""
        level = values.flat[self.seen.argmax()]
        return self.effects(np.where(self.seen, values - level, 0)) + level

    def residuals(self, values: Floats) -> Floats:
        """What the effects leave of the seen cells; zero elsewhere."""
        return np.where(self.seen, values - self.fitted(values), 0)

    def identified(self) -> Mask:
        """The cells whose unit and period are linked by a chain of seen cells."""
        long_groups = np.where(self._cells.any(axis=1), self._groups[self._cells.argmax(axis=1)], -1)
        linked = long_groups[:, None] == self._groups
        return linked.T if self._flipped else linked

    def fill(self, visible: Floats, target: Mask, predicted: Floats, label: str) -> Floats:
        """`visible` with those targets predicted that have both effects."""
        reached = target & self.identified()
        if target.any() and not reached.any():
            raise PanelError(
                f"{label} needs a control that is observed both with a treated unit before treatment and "
                "during it, directly or through other units; this panel has none. These methods do without: "
                "matrixformer, softimpute, knn, hyperimpute."
            )
        return np.where(reached, predicted, visible)


def _linked_groups(links: Mask) -> Ints:
    if links.all(axis=1).any():
        return np.zeros(len(links), dtype=np.intp)
    from scipy.sparse.csgraph import connected_components

    return connected_components(links, directed=False)[1]
