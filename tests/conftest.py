import os
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data (`cases/`, `data/`, `panels/`), which is not part of the project."""
    folder = os.environ.get("MFCAUSAL_SHARED")
    if not folder:
        pytest.skip("set MFCAUSAL_SHARED to the folder of reference data")
    return Path(folder)
