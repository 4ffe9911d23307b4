"""An argument that can be read only once gives what a list gives."""

import numpy as np
import pandas as pd
import pytest

import mfcausal

READING = {"unit": "unit", "time": "time", "outcome": "sales", "method": "did"}


def estimate(data, listed):
    result = mfcausal.att(
        data, listed("c"), listed(range(25, 30)), covariates=listed(["price"]), exclude=listed("a"), **READING
    )
    return result.att, result.panel.settings


def power(data, listed):
    return mfcausal.power(data, listed("cd"), 3, covariates=listed(["price"]), windows=2, **READING).mde


def select(data, listed):
    sets = mfcausal.select(data, 2, 3, required=listed("c"), barred=listed("abde"), windows=2, **READING)
    return sets["units"].tolist()


@pytest.mark.parametrize("call", [estimate, power, select])
def test_an_iterator_is_as_good_as_a_list(call):
    price, noise = np.random.default_rng(0).normal(size=(2, 240))
    cells = pd.MultiIndex.from_product([list("abcdefgh"), range(30)], names=["unit", "time"])
    data = pd.DataFrame({"sales": 100 + 5 * price + noise, "price": price}, cells).reset_index()
    assert call(data, iter) == call(data, list)
