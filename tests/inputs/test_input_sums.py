"""A row that adds up others shares their effect, whatever it is called."""

import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal.panel.read import read_history, read_panel
from mfcausal.panel.sums import sums

START = 2024
REGIONS = {"West": list("abc"), "East": list("defg"), "South": list("hijkl")}


@pytest.fixture
def states():
    rng = np.random.default_rng(0)
    paths = rng.normal(8, 0.4, (12, 1)) + rng.normal(0, 0.05, (12, 30)).cumsum(1)
    return pd.DataFrame(np.exp(paths), list("abcdefghijkl"), range(2000, 2030))


def lifted(states, lift):
    states = states.copy()
    states.loc["a", START:] += lift
    return states


def with_regions(states, label="{}", above=False):
    blocks = []
    for region, members in REGIONS.items():
        block = [states.loc[members], states.loc[members].sum().rename(label.format(region)).to_frame().T]
        blocks += block[::-1] if above else block
    return pd.concat(blocks)


@pytest.mark.parametrize("label", ["{} Total", "Total {}", "Subtotal: {}", "{} (sub-total)"])
@pytest.mark.parametrize("above", [False, True])
def test_a_spreadsheet_s_subtotals_and_grand_total_change_nothing(states, same, label, above):
    states = states.loc[:, 2021:]  # too short for the numbers alone to tell
    table = with_regions(states, label, above)
    table.loc["Grand Total"] = states.sum()
    panel = read_panel(table, "a", START)
    same(panel, read_panel(states, "a", START))
    assert "Subtotals of the units beside them are no controls" in panel.notes[0]
    same(read_panel(table, "a", START, exclude="e"), read_panel(states, "a", START, exclude="e"))


def test_units_that_are_only_named_like_subtotals_stay(states):
    panel = read_panel(states.rename(index="{}, total".format), "a, total", START)
    assert len(panel.units) == 12 and not panel.notes


@pytest.mark.parametrize("method", ["matrixformer", "sdid", "sc", "did"])
def test_a_region_and_the_country_absorb_none_of_a_state_s_effect(states, method):
    def estimate(lift):
        table = with_regions(lifted(states, lift))
        table.loc["Country"] = lifted(states, lift).sum()
        return mfcausal.att(table.sample(frac=1, random_state=0), "a", START, method=method)

    result = estimate(500)
    assert result.att - estimate(0).att == pytest.approx(500)
    assert {"West", "Country"} <= set(result.counterfactual.index)
    (note,) = (note for note in result.notes if "Sums that hold a treated unit are no controls" in note)
    assert "West" in note and "Country" in note and "East" not in note


def test_a_treated_region_s_states_are_no_controls(states):
    with_effect, without = (
        mfcausal.att(with_regions(lifted(states, lift)), "West", START) for lift in (500, 0)
    )
    assert with_effect.att - without.att == pytest.approx(500)
    assert any("The parts of a treated unit are no controls" in note for note in with_effect.notes)


def test_a_treated_country_with_only_its_states_for_controls_is_told_so(states):
    states.loc["Country"] = states.sum()
    (note,) = read_panel(states, "Country", START).notes
    assert "share its effect" in note and "Add controls from outside it" in note


def test_a_plan_is_not_flattered_by_sums(states, same):
    history = read_history(with_regions(states), to_treat="a")
    same(history, read_history(states, to_treat="a"))
    assert "Sums of other units are no controls: West, East" in history.notes[0].replace("'", "")


def test_sums_are_found_through_rounding_gaps_and_any_scale(states):
    states.loc["b", :2003] = np.nan
    table = with_regions(states).round()
    table.loc["East", 2010] = np.nan
    for scale in (1, -1e-200, 1e200):
        found = sums(scale * table.to_numpy())
        assert {table.index[row]: list(table.index[parts]) for row, parts in found.items()} == REGIONS


@pytest.mark.parametrize("seed", range(3))
def test_what_adds_up_by_chance_is_no_sum(seed):
    rng = np.random.default_rng(seed)
    in_proportion = np.outer(np.arange(1, 13), rng.uniform(1, 2, 30))
    for values in (
        in_proportion,
        in_proportion * rng.lognormal(0, 0.002, (12, 30)),
        rng.poisson(0.3, (200, 8)),
        rng.poisson(rng.lognormal(4, 1, (500, 1)), (500, 4)),
        np.zeros((5, 5)),
    ):
        assert not sums(values.astype(float))
