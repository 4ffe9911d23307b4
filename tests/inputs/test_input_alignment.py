"""Labels decide, and totals never serve as controls unnoticed."""

import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal import PanelError
from mfcausal.panel import read_panel


@pytest.mark.parametrize("swapped", [False, True])
def test_a_mask_aligns_with_a_multiindex(long, clean, same, swapped):
    frame = long.set_index(["city", "year"])
    mask = (frame["promo"] == 1).sort_index(level="year")
    same(read_panel(frame, mask.swaplevel() if swapped else mask, outcome="sales"), clean)


def test_a_range_of_labels_is_not_positions(wide, clean, same):
    same(read_panel(wide.iloc[:, ::-1], "Lima", pd.Series(wide.columns >= 2008, wide.columns)), clean)
    numbered = wide.set_axis(pd.RangeIndex(1, 9))
    same(read_panel(numbered[::-1], pd.Series(numbered.index == 2, numbered.index), 2008), clean)


@pytest.mark.parametrize(("name", "summary"), [("Total", "sum"), ("Average", "mean")])
def test_a_total_is_found_beside_excluded_units(wide, same, name, summary):
    table = pd.concat([wide, wide.agg(summary).rename(name).to_frame().T])
    same(read_panel(table, "Lima", 2008, exclude="Rome"), read_panel(wide, "Lima", 2008, exclude="Rome"))


def test_a_total_that_does_not_add_up_is_named(wide):
    panel = read_panel(wide.rename(index={"Oslo": "Total"}), "Lima", 2008, exclude="Rome")
    assert "Total" in panel.units
    assert any("'Total' is not the sum" in note for note in panel.notes)


def test_a_start_that_is_not_seen_is_noted(long, keys):
    assert not read_panel(long, "promo", **keys).notes
    gap = long[(long.city != "Lima") | (long.year != 2008)]
    opening = long.assign(promo=(long.city == "Lima") & (long.year < 2003))
    for frame in (gap, opening):
        assert "start of treatment is not seen in 1 unit" in read_panel(frame, "promo", **keys).notes[-1]


def test_power_needs_only_the_treated_units_weights(wide):
    def mde(weights):
        return mfcausal.power(wide, ["Lima", "Rome"], 2, weights=weights, method="did", windows=2).mde

    weights = {"Lima": 1, "Rome": 5}
    assert mde(weights) == pytest.approx(mde(dict.fromkeys(wide.index, 2) | weights))
    assert mde(weights) != pytest.approx(mde(None))


def test_settings_are_refused_with_their_cause(wide):
    with pytest.raises(PanelError, match="'Lima' cannot be treated: excluded"):
        mfcausal.power(wide, "Lima", 2, exclude="Lima", method="did")
    with pytest.raises(PanelError, match="methods="):
        mfcausal.compare(wide, "Lima", 2008, method="did")
    with pytest.raises(PanelError, match="seed must be"):
        mfcausal.complete(wide, "softimpute", seed=-1)
    with pytest.raises(PanelError, match="between 0 and 1"):
        mfcausal.complete(wide, "did", quantiles=["low"])


@pytest.mark.parametrize("levels", [0.1, np.array([0.1, 0.9])])
def test_quantiles_may_be_a_number_or_an_array(wide, levels):
    assert list(mfcausal.complete(wide, "did", quantiles=levels)[1]) == np.atleast_1d(levels).tolist()
