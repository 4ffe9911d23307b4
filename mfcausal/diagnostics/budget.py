"""How many refits a diagnostic may spend, so that it takes seconds on a panel of any size."""

import numpy as np

from mfcausal.fit import Fit

MOST_REFITS = 60
FEWEST_REFITS = 3
COSTLY_CELLS = 48_000  # cells that a network may pass over; a classical method is some 100 times cheaper


def refits(fit: Fit) -> int:
    if fit.method.slow:
        return 2 * FEWEST_REFITS
    cells = COSTLY_CELLS if fit.prediction.fill.errors is not None else 100 * COSTLY_CELLS
    return int(np.clip(cells // fit.panel.outcome.size, FEWEST_REFITS, MOST_REFITS))
