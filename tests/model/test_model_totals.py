"""Fills must add up to the right totals: on skewed noise, and over long treatments."""

import numpy as np
import pytest
import torch

from mfcausal.methods import MatrixFormer
from mfcausal.model import filling, network
from mfcausal.model.coarse import coarsen
from mfcausal.model.panel_view import panel_view
from mfcausal.model.smearing import smeared
from mfcausal.uncertainty.distribution import Errors
from placebo.designs.skew import NOISES, skew


def errors(draws):
    fills = MatrixFormer().fill_many((np.where(hidden, np.nan, truth), hidden) for truth, hidden in draws)
    return [(truth - fill.values)[hidden] for (truth, hidden), fill in zip(draws, fills, strict=True)]


@pytest.mark.parametrize("noise", NOISES)
def test_lumpy_sales_show_no_lift_that_is_not_there(noise):
    draws = [(draw.truth, draw.hidden) for draw in skew(24, seed=1) if draw.design == noise]
    effects = np.mean(errors(draws), axis=1)
    assert abs(effects.mean()) < 2 + 2.5 * effects.std() / len(effects) ** 0.5  # in percent


def smeared_levels(y):
    """Where smearing takes predictions that are only each unit's level and the common path."""
    view, places = panel_view(y, np.zeros(y.shape, bool)), torch.arange(y.shape[1])[None]
    z = view.z[:, :-1]
    nonzero = torch.tensor([np.count_nonzero(y)])
    step = smeared(view._replace(target=view.seen), places, z, z, torch.zeros_like(z), nonzero)
    return view.origin.numpy(), (view.origin + view.slope * view.growth(step).expm1() / view.bend).numpy()


def test_smearing_closes_the_gap_to_each_units_total():
    y = np.random.default_rng(0).lognormal(0, 0.8, (1, 40, 200)) * np.arange(1, 41)[:, None]
    typical, mean = smeared_levels(y)
    assert typical.sum() < 0.92 * y.sum()
    closed = (mean - typical).sum(2) / (y - typical).sum(2)
    assert 0.95 < np.median(closed) <= closed.max() < 1.001  # doubt holds a little back, and so do freaks


@pytest.mark.parametrize("noise", [0.1, 0.5])
def test_a_typing_error_is_not_smeared_over_the_treatment(noise):
    sales = np.random.default_rng(0).lognormal(0, noise, (24, 64))
    hidden = (np.arange(24)[:, None] == 0) & (np.arange(64) >= 48)
    mistyped = sales.copy()
    mistyped[0, 20] *= 100  # which raises the unit's mean threefold
    clean, misled = np.mean(errors([(sales, hidden), (mistyped, hidden)]), axis=1)
    assert abs(misled - clean) < noise / 2


def market_sales(rng, spread=0.5):
    season = 0.3 * np.sin(np.arange(40) * np.pi / 6) * rng.normal(1, 0.2, (30, 1))
    return np.exp(rng.normal(0, spread, (30, 1)) + season + rng.normal(0, 0.05, (30, 40)))


def mistype(sales, rng):
    sales[rng.integers(30, size=5), rng.integers(30, size=5)] *= 100


def export_in_cents(sales, rng):
    sales[:, rng.integers(30)] *= 100


def launch_late(sales, rng):
    sales *= np.arange(40) >= rng.integers(-10, 20, (30, 1))


def close_for_a_while(sales, rng):
    sales[:3, 10:18] = 0


@pytest.mark.parametrize("event", [mistype, export_in_cents, launch_late, close_for_a_while])
def test_events_that_are_over_do_not_move_the_effect(event):
    hidden = (np.arange(30)[:, None] < 3) & (np.arange(40) >= 32)
    shifts = []
    for rng in map(np.random.default_rng, range(8)):
        clean = market_sales(rng)
        marred = clean.copy()
        event(marred, rng)
        shifts.append(np.diff(np.mean(errors([(clean, hidden), (marred, hidden)]), 1)) / clean[hidden].mean())
    assert np.abs(shifts).mean() < 0.02


def test_payments_that_each_unit_makes_once_a_quarter_nearly_add_up():
    hidden, draws = (np.arange(30)[:, None] < 6) & (np.arange(40) >= 31), []
    for rng in map(np.random.default_rng, range(16)):
        draws.append((market_sales(rng) * ((np.arange(40) + rng.integers(3, size=(30, 1))) % 3 == 0), hidden))
    assert abs(np.mean(errors(draws))) < 0.03 * np.mean([paid[hidden] for paid, _ in draws])


def test_rare_events_are_no_freaks_where_they_are_the_whole_total():
    hidden, rate = (np.arange(60)[:, None] < 20) & (np.arange(60) >= 45), 0.005
    draws = [(np.random.default_rng(seed).poisson(rate, (60, 60)) * ~hidden, hidden) for seed in range(8)]
    assert -np.mean(errors(draws)) == pytest.approx(rate, rel=0.3)


@pytest.mark.parametrize("experts", [("general",), ("panel", "general")])
def test_a_unit_thousands_of_times_the_others_size_keeps_its_size(experts):
    sales = market_sales(np.random.default_rng(0), spread=2)
    sales[0] *= 3000 / sales[0].mean()
    hidden = (np.arange(30)[:, None] == 0) & (np.arange(40) >= 32)
    fill = MatrixFormer(experts=experts).fill(np.where(hidden, np.nan, sales), hidden)
    assert fill.values[hidden].sum() == pytest.approx(sales[hidden].sum(), rel=0.08)


