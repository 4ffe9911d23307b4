import numpy as np
import pytest

import mfcausal


@pytest.fixture(scope="session")
def smoking():
    return mfcausal.datasets.california()


@pytest.fixture(scope="session")
def simulate():
    def simulate(seed, units=24, periods=20, noise=1.0):
        """Unit levels, a common path, and noise that is partly a random walk."""
        rng = np.random.default_rng(seed)
        own = rng.normal(size=(units, periods)) + 0.3 * rng.normal(size=(units, periods)).cumsum(axis=1)
        return 100 + 5 * rng.normal(size=(units, 1)) + rng.normal(size=periods).cumsum() + noise * own

    return simulate
