import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def wide():
    """Eight cities by the years 2000 to 2011."""
    rng = np.random.default_rng(0)
    values = 1000 + 300 * rng.random((8, 1)) + 40 * rng.random(12) + rng.normal(0, 5, (8, 12))
    cities = ["Oslo", "Lima", "New York", "Pune", "Rome", "Baku", "Kyiv", "Doha"]
    return pd.DataFrame(
        values.round(2), pd.Index(cities, name="city"), pd.RangeIndex(2000, 2012, name="year")
    )


@pytest.fixture
def long(wide):
    """The same, with Lima treated from 2008."""
    frame = wide.stack().rename("sales").reset_index()
    return frame.assign(promo=((frame.city == "Lima") & (frame.year >= 2008)).astype(int))


@pytest.fixture
def keys():
    return {"unit": "city", "time": "year", "outcome": "sales"}


@pytest.fixture
def same():
    """Assert that two panels are the same to every method, whatever their labels."""

    def check(one, other):
        for field in ("outcome", "treated", "untreated", "spell_start"):
            np.testing.assert_array_equal(getattr(one, field), getattr(other, field), err_msg=field)

    return check


@pytest.fixture
def clean(wide):
    from mfcausal.panel import read_panel

    return read_panel(wide, "Lima", 2008)
