"""Every way to pass a panel and its treatment gives one Panel."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mfcausal import PanelError, datasets
from mfcausal.panel import find_units, read_history, read_panel
from mfcausal.panel.order import data_order


def mask_of(wide):
    return pd.DataFrame(np.outer(wide.index == "Lima", wide.columns >= 2008), wide.index, wide.columns)


WIDE_FORMS = {
    "list": lambda w: (w, ["Lima"], 2008),
    "set": lambda w: (w, {"Lima"}, np.int64(2008)),
    "generator": lambda w: (w, (city for city in ["Lima"]), 2008.0),
    "case and spaces": lambda w: (w, " LIMA ", "2008"),
    "mapping": lambda w: (w, {"Lima": 2008, "Oslo": None, "Rome": np.inf, "Pune": 0}),
    "series of starts": lambda w: (w, pd.Series({"Lima": 2008, "Oslo": np.nan})),
    "series of labels": lambda w: (w, pd.Series(["Lima"]), 2008),
    "unit mask": lambda w: (w, w.index == "Lima", 2008),
    "labelled unit mask": lambda w: (w, pd.Series(w.index == "Lima", w.index)[::-1], 2008),
    "list of periods": lambda w: (w, "Lima", range(2008, 2012)),
    "period mask": lambda w: (w.iloc[:, ::-1], "Lima", w.columns[::-1] >= 2008),
    "labelled period mask": lambda w: (w, "Lima", pd.Series(w.columns >= 2008, list(w.columns))[::-1]),
    "matrix": lambda w: (w.iloc[::-1, ::-1], mask_of(w).to_numpy()[::-1, ::-1]),
    "frame mask": lambda w: (w, mask_of(w).iloc[::-1, ::-1]),
    "0/1 frame": lambda w: (w, mask_of(w).astype(int)),
    "array": lambda w: (w.to_numpy(), 1, 8),
    "nested lists": lambda w: (w.to_numpy().tolist(), mask_of(w).to_numpy().tolist()),
    "periods in rows": lambda w: (w.T.rename_axis(None), "Lima", 2008),
    "dates in rows": lambda w: (w.T.set_axis(pd.date_range("2020", periods=12)), mask_of(w).T.to_numpy()),
    "periods in rows, frame mask": lambda w: (w.T, mask_of(w).T),
    "labels in a column": lambda w: (w.reset_index(), "Lima", 2008),
    "labels in the last column": lambda w: (w.assign(city=w.index).reset_index(drop=True), "Lima", 2008),
    "years in a column": lambda w: (w.T.reset_index(), "Lima", 2008),
    "numbered units in a column": lambda w: (w.set_axis(range(7, 15)).reset_index(), 8, 2008),
    "pivot": lambda w: (pd.concat({"sales": w}, axis=1), "Lima", 2008),
    "nullable": lambda w: (w.astype("Float64"), "Lima", 2008),
    "polars": lambda w: (pl.from_pandas(w.rename(columns=str).reset_index()), pl.Series(["Lima"]), 2008),
    "series": lambda w: (w.stack(), "Lima", 2008),
    "series, periods first": lambda w: (w.set_axis(range(8)).T.stack(), 1, 2008),
    "a row of totals": lambda w: (pd.concat([w, w.sum().rename("Total").to_frame().T]), "Lima", 2008),
    "a column of totals": lambda w: (w.assign(Total=w.sum(axis=1)), "Lima", 2008),
}

LONG_FORMS = {
    "column": lambda d: (d, "promo"),
    "column that agrees with post": lambda d: (d, "promo", 2008),
    "label": lambda d: (d, "lima", 2008),
    "flag for each unit": lambda d: (d.assign(ever=d.city == "Lima"), "ever", 2008),
    "columns for both": lambda d: (d.assign(ever=d.city == "Lima", late=d.year > 2007), "ever", "late"),
    "masks of rows": lambda d: (d, (d.city == "Lima")[::-1], d.year > 2007),
    "frame mask": lambda d: (d, d.pivot(index="city", columns="year", values="promo") == 1),
    "shuffled": lambda d: (d.sample(frac=1, random_state=0), "promo"),
    "descending": lambda d: (d[::-1], "promo"),
    "renamed": lambda d: (d.assign(city=d.city.str[::-1]), "promo"),
    "header case": lambda d: (d.rename(columns=lambda name: f" {name.upper()}"), "promo"),
    "multi-index": lambda d: (d.set_index(["city", "year"]), "promo"),
    "nullable": lambda d: (d.convert_dtypes(), "promo"),
    "arrow": lambda d: (d.convert_dtypes(dtype_backend="pyarrow"), "promo"),
    "polars": lambda d: (pl.from_pandas(d).with_columns(pl.col("city").cast(pl.Categorical)), "promo"),
    "lazy polars": lambda d: (pl.from_pandas(d).lazy(), "promo"),
    "unused categories": lambda d: (
        d.assign(
            city=pd.Categorical(d.city, ["Bern", *d.city.unique()]),
            year=pd.Categorical(d.year, range(2020, 1990, -1)),
            promo=pd.Categorical(d.promo, [2, 1, 0]),
        ),
        "promo",
    ),
}


@pytest.mark.parametrize("form", WIDE_FORMS)
def test_wide_forms(form, wide, clean, same):
    same(read_panel(*WIDE_FORMS[form](wide)), clean)


@pytest.mark.parametrize("form", LONG_FORMS)
def test_long_forms(form, long, keys, clean, same):
    same(read_panel(*LONG_FORMS[form](long), **keys), clean)


@pytest.mark.parametrize(
    ("no", "yes"), [(False, True), ("FALSE", "TRUE"), ("no", " Yes"), (0.0, 1.0), ("0", "1.0"), (False, "y")]
)
def test_spellings_of_treatment(no, yes, long, keys, clean, same):
    same(read_panel(long.assign(promo=[yes if on else no for on in long.promo]), "promo", **keys), clean)


@pytest.mark.parametrize("never", [0, 0.0, np.nan, np.inf, None, "", "never", "Inf"])
def test_spellings_of_never(never, long, keys, clean, same):
    starts = [2008 if city == "Lima" else never for city in long.city]
    same(read_panel(long.assign(start=starts), adoption="start", **keys), clean)


def test_a_wide_table_may_describe_its_units(wide, clean, same):
    table = wide.assign(start=np.where(wide.index == "Lima", 2008, 0), size=range(8), zone=list("abababab"))
    panel = read_panel(table.reset_index(), adoption="start", covariates=["size", "zone"])
    same(panel, clean)
    assert panel.covariate_names == ("size", "zone=a", "zone=b")
    assert panel.covariates[find_units(panel, "Lima")[0], 5].tolist() == [1, 0, 1]


def test_only_booleans_are_masks():
    values = np.arange(12.0).reshape(2, 6).repeat(2, axis=0)
    panel = read_panel(values, [0, 1], [0, 1])
    assert sorted(panel.units[panel.treated.any(axis=1)]) == [0, 1]
    assert panel.treated.any(axis=0).tolist() == [True, True, False, False, False, False]


def test_listing_restores_the_callers_order(wide, clean):
    assert list(clean.units[clean.listing]) == list(wide.index)
    np.testing.assert_array_equal(clean.outcome[clean.listing], wide)
    assert (clean.units.name, clean.periods.name) == ("city", "year")


def test_parts_of_a_unit_spelled_differently_are_one_unit(long, keys, clean, same):
    long.loc[(long.city == "Lima") & (long.year == 2010), "city"] = "lima "
    panel = read_panel(long, "Lima", 2008, **keys)
    same(panel, clean)
    assert "Lima" in panel.units
    assert "case or spaces" in panel.notes[0]


def test_units_that_differ_in_case_and_share_periods_stay_apart(long, keys, clean, same):
    long["city"] = long.city.replace("Oslo", "LIMA")
    same(read_panel(long, "Lima", 2008, **keys), clean)
    with pytest.raises(PanelError, match="matches more than one unit"):
        read_panel(long, "lima", 2008, **keys)


def test_a_unit_merely_called_total_stays(wide, clean, same):
    same(read_panel(wide.rename(index={"Oslo": "Total"}), "Lima", 2008), clean)


def test_a_panel_passes_through(clean):
    assert read_panel(clean) is clean
    with pytest.raises(PanelError, match="Leave out `post=`"):
        read_panel(clean, post=2009)


def test_history_has_no_treatment(wide):
    history = read_history(wide.T.rename_axis(None), exclude="oslo")
    assert history.untreated.shape == (7, 12)
    assert history.untreated.all()
    assert history.units[find_units(history, ["rome", "Lima"])].tolist() == ["Rome", "Lima"]


def test_description_of_prop_99():
    assert read_panel(datasets.california(), "California", 1989).describe() == (
        "39 units x 31 periods (1970 to 2000).\nTreated: California from 1989; 12 treated cells, 38 controls."
    )


def test_cps_is_a_balanced_panel():
    assert read_history(datasets.cps(), unit="state", time="year", outcome="hours").untreated.sum() == 50 * 40


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    arrays(float, (7, 3), elements=st.sampled_from([np.nan, -2.5, -0.0, 0.0, 0.1, 0.3, 7.0])), st.randoms()
)
def test_row_order_is_fixed_by_the_data(values, random):
    target = np.isnan(values) & (np.arange(7)[:, None] % 2 == 0)
    order = data_order(values, target)
    shuffle = np.array(random.sample(range(7), 7))
    for changed in (values * 1e-9, values * 1e12, values + 1e9):
        again = shuffle[data_order(np.asfortranarray(changed[shuffle]), target[shuffle])]
        np.testing.assert_array_equal(values[again], values[order])
        np.testing.assert_array_equal(target[again], target[order])
