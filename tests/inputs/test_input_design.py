"""Which cells count, and what the notes say of the rest."""

import numpy as np
import pytest

from mfcausal.panel import find_units, read_panel


def states(panel, unit):
    """A unit's cells: T treated, u untreated, . neither."""
    row = find_units(panel, unit)[0]
    return "".join(np.select([panel.treated[row], panel.untreated[row]], ["T", "u"], "."))


def test_treatment_switches_off(wide):
    panel = read_panel(wide, "Lima", [2003, 2004, 2009])
    assert states(panel, "Lima") == "uuuTTuuuuTuu"
    assert panel.spell_start[panel.treated].tolist() == [3, 3, 9]
    assert "switching off in 1 unit" in panel.describe()


def test_anticipation_and_washout(wide):
    panel = read_panel(wide, "Lima", [2003, 2004, 2009], anticipation=1, washout=2)
    assert states(panel, "Lima") == "uu.TT..u.T.."
    assert states(panel, "Oslo") == "u" * 12
    assert panel.notes == ("Left out 6 cells for anticipation or washout.",)


def test_anticipation_counts_absent_periods(wide):
    assert states(read_panel(wide.drop(columns=2007), "Lima", 2008, anticipation=2), "Lima") == "uuuuuu..TTTT"


def test_a_start_after_the_panel_is_a_control_that_may_anticipate(wide):
    panel = read_panel(wide, {"Lima": 2008, "Oslo": 2012, "Rome": 2030}, anticipation=2)
    assert states(panel, "Oslo") == "uuuuuuuuuu.."
    assert states(panel, "Rome") == "u" * 12
    assert "Treated only after the last period, so used as controls: Oslo and Rome." in panel.notes


def test_missing_status_is_neither_and_ends_no_spell(long, keys):
    long["promo"] = long.promo.mask((long.city == "Lima") & long.year.isin([2001, 2009]))
    panel = read_panel(long, "promo", **keys)
    assert states(panel, "Lima") == "u.uuuuuuT.TT"
    assert set(panel.spell_start[panel.treated]) == {8}
    assert "status is missing in 2 cells" in panel.notes[0]


def test_an_absent_row_is_a_missing_cell(long, keys, same):
    gone = (long.year == 2009) & long.city.isin(["Lima", "Oslo"]) | (long.city == "Rome") & (long.year < 2003)
    absent = read_panel(long[~gone], "promo", **keys)
    blank = read_panel(long.assign(sales=long.sales.mask(gone)), "promo", **keys)
    same(absent, blank)
    assert absent.notes == blank.notes == ("Left out 1 cell under treatment with no outcome.",)


def test_unusable_units_are_as_if_removed(wide, same):
    wide.loc["Rome"] = np.nan
    panel = read_panel(wide, {"Lima": 2008, "Oslo": 1990})
    same(panel, read_panel(wide.drop(["Rome", "Oslo"]), "Lima", 2008))
    assert "no outcome: Rome" in panel.notes[0]
    assert "treated throughout, with no untreated period: Oslo" in panel.notes[1]


def test_periods_with_no_untreated_unit_are_left_out(wide, same):
    starts = dict(zip(wide.index, range(2003, 2011), strict=True))
    panel = read_panel(wide, starts)
    same(panel, read_panel(wide.loc[:, :2009], starts))
    assert (
        "2 periods with no untreated unit to compare with (16 treated cells): 2010 and 2011" in panel.notes[0]
    )


def test_an_excluded_unit_may_hold_anything(long, keys, wide, same):
    long["sales"] = long.sales.mask(long.city == "Oslo", np.inf)
    panel = read_panel(long.iloc[[0, *range(len(long))]], "promo", exclude="oslo", **keys)
    same(panel, read_panel(wide.drop("Oslo"), "Lima", 2008))
    assert panel.notes == ("Excluded 1 unit: Oslo.",)


@pytest.mark.parametrize("weights", ["people", {"lima": 30, "Oslo": 10, "Elsewhere": 5}])
def test_weights_average_one_over_treated_cells(weights, long, keys):
    long["people"] = long.city.map({"Lima": 3e6, "Oslo": 1e6}).where(long.year == 2000)
    panel = read_panel(long, ["Lima", "Oslo"], 2008, weights=weights, **keys)
    assert panel.weights[find_units(panel, ["Lima", "Oslo"]), -1].tolist() == [1.5, 0.5]


def test_a_weight_of_zero_leaves_the_cell_out(wide):
    panel = read_panel(wide, ["Lima", "Oslo"], 2008, weights={"Lima": 2, "Oslo": 0})
    assert states(panel, "Oslo") == "uuuuuuuu...."
    assert "4 treated cells with a weight of 0" in panel.notes[0]


def test_only_units_seen_untreated_during_the_treatment_count_as_controls(wide):
    wide.loc["Rome", 2008:] = np.nan
    panel = read_panel(wide, ["Lima", "Oslo"], 2008, weights={"Lima": 2, "Oslo": 0})
    assert panel.describe().endswith("4 treated cells, 5 controls.")


def test_categories_become_columns(long, keys):
    long["zone"] = long.city.map({"Lima": "NA", "Oslo": None}).fillna("EU").mask(long.city == "Oslo")
    panel = read_panel(long, "promo", covariates="zone", **keys)
    assert panel.covariate_names == ("zone=EU", "zone=NA")
    first = panel.covariates[find_units(panel, ["Lima", "Rome", "Oslo"]), 0]
    np.testing.assert_array_equal(first, [[0, 1], [1, 0], [np.nan, np.nan]])
