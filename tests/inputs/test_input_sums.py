"""A row that adds up others shares their effect, whatever it is called."""

import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal import PanelError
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


def found_in(table):
    return {table.index[row]: list(table.index[parts]) for row, parts in sums(table.to_numpy(float)).items()}


@pytest.mark.parametrize("weekday", range(7))
@pytest.mark.parametrize("open_anyway", [[], ["l"]])
def test_sums_are_found_whichever_day_the_shops_close(states, weekday, open_anyway):
    days = pd.DataFrame(np.random.default_rng(0).lognormal(8, 0.2, (12, 365)), states.index)
    days.loc[days.index.drop(open_anyway), days.columns % 7 == weekday] = 0
    assert found_in(with_regions(days)) == REGIONS


def test_exact_sums_of_small_counts_or_mostly_of_zeros_are_found(states):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(8, (12, 60)), states.index)
    assert found_in(with_regions(counts)) == REGIONS
    states.loc[REGIONS["West"], :2015] = 0
    assert found_in(with_regions(states)) == REGIONS


def test_an_exact_match_that_only_repeats_itself_is_no_sum():
    assert not sums(np.repeat([[1.0, 5], [9, 2], [10, 7], [3, 3]], 30, axis=1))


@pytest.mark.parametrize("mar", ["unrelated late entry", "scattered", "late region"])
def test_gaps_do_not_hide_a_sum(states, mar):
    table = with_regions(states)
    if mar == "unrelated late entry":
        table.loc["b", 2003] = np.nan
        table.loc["other"] = (states.loc["a", 2016:] * states.loc["l", 2016:]) ** 0.5
    elif mar == "scattered":
        table.loc[states.index] = states.mask(np.random.default_rng(0).random(states.shape) < 0.08)
    else:
        table.loc["West", :2019] = np.nan
    assert found_in(table) == REGIONS


@pytest.mark.parametrize("label", ["{}", "{} Total"])
def test_a_name_never_makes_a_near_sum_harder_to_find(states, same, label):
    table = with_regions(states, label)
    table.loc[table.index.difference(states.index)] *= 1.001
    same(read_panel(table, "a", START), read_panel(states, "a", START))


@pytest.mark.parametrize("regions", [REGIONS, {"West": ["a"], "East": list("bcd")}])
@pytest.mark.parametrize("country", [{}, {"Country": list("abcdefghijkl")}])
def test_a_treatment_column_that_was_summed_too_counts_once(states, same, regions, country):
    long = lifted(states, 1000).rename_axis(index="unit", columns="year").stack().rename("y").reset_index()
    long["promo"] = ((long.unit == "a") & (long.year >= START)).astype(int)
    subtotals = [
        long[long.unit.isin(members)].groupby("year", as_index=False).sum().assign(unit=f"{name} Total")
        for name, members in (regions | country).items()
    ]
    panel, clean = (
        read_panel(each, "promo", unit="unit", time="year", outcome="y")
        for each in (pd.concat([*subtotals, long]), long)
    )
    same(panel, clean)
    assert set(panel.units) == set(states.index)
    assert "not counted twice: West Total" in panel.notes[-1]


def test_a_country_that_repeats_a_treated_region_counts_once(states, same):
    table = with_regions(states)
    clean = read_panel(table, "West", START)
    table.loc["Country"] = states.sum()
    same(read_panel(table, ["West", "Country"], START), clean)


def test_a_treated_unit_that_is_listed_twice_stays_where_there_are_no_sums(states):
    states.loc["again"] = states.loc["a"]
    assert read_panel(states, ["a", "again"], START).treated.any(axis=1).sum() == 2


@pytest.mark.parametrize(("pilot", "first"), [(2015, 2015), (2027, START)])
def test_a_region_with_a_start_of_its_own_treats_all_its_parts(states, same, pilot, first):
    panel = read_panel(with_regions(states), {"a": pilot, "West": START})
    same(panel, read_panel(states, {"a": first, "b": START, "c": START}))
    assert "all its parts taken as treated" in panel.notes[-1]


@pytest.mark.parametrize(("name", "summary"), [("Total", "sum"), ("Average", "mean")])
def test_only_treating_a_total_keeps_it(states, same, name, summary):
    table = pd.concat([states, states.agg(summary).rename(name).to_frame().T])
    options = {"top": 1, "windows": 2, "method": "did", "exclude": "l"}
    pd.testing.assert_frame_equal(
        mfcausal.select(table, 1, 4, barred=name, **options), mfcausal.select(states, 1, 4, **options)
    )
    same(read_panel(table, {"a": START, name: None}), read_panel(states, "a", START))
    assert name in read_panel(table, name, START).units


def test_select_keeps_one_of_each_set_of_copies(states):
    table = pd.concat([states, states.loc[["d"]].set_axis(["Capital"])])
    options = {"top": 12, "windows": 2, "method": "did"}
    for barred in (None, "d"):
        pd.testing.assert_frame_equal(
            mfcausal.select(table[::-1] if barred else table, 1, 4, barred=barred, **options),
            mfcausal.select(states[::-1] if barred else states, 1, 4, barred=barred, **options),
        )
    assert read_history(table, required="Capital").set_aside == ("d",)


@pytest.mark.parametrize(("name", "summary"), [("Total", "sum"), ("Average", "mean")])
def test_a_total_is_found_through_gaps_with_one_note(states, same, name, summary):
    table = pd.concat([states, states.agg(summary).rename(name).to_frame().T])
    table.loc["b", :2015] = states.loc["b", :2015] = np.nan
    panel = read_panel(table, "a", START)
    same(panel, read_panel(states, "a", START))
    assert panel.notes == (f"{name!r} only sums up the other units, so it is no control.",)


def test_a_total_that_only_the_search_explains_has_one_note(states):
    states.loc["Total"], states.loc["Capital"] = states.sum(), states.loc["l"]
    notes = read_panel(states, "a", START).notes
    assert notes == ("Sums of other units are no controls: Total.",)


def test_the_counterfactual_hides_a_sum_during_anticipation_and_washout(states):
    treated = pd.DataFrame(False, with_regions(states).index, states.columns)
    treated.loc["a", START:2026] = True
    result = mfcausal.att(with_regions(states), treated, anticipation=2, washout=1, method="did")
    assert list(states.columns[result.counterfactual.loc["West"].isna()]) == list(range(2022, 2028))
    assert result.counterfactual.loc["East"].notna().all()


def test_a_plan_says_that_a_unit_was_set_aside(states):
    table = with_regions(states)
    for history, treated in [(read_history(table), "West"), (table, ["a", "West"])]:
        with pytest.raises(PanelError, match="'West' was set aside"):
            mfcausal.power(history, treated, 4, method="did")
