"""Awkward input gives the right estimate from `att`, whichever method runs."""

import random

import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal import PanelError

EVERY = ["matrixformer", "sdid", "sc", "did", "softimpute", "knn", "mcnnm", "hyperimpute"]
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=EVERY)
def att(request):
    """`att` for each method; the slow ones skip their intervals."""
    slow = request.param in ("softimpute", "knn", "mcnnm", "hyperimpute")

    def run(*args, **settings):
        return mfcausal.att(*args, method=request.param, **{"level": None if slow else 0.95} | settings)

    run.method = request.param
    return run


def numbers(result):
    return np.array([result.att, result.se, *result.ci])


def says(result, words):
    return words in " ".join(result.summary().split())


def test_order_names_and_spellings_change_nothing(att, wide, long, keys):
    expected = att(wide, "Lima", 2008)
    other = long.assign(city=long.city.str[::-1], year="t" + (long.year - 1999).astype(str))
    result = att(other.sample(frac=1, random_state=1), "promo", **keys)
    np.testing.assert_array_equal(numbers(result), numbers(expected))
    np.testing.assert_array_equal(result.counterfactual.loc["amiL"], expected.counterfactual.loc["Lima"])


def test_treated_values_are_never_seen(att, wide):
    before = att(wide, "Lima", 2008, level=None).counterfactual
    wide.loc["Lima", 2008:] *= -50
    pd.testing.assert_frame_equal(
        att(wide, "Lima", 2008, level=None).counterfactual, before, check_exact=True
    )


def test_the_answer_scales(att, wide):
    expected = numbers(att(wide, "Lima", 2008))
    for factor in (1e-9, 1e12):
        np.testing.assert_allclose(
            numbers(att(wide * factor, "Lima", 2008)) / factor, expected, rtol=1e-4, atol=1e-4
        )


def test_a_huge_offset_loses_no_precision(att, wide):
    wide.loc["Lima", 2008:] += 100
    tolerance = 5 if att.method == "matrixformer" else 1e-3  # it may take logs; the noise's sd is 5
    plain, shifted = (att(wide + offset, "Lima", 2008, level=None).att for offset in (0, 1e9))
    assert shifted == pytest.approx(plain, abs=tolerance)


def test_gaps_late_entry_and_early_exit(att, wide):
    wide.loc["Lima", 2008:] += 1000
    wide.loc["Oslo", :2003] = wide.loc["Rome", 2010:] = wide.loc["Pune", 2005] = np.nan
    result = att(wide.drop(columns=2002), "Lima", 2008)
    assert result.att == pytest.approx(1000, abs=150)
    assert list(result.counterfactual.columns) == list(range(2000, 2012))
    if att.method in ("sdid", "sc"):
        assert says(result, "Oslo")


def test_everyone_is_treated_in_the_end(att, wide):
    starts = dict(zip(wide.index, [2005, 2005, 2007, 2007, 2009, 2010, 2010, 2010], strict=True))
    result = att(wide, starts, level=None)
    assert set(result.effects.time) == set(range(2005, 2010))
    assert says(result, "2010 and 2011")


def test_switching_off_works_or_names_the_methods_that_do(att, wide):
    wide.loc["Lima", [2006, 2007]] += 1000
    wide.loc["Lima", 2008] += 500
    try:
        result = att(wide, "Lima", [2006, 2007], washout=1)
    except PanelError as error:
        assert att.method in ("sdid", "sc") and "matrixformer" in str(error)
    else:
        assert result.att == pytest.approx(1000, abs=150)


@pytest.mark.parametrize(("units", "post"), [(2, 2008), (8, 2001), (8, 2002), (2, 2001)])
def test_tiny_panels_give_an_estimate_or_the_counts(att, wide, units, post):
    try:
        result = att(wide[:units], "Lima", post)
    except PanelError as error:
        assert att.method not in ("matrixformer", "did") and any(map(str.isdigit, str(error)))
    else:
        assert np.isfinite(result.att)
        assert np.isfinite(result.se) or result.level is None or result.notes


