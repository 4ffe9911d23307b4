"""An order of rows that the untreated data fix."""

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask


def data_order(visible: Floats, target: Mask) -> Ints:
    """Sort rows like words in a dictionary: by their visible values, then by their targets.

    It only compares values and never adds them, so rescaling or shifting the outcome cannot break a tie
    another way. Rows that still tie are the same to every method.
    """
    values = np.where(np.isnan(visible), np.inf, visible + 0.0)  # adding 0.0 turns -0.0 into 0.0
    bits = np.ascontiguousarray(values, dtype=np.float64).view(np.int64)
    bits ^= (bits >> 63) | np.int64(-(2**63))  # now big-endian bytes compare as the numbers do
    words = np.hstack([bits.astype(">i8").view(np.uint8), np.packbits(target, axis=1)])
    return np.argsort(np.ascontiguousarray(words).view(f"V{words.shape[1]}").ravel(), kind="stable")
