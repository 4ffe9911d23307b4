"""The classical methods against published values and other packages' answers."""

import numpy as np
import pandas as pd
import pytest

from mfcausal import datasets
from mfcausal.methods import HyperImpute, SDiD, resolve


@pytest.fixture(scope="module")
def prop99():
    wide = datasets.california()
    return wide.to_numpy(), np.outer(wide.index == "California", wide.columns >= 1989)


@pytest.fixture(scope="module")
def donors(prop99):
    return datasets.california().drop("California").sort_index().to_numpy()


def gaps(method, outcome, target, seed=0):
    return (outcome - resolve(method).fill(np.where(target, np.nan, outcome), target, seed).values)[target]


@pytest.mark.parametrize(
    ("method", "expected", "tolerance"),
    [("sdid", -15.605398, 1e-5), ("sc", -19.513630, 1e-5), ("did", -27.349111, 1e-5), ("mcnnm", -19.94, 0.5)],
)
def test_prop99_estimates(prop99, method, expected, tolerance):
    assert gaps(method, *prop99).mean() == pytest.approx(expected, abs=tolerance)


def test_prop99_noise_level_and_time_weights(prop99):
    outcome, target = prop99
    visible = np.where(target, np.nan, outcome)
    assert SDiD().tuned(visible, target).noise == pytest.approx(5.494401, abs=1e-5)
    ((_, block),) = SDiD().blocks(visible, target)
    np.testing.assert_allclose(SDiD().weigh(block).periods[-3:], [0.3665, 0.2065, 0.4271], atol=1e-4)


def test_prop99_placebo_standard_error(prop99, donors):
    outcome, target = prop99
    method = SDiD().tuned(np.where(target, np.nan, outcome), target)
    placebos = [gaps(method, donors, np.outer(row, target.any(axis=0))).mean() for row in np.eye(38) > 0]
    assert np.std(placebos) == pytest.approx(9.3712, abs=1e-4)


@pytest.mark.parametrize(
    ("file", "columns", "method", "expected"),
    [
        ("quota", ("country", "womparl", "quota"), "sdid", 8.0381),
        ("mpdta", ("countyreal", "lemp", "treated"), "did", -0.047710),
        ("castle", ("sid", "l_homicide", "post"), "did", 0.066900),
    ],
)
def test_staggered_cases(shared, file, columns, method, expected):
    unit, outcome, treated = columns
    wide = pd.read_csv(shared / "cases" / f"{file}.csv").pivot(index=unit, columns="year")
    estimate = gaps(method, wide[outcome].to_numpy(float), wide[treated].to_numpy() == 1).mean()
    assert estimate == pytest.approx(expected, rel=1e-5)


def test_hyperimpute_matches_its_package_on_average(donors):
    errors = []
    for draw in range(3):
        target = np.zeros(donors.shape, dtype=bool)
        target[np.random.default_rng(draw).choice(38, 8, replace=False), 20:] = True
        errors += [np.sqrt(np.mean(gaps(HyperImpute(), donors, target, seed) ** 2)) for seed in range(5)]
    # The package's figures are one run each, so their mean has a standard error of about 0.7.
    assert np.mean(errors) == pytest.approx(np.mean([13.57, 9.78, 13.01]), abs=1.2)
