"""A rare mishap of one unit is skipped. What is frequent, or may be shared, is kept."""

import numpy as np
import pytest

import mfcausal
from mfcausal.model.departures import quantile
from mfcausal.model.mishaps import mishaps

SHAPE, START = (20, 60), 48
TARGET = (np.arange(20)[:, None] < 3) & (np.arange(60) >= START)
OWN = {
    "closure": (np.s_[7, 52:], 0),
    "token sales": (np.s_[7, 52:], 0.01),
    "halving": (np.s_[7, 52:], 0.5),
    "bulk order": (np.s_[7, 52], 20),
    "late reports": (np.s_[[5, 9, 14, 18], -1], 0),
    "treated outage": (np.s_[0, 45], 0),
    "treated outage on the eve": (np.s_[0, START - 1], 0),
    "treated refit": (np.s_[0, 30:38], 0),
}
KEPT = {
    "closure before the treatment": (np.s_[7, 30:], 0),
    "treated closure that may last": (np.s_[0, 40:], 0),
    "treated festival": (np.s_[0, 3], 5),
    "monthly closing day": (np.s_[7, 22::30], 0),
    "holiday for all": (np.s_[:, 52], 0),
    "shock to several": (np.s_[5:8, 52:], 0.5),
}


def sales(seed=0):
    rng = np.random.default_rng(seed)
    return rng.lognormal(4, 1, (20, 1)) * rng.lognormal(0, 0.2, 60) * rng.lognormal(0, 0.04, SHAPE)


def marred(cells, factor, values=None):
    values = sales() if values is None else values.copy()
    values[cells] *= factor
    return values


def skipped(values):
    return mishaps(np.where(TARGET, np.nan, values), TARGET)


def test_quantiles_pass_over_unknown_values():
    values, known = np.arange(12.0).reshape(3, 4), np.array([[1, 1, 1, 1], [0, 1, 1, 1], [0, 0, 0, 0]], bool)
    assert quantile(values, known, 0.5, 1).ravel().tolist() == [1.5, 6, 0]


@pytest.mark.parametrize("unit", [1, -1, 1e-40])
@pytest.mark.parametrize("kind", OWN)
def test_exactly_the_cells_of_a_mishap_are_skipped(kind, unit):
    values = marred(*OWN[kind])
    np.testing.assert_array_equal(skipped(unit * values), values != sales())


@pytest.mark.parametrize("kind", KEPT)
def test_what_may_recur_or_be_shared_is_kept(kind):
    assert not skipped(marred(*KEPT[kind])).any()


@pytest.mark.parametrize("factor", [0, 5])
@pytest.mark.parametrize("since", [0, START])
def test_frequent_outages_and_promotions_belong_in_the_mean(factor, since):
    hit = (np.random.default_rng(1).random(SHAPE) < 0.08) & (np.arange(60) >= since)
    assert not skipped(marred(hit, factor)).any()


@pytest.mark.parametrize(("kin", "struck", "factor"), [([0, 7], [7], 0.5), ([0, 5, 6, 7], [5, 6, 7], 0)])
def test_a_shock_that_may_reach_the_treated_through_their_kin_is_kept(kin, struck, factor):
    values = sales()
    values[kin] *= np.random.default_rng(1).lognormal(0, 0.07, 60)
    assert not skipped(marred(np.s_[struck, 52:], factor, values)).any()


@pytest.mark.parametrize("rate", [0.02, 0.3, 2, 50])
def test_plain_counts_have_hardly_any_mishaps(rate):
    rng = np.random.default_rng(0)
    assert np.mean([skipped(rng.poisson(rate, SHAPE)).mean() for _ in range(100)]) < 1e-4


@pytest.mark.parametrize("kind", ["closure", "late reports", "treated outage"])
def test_a_mishap_gives_the_estimate_of_empty_cells(kind):
    cells, factor = OWN[kind]
    found, empty = (mfcausal.att(marred(cells, mark), TARGET) for mark in (factor, np.nan))
    assert found.att == pytest.approx(empty.att, abs=0.01 * empty.se)
    assert empty.se * 0.8 < found.se < empty.se * 2.5


def test_zeros_among_the_treated_cells_get_a_note_unless_zeros_are_usual():
    def notes(values):
        return " ".join(mfcausal.att(values, TARGET, method="did", level=None).notes)

    assert "falls to zero in 3 treated cells of 1, and that counts" in notes(marred(np.s_[1, -3:], 0))
    assert "zero" not in notes(sales()) + notes(np.random.default_rng(0).poisson(1.0, SHAPE))
