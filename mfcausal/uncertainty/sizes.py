"""How noisy each unit is, so that a small unit's placebo can stand in for a large unit."""

import numpy as np

from mfcausal.arrays import Floats, Ints

ALIKE = 10  # units whose noise differs by less than this factor are taken as exchangeable
NOISIER = 1.25  # ... unless the treated are this much noisier than the controls


def noise_sizes(visible: Floats) -> Floats:
    """Each unit's typical change beyond the median unit's, shrunk where few changes were seen."""
    changes = np.diff(visible, axis=1)
    seen = ~np.isnan(changes)
    counts = seen.sum(axis=1)
    beyond = np.where(seen, changes - _column_medians(changes, seen.sum(axis=0)), 0)
    variance = (beyond**2).sum(axis=1) / np.maximum(counts, 1)
    known = variance > 0
    if known.sum() < 2:
        return np.ones(len(visible))
    logs = np.log(np.where(known, variance, variance[known].min())) / 2
    doubt = 1 / np.maximum(counts, 1e-9)
    measured = counts > 0
    centre = logs[measured].mean()
    between = max(logs[measured].var() - doubt[measured].mean(), 0)
    return np.exp((logs - centre) * between / (between + doubt))


def placebo_sizes(visible: Floats, treated: Ints, controls: Ints) -> Floats | None:
    """`noise_sizes`, or None where the controls' errors can stand for the treated units' as they are."""
    sizes = noise_sizes(visible)
    compared = sizes[np.concatenate([treated, controls])]
    noisier = np.mean(sizes[treated] ** 2) > NOISIER**2 * np.mean(sizes[controls] ** 2)
    return sizes if noisier or compared.max() > ALIKE * compared.min() else None


def _column_medians(values: Floats, counts: Ints) -> Floats:
    """Like `np.nanmedian`, which is slow on small panels and warns of empty columns."""
    middle = np.stack([np.maximum(counts - 1, 0) // 2, counts // 2])
    return np.take_along_axis(np.sort(values, axis=0), middle, axis=0).mean(axis=0)
