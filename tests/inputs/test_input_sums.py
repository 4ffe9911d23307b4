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


def with_regions(states, label="{}"):
    blocks = []
    for region, members in REGIONS.items():
        blocks += [states.loc[members], states.loc[members].sum().rename(label.format(region)).to_frame().T]
    return pd.concat(blocks)


@pytest.mark.parametrize("label", ["{}", "{} Total", "Total {}", "Subtotal: {}"])
@pytest.mark.parametrize("country", ["Grand Total", "Country"])
@pytest.mark.parametrize("order", range(2))
def test_subtotals_and_a_grand_total_change_nothing(states, same, label, country, order):
    table = with_regions(states, label)
    table.loc[country] = states.sum()
    panel = read_panel(table.sample(frac=1, random_state=order), "a", START)
    same(panel, read_panel(states, "a", START))
    notes = " ".join(panel.notes)
    assert "Sums of other units are no controls" in notes and "kept" not in notes


def test_a_name_tells_where_the_panel_is_too_coarse_for_the_numbers(states, same):
    states = states.loc[:, 2018:].round(-2)
    assert len(sums(with_regions(states).to_numpy())) < len(REGIONS)
    same(read_panel(with_regions(states, "{} Total"), "a", START), read_panel(states, "a", START))


def test_units_that_are_only_named_like_subtotals_stay(states):
    assert not read_panel(states.rename(index="{}, total".format), "a, total", START).notes
    panel = read_panel(states.rename(index={"c": "Total Wine"}), "a", START, exclude="b")
    assert "Total Wine" in panel.units
    assert "not seen to be sums, so kept: Total Wine. Exclude any that holds" in panel.notes[0]


def test_a_panel_whose_every_unit_is_named_like_a_total_is_read(states):
    table = states[:2].set_axis(["Total", "Mean"])
    assert len(read_panel(table, np.outer([True, False], table.columns >= START)).units) == 2


def test_the_counterfactual_still_lists_the_sums_where_no_treatment_reaches_them(states):
    table = with_regions(states)
    result, clean = (mfcausal.att(each, "a", START) for each in (table, states))
    assert (result.att, result.ci) == (clean.att, clean.ci)
    table.loc["a"], table.loc["West", START:] = clean.counterfactual.loc["a"], np.nan
    pd.testing.assert_frame_equal(result.counterfactual, table, check_names=False, check_column_type=False)


@pytest.mark.parametrize("label", ["{}", "{} Total"])
def test_a_treated_region_has_only_the_states_outside_it_for_controls(states, label):
    table, west = with_regions(states, label), label.format("West")
    table.loc["Country"] = states.sum()
    long = table.rename_axis(index="unit", columns="year").stack().rename("sales").reset_index()
    long["promo"] = (long.unit == west) & (long.year >= START)
    panel = read_panel(long, "promo", unit="unit", time="year", outcome="sales")
    assert set(panel.units) == {west, *"defghijkl"}
    assert "Parts or copies of a treated unit are no controls: a, b" in " ".join(panel.notes)


def test_a_treated_country_with_only_its_own_parts_for_controls_is_told_so(states):
    table = with_regions(states)
    table.loc["Country"] = states.sum()
    notes = " ".join(read_panel(table, "Country", START).notes)
    assert "share its effect" in notes and "Add controls from outside it" in notes


def test_a_region_of_one_state_is_no_control_for_it(states, same):
    same(
        read_panel(pd.concat([states, states[:1].set_axis(["Capital"])]), "a", START),
        read_panel(states, "a", START),
    )


def test_a_twin_that_does_not_feel_the_treatment_is_a_control(states):
    table = pd.concat([lifted(states, 500), states[:1].set_axis(["twin"])])
    assert "twin" in read_panel(table, "a", START).units


def test_a_plan_has_the_controls_that_the_test_will_have(states, same):
    table = with_regions(states)
    same(read_history(table, to_treat="a"), read_history(states, to_treat="a"))
    assert set(read_history(table, to_treat="West").units) == {"West", *"defghijkl"}
    options = {"top": 2, "windows": 3, "method": "did"}
    pd.testing.assert_frame_equal(
        mfcausal.select(table, 1, 4, barred=[*REGIONS, "a"], **options),
        mfcausal.select(states, 1, 4, barred="a", **options),
    )


@pytest.mark.parametrize("mar", ["late entry", "lost cell", "both signs"])
@pytest.mark.parametrize("scale", [1, -1e-200, 1e200])
def test_sums_are_found_through_rounding_gaps_and_any_scale(states, mar, scale):
    if mar == "late entry":
        states.loc["b", :2020] = np.nan
    table = with_regions(states.sub(states.mean(axis=1), axis=0) if mar == "both signs" else states).round()
    table.loc["East", 2010] = np.nan
    if mar == "lost cell":
        table.loc["b", 2003] = np.nan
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