def test_smearing_leaves_symmetric_noise_and_tables_alone(monkeypatch):
    y = np.random.default_rng(0).standard_normal((30, 40))
    hidden = (np.arange(30)[:, None] < 8) & (np.arange(40) >= 30)

    def fills():
        panel = MatrixFormer(experts=("panel",)).fill(np.where(hidden, np.nan, y), hidden)
        table = MatrixFormer(ordered=False).fill(np.where(hidden, np.nan, np.exp(y)), hidden)
        return panel.values, table.values

    panel, table = fills()
    monkeypatch.setattr(network, "smeared", lambda view, places, z, miss, step, nonzero: step)
    np.testing.assert_allclose(panel, fills()[0], atol=0.02)
    np.testing.assert_array_equal(table, fills()[1])


def long_panel(periods=301, length=42):
    values = np.arange(3.0 * periods).reshape(3, periods)
    target = np.zeros(values.shape, bool)
    target[0, -length:] = True
    return values, target


@pytest.mark.parametrize(("periods", "length"), [(256, 100), (1000, 23)])
def test_a_short_panel_or_treatment_gets_no_second_look(periods, length):
    assert coarsen(*long_panel(periods, length)) is None


def test_spans_start_with_the_treatment_and_skip_empty_periods_and_gaps():
    values, target = long_panel()
    values[:, 100], values[1, 50], values[0, 280], target[0, 280] = np.nan, np.nan, np.nan, False
    coarse = coarsen(values, target)
    first = coarse.spans[259]
    assert coarse.spans[258] == first - 1 and coarse.spans[100] == -1
    assert (
        coarse.means[2, first] == values[2, 259:263].mean() and coarse.means[2, -1] == values[2, -2:].mean()
    )
    assert np.argwhere(np.isnan(coarse.means)).tolist() == [[0, coarse.spans[280]], [1, coarse.spans[50]]]
    assert np.flatnonzero(coarse.target[0]).tolist() == [first + i for i in range(11) if i != 5]


@pytest.mark.parametrize(("second_scale", "share"), [(1, 0.5), (3, 0), (1 / 3, 1)])
def test_the_surer_look_gets_the_larger_share(second_scale, share):
    values, target = long_panel()
    coarse = coarsen(values, target)
    first, second = (
        Errors.with_freedom({"unit": np.full((cells.sum(), 1), scale)}, 30)
        for cells, scale in ((target, 1.0), (coarse.target, second_scale))
    )
    np.testing.assert_allclose(coarse.shift(target, first, coarse.means + 10, second), 10 * share)


@pytest.mark.parametrize(("cycle", "length", "span"), [(7, 14, 7), (7, 42, 7), (12, 42, 4), (1, 42, 4)])
@pytest.mark.parametrize("unit", [1e-40, 1e40])
def test_daily_data_is_looked_at_in_whole_weeks(cycle, length, span, unit):
    rng, (_, target) = np.random.default_rng(0), long_panel(length=length)
    values = rng.standard_normal(cycle)[np.arange(301) % cycle] + 0.5 * rng.standard_normal((3, 301))
    assert np.bincount(coarsen(unit * values, target).spans[259:]).max() == span


def test_a_span_moves_its_cells_as_they_are_in_doubt():
    values, target = long_panel(length=40)
    coarse = coarsen(values, target)
    first = Errors.with_freedom({"unit": np.tile([0.0, 1, 1, 2], 10)[:, None]}, 30)
    second = Errors.with_freedom({"unit": np.full((10, 1), 1e-3)}, 30)
    shift = coarse.shift(target, first, coarse.means + 3, second)
    np.testing.assert_allclose(shift, np.tile([0, 2, 2, 8], 10), atol=1e-9)


def test_last_years_peak_week_is_found_again():
    days, draws = np.arange(760), []
    for rng in map(np.random.default_rng, range(3)):
        peak = rng.uniform(0, 1.5, (16, 1)) * ((748 - days) % 364 < 5)
        truth = np.exp(rng.normal(0, 0.2, 7)[days % 7] + peak + rng.normal(0, 0.08, (16, 760)))
        draws.append((truth, (np.arange(16)[:, None] < 4) & (days >= 732)))
    during = np.array([truth[:4, 744:749] for truth, _ in draws])
    missed = np.reshape(errors(draws), (3, 4, 28))[..., 12:17]
    assert np.abs(missed.sum(2)).mean() < 0.5 * during.sum(2).std()


def test_the_second_look_finds_a_yearly_season_that_no_window_holds(monkeypatch):
    draws, days = [], np.arange(900)
    for rng in map(np.random.default_rng, range(4)):
        own = np.fft.irfft(np.r_[0, [1] * 6] * (rng.standard_normal((8, 7, 2)) @ [1, 1j]), 208)
        truth = own[:, days % 208] / own.std() + 0.3 * rng.standard_normal((8, 900))
        draws.append((truth, (np.arange(8)[:, None] < 2) & (days >= 840)))
    both = np.square(errors(draws)).mean()
    monkeypatch.setattr(filling, "coarsen", lambda values, target: None)
    assert both < 0.7 * np.square(errors(draws)).mean()
