"""Covariates remove confounding, cost next to nothing when useless, and survive careless columns."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mfcausal
from mfcausal.covariates import adjust
from placebo.covariates import HIDDEN, SCENARIOS, as_panel, main, simulate

CONFOUNDED = [name for name in SCENARIOS if "useless" not in name]


def draw(scenario, seed=0):
    return SCENARIOS[scenario](np.random.default_rng(seed))


@pytest.mark.parametrize("scenario", CONFOUNDED)
def test_a_confounders_bias_goes_away(scenario):
    bias = simulate(scenario, ["sdid"], draws=25)["signed_error"].iloc[0]
    assert abs(bias["with"]) < 0.12 * bias["without"]


@pytest.mark.parametrize("scenario", ["useless", "useless, in markets"])
def test_useless_covariates_cost_under_three_percent(scenario):
    rmse = simulate(scenario, ["sdid", "did"], draws=40)["block_rmse"]
    assert (rmse["with"] < 1.03 * rmse["without"]).all()
    assert np.mean([adjust(as_panel(*draw(scenario, seed))).offset.any() for seed in range(40)]) < 0.2


@pytest.mark.parametrize("scenario", CONFOUNDED)
def test_the_offset_follows_the_outcomes_scale_and_ignores_treated_values(scenario):
    outcome, covariates = draw(scenario)
    offset = adjust(as_panel(outcome, covariates)).offset
    np.testing.assert_array_equal(adjust(as_panel(outcome - 1e4 * HIDDEN, covariates)).offset, offset)
    for scale in (1e-9, 1e12):
        np.testing.assert_allclose(
            adjust(as_panel(outcome * scale, covariates)).offset / scale, offset, atol=1e-6
        )


@pytest.mark.parametrize("scenario", CONFOUNDED)
def test_rescaled_constant_empty_and_repeated_columns_change_nothing(scenario):
    outcome, covariates = draw(scenario)
    careless = [1e9 * (column + 50) for column in covariates]
    careless += [np.full(1, 0.1), np.full(1, np.nan), -1e-9 * covariates[0]]
    expected = adjust(as_panel(outcome, covariates)).offset
    np.testing.assert_allclose(adjust(as_panel(outcome, careless)).offset, expected, atol=1e-6)


def test_an_exact_relation_is_recovered():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, *HIDDEN.shape))
    outcome = 3 * x + rng.normal(size=(len(x), 1)) + rng.normal(size=x.shape[1])
    adjustment = adjust(as_panel(outcome, [x, noise]))
    np.testing.assert_allclose(adjustment.offset, 3 * (x - x.mean(axis=1, keepdims=True)), atol=1e-9)
    assert adjustment.notes[0] == "Adjusted for x0."
    assert adjustment.notes[1].startswith("Not adjusted for x1")


def test_a_mostly_missing_covariate_counts_as_fixed_at_each_units_mean():
    outcome, (region, *_) = draw("regional shock")
    census = np.full(HIDDEN.shape, np.nan)
    census[:, [0, 10]] = region + np.array([-1, 1]) * np.random.default_rng(0).normal(size=region.shape)
    expected = adjust(as_panel(outcome, [region])).offset
    assert expected.any()
    np.testing.assert_allclose(adjust(as_panel(outcome, [census])).offset, expected, atol=1e-9)


def test_a_covariate_that_marks_the_treatment_explains_nothing():
    outcome, _ = draw("useless")
    assert not adjust(as_panel(outcome + 5 * HIDDEN, [HIDDEN * 1.0])).offset.any()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(2, 9), st.integers(2, 7), st.sampled_from([0, 0.3, 3]), st.integers(0, 10_000))
def test_tiny_panels_with_many_gappy_covariates_never_blow_up(units, periods, rate, seed):
    rng = np.random.default_rng(seed)
    covariates = rng.poisson(1, (units, periods, 6)) * 1.0
    covariates[:, :, :3] = covariates[:, :1, :3]
    covariates[rng.random(covariates.shape) < 0.2] = np.nan
    treated = np.outer(np.arange(units) == 0, np.arange(periods) == periods - 1)
    outcome = rng.poisson(rate, (units, periods)) * 1.0
    panel = replace(
        as_panel(HIDDEN * 1.0, [np.ones(1)] * 6),
        outcome=outcome,
        treated=treated,
        untreated=~treated,
        covariates=covariates,
    )
    assert abs(adjust(panel).offset).max() <= 5 * np.ptp(outcome)


@pytest.mark.parametrize("method", ["matrixformer", "sdid", "mcnnm"])
def test_att_adjusts_for_numbers_and_categories(method):
    outcome, (price,) = draw("time-varying confounder")
    unit, time = np.indices(HIDDEN.shape).reshape(2, -1)
    frame = pd.DataFrame({"unit": unit, "time": time, "on": HIDDEN.ravel(), "price": price.ravel()})
    frame["region"] = np.where((unit < 5) | (unit % 3 == 0), "west", "east")
    frame["sales"] = outcome.ravel() + 6 * (frame.region == "west") * (time >= 22) + 10 * frame.on
    columns = {"unit": "unit", "time": "time", "outcome": "sales", "method": method, "level": None}
    assert mfcausal.att(frame, "on", **columns).att > 13
    result = mfcausal.att(frame, "on", covariates=["price", "region"], **columns)
    assert result.att == pytest.approx(10, abs=1.5)
    assert any(note.startswith("Adjusted for price and region=") for note in result.notes)


def test_the_command_prints_every_scenario(capsys):
    main(["--draws", "1", "--methods", "did"])
    assert len(capsys.readouterr().out.splitlines()) == 1 + len(SCENARIOS)
