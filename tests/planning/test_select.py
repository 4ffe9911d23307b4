import itertools

import joblib
import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal import PanelError
from mfcausal.planning.search import Limits, finalists, fit_proxy

QUIET = ["m03", "m07"]
IN_PROCESS = {
    "processes": False,
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture
def markets():
    rng = np.random.default_rng(0)
    spread = np.where(np.isin(np.arange(16), [3, 7]), 0.003, 0.05)[:, None]
    size = np.linspace(100, 400, 16)[:, None]
    sales = size * np.exp(0.1 * np.sin(np.arange(60)) + spread * rng.normal(size=(16, 60)))
    return pd.DataFrame(sales, [f"m{number:02}" for number in range(16)])


def select(panel, size=2, periods=5, **settings):
    return mfcausal.select(panel, size, periods, **{"method": "sdid", "windows": 2} | settings)


def sets(table):
    return {frozenset(units) for units in table["units"]}


def test_quiet_markets_win(markets):
    table = select(markets, method="matrixformer", top=3)
    assert table["units"][0] == QUIET
    assert table["mde_percent"].is_monotonic_increasing and len(sets(table)) == 3
    assert select(markets, rank_by="mde")["mde"].is_monotonic_increasing


def test_figures_are_those_of_power(markets):
    best = select(markets, top=1).iloc[0]
    plan = mfcausal.power(markets, best["units"], 5, method="sdid", windows=2)
    assert (best["mde"], best["mde_percent"]) == pytest.approx((plan.mde, plan.mde_percent))


def test_the_search_never_sees_the_history_that_scores_it(markets):
    before = select(markets, top=1)
    markets.loc[QUIET, 40:] *= np.random.default_rng(1).uniform(0.5, 1.5, (2, 20))
    after = select(markets, top=1)
    assert sets(after) == sets(before)
    assert after["mde"][0] > 2 * before["mde"][0]


def test_limits_hold(markets):
    table = select(markets, 3, required="m10", barred=["m03"], exclude=["m07"], max_share=0.18)
    totals = markets.drop("m07").sum(axis=1)
    for row in table.itertuples():
        assert len(set(row.units)) == 3 and "m10" in row.units and not set(QUIET) & set(row.units)
        assert row.share == pytest.approx(totals[row.units].sum() / totals.sum()) and row.share <= 0.18


def test_few_possible_sets_are_all_listed(markets):
    assert len(sets(select(markets[:4], 1, top=9, method="did"))) == 4
    assert select(markets, required=["m05", "m01"])["units"].tolist() == [["m01", "m05"]]


def test_closed_markets_are_not_chosen(markets):
    markets.loc["m00"] = 0
    markets.loc["m03", 35:] = np.nan
    assert not {"m00", "m03"} & set().union(*sets(select(markets, rank_by="mde", method="did")))


def test_order_and_workers_change_nothing(markets):
    expected = select(markets)
    with joblib.parallel_config("threading", n_jobs=2):
        found = select(markets[::-1])
    assert list(map(sorted, found["units"])) == expected["units"].tolist()
    assert found["mde"].tolist() == pytest.approx(expected["mde"].tolist())


def test_the_outcomes_scale_changes_nothing(markets):
    assert sets(select(1e-12 * (markets - 200), method="did")) == sets(select(markets - 200, method="did"))


def test_a_dask_cluster_gives_the_same_table(markets):
    distributed = pytest.importorskip("distributed")
    with distributed.Client(**IN_PROCESS), joblib.parallel_config("dask"):
        found = select(markets, top=2)
    pd.testing.assert_frame_equal(found, select(markets, top=2))


def test_the_search_finds_the_optimum_of_its_proxy(markets):
    proxy = fit_proxy(markets.to_numpy(), np.ones(16), 5, in_percent=True)
    every = np.array(list(itertools.combinations(range(16), 3)))
    limits = Limits(3, np.array([], int), np.ones(16, bool), np.zeros(16), np.inf)
    assert sorted(finalists(proxy, limits, 1)[0]) == every[proxy.cost(every).argmin()].tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": 16}, "leaves no controls"),
        ({"size": 1.5}, "size must be a whole number"),
        ({"periods": 58}, "needs 61 periods of history"),
        ({"required": ["m01", "m02", "m03"]}, "size is 2"),
        ({"required": "m01", "barred": "m01"}, "m01 cannot be both required and barred"),
        ({"barred": [f"m{number:02}" for number in range(15)]}, "Only 1 unit can be treated"),
        ({"max_share": 0.01}, "smallest allowed set of 2 units holds 5"),
        ({"max_share": 10}, "Write 10% as 0.1"),
        ({"rank_by": "size"}, "rank_by must be"),
    ],
)
def test_bad_settings(markets, settings, message):
    with pytest.raises(PanelError, match=message):
        select(markets, **settings)