def test_a_treated_unit_far_above_the_controls(att, wide):
    wide.loc["Lima"] += 1e5
    result = att(wide, "Lima", 2008, level=None)
    assert np.isfinite(result.att)
    assert result.notes or att.method != "sc"


@pytest.mark.parametrize("kind", ["constant rows", "constant", "zeros", "sparse counts"])
def test_degenerate_outcomes_give_finite_results(att, kind):
    values = {
        "constant rows": np.arange(8.0)[:, None] + np.zeros(12),
        "constant": np.full((8, 12), 7.0),
        "zeros": np.zeros((8, 12)),
        "sparse counts": np.random.default_rng(0).poisson(0.1, (8, 12)),
    }[kind]
    result = att(values, 1, 8)
    assert np.isfinite(numbers(result)[: 1 if result.level is None else None]).all()


@pytest.mark.parametrize("method", EVERY[:4])
def test_one_treated_unit_has_an_interval_at_any_level(method, wide):
    narrow, broad = (mfcausal.att(wide, "Lima", 2008, method=method, level=level) for level in (0.8, 0.99))
    assert broad.ci[0] < narrow.ci[0] < narrow.att < narrow.ci[1] < broad.ci[1]
    assert 0 < narrow.p_value == broad.p_value < 1
    assert (broad.by("time").upper > narrow.by("time").upper).all()
    assert "80% interval" in narrow.summary()
    with pytest.raises(PanelError, match=r"0\.95"):
        mfcausal.att(wide, "Lima", 2008, method=method, level=95)


@pytest.mark.parametrize("method", ["matrixformer", "did"])
def test_weights(method, wide):
    def run(weights):
        return mfcausal.att(wide, ["Lima", "Oslo"], 2008, method=method, weights=weights)

    plain, weighted = run(None), run({"Lima": 3, "Oslo": 1})
    np.testing.assert_array_equal(numbers(run(dict.fromkeys(wide.index, 7.3))), numbers(plain))
    np.testing.assert_allclose(numbers(run({"Lima": 3e9, "Oslo": 1e9})), numbers(weighted))
    assert weighted.att == pytest.approx(plain.by("unit").estimate[["Lima", "Oslo"]] @ [0.75, 0.25])


@pytest.mark.parametrize("method", ["matrixformer", "sdid"])
def test_awkward_covariates(method, long, keys):
    price = np.random.default_rng(1).normal(size=len(long))
    data = long.assign(sales=long.sales + 40 * price, price=price, big=price * 1e9 + 5, one=1.0)
    data["patchy"] = data.price.mask(data.index % 11 == 0)

    def run(*covariates):
        return mfcausal.att(data, "promo", covariates=covariates, method=method, level=None, **keys)

    expected = run("price").att
    for covariates in (["big"], ["price", "one"], ["price", "big"]):
        assert run(*covariates).att == pytest.approx(expected, abs=1e-3)
    assert run("patchy").notes
    assert abs(run("patchy").att) < 60


@pytest.mark.parametrize("shift", [-5000, None])
def test_no_misleading_percentage(shift, wide):
    result = mfcausal.att(wide + (shift or -wide.loc["Lima", 2008:].mean()), "Lima", 2008, method="did")
    assert np.isnan(result.percent)
    assert says(result, "percent")


def test_a_call_repeats_and_leaves_no_trace(long, keys):
    import matplotlib
    import torch

    def state():
        legacy = np.random.get_state()[1].tolist()  # noqa: NPY002
        settings = (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype())
        return legacy, random.getstate(), torch.get_rng_state().tolist(), settings, dict(matplotlib.rcParams)

    original, before = long.copy(deep=True), state()
    first, second = (mfcausal.att(long, "promo", **keys) for _ in range(2))
    np.testing.assert_array_equal(numbers(first), numbers(second))
    pd.testing.assert_frame_equal(long, original)
    assert state() == before
