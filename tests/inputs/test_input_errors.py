"""Each refusal names the cause and the remedy."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from mfcausal import PanelError
from mfcausal.panel import read_panel

WIDE_FAULTS = [
    ({"treated": "Limaa"}, "no unit 'Limaa'.*nearest is 'Lima'"),
    ({"treated": True}, "no unit 'True'"),
    ({"treated": None}, "Nothing says who was treated"),
    ({"treated": []}, "No cell is treated"),
    ({"treated": [True, False]}, "has 2 values"),
    ({"treated": {"Lima": 2008}}, "Leave out `post=`"),
    ({"treated": {"Lima": 2050}, "post": None}, "outside the panel"),
    ({"treated": {"Lima": 2008, "lima": 2009}, "post": None}, "more than one start"),
    ({"treated": np.ones((12, 8), bool), "post": None}, r"shape \(12, 8\), but the panel has \(8, 12\)"),
    ({"treated": pd.DataFrame(True, ["Lima"], [2008]), "post": None}, "lacks some units or periods"),
    ({"treated": [0, 1, 0, 0, 0, 0, 0, 0]}, "only booleans are masks"),
    ({"post": np.arange(12) // 8}, "only booleans are masks"),
    ({"post": slice(2008, None)}, "is not a period"),
    ({"treated": {"Lima": [2008, 2009]}, "post": None}, "one period for each unit"),
    ({"post": None}, "`post=` is missing"),
    ({"post": 2012}, "2012 is outside the panel, whose periods run from 2000 to 2011"),
    ({"post": 1999}, "1999 is outside the panel"),
    ({"post": "soon"}, "'soon' is not a period"),
    ({"post": np.nan}, "is not a period"),
    ({"post": [2008.5]}, "exactly the treated periods"),
    ({"post": [True, False]}, "2 values, but there are 12 periods"),
    ({"post": 2000}, "no pre-period: found 0 .* at least 1 is needed"),
    ({"anticipation": 8}, "no pre-period.*shorten `anticipation=`"),
    ({"washout": -1}, "whole number"),
    ({"anticipation": 1.5}, "whole number"),
    ({"treated": np.ones(8, bool)}, "no controls: found 0"),
    ({"exclude": "Lima"}, "both treated and excluded"),
    ({"exclude": "Olso"}, "nearest is 'Oslo'"),
    ({"weights": {"Oslo": 1}}, r"weight is missing in 4 cells: \(Lima, 2008\)"),
    ({"weights": {"Lima": -1}}, "negative"),
    ({"weights": {"Lima": 0}}, "all treated cells are 0"),
    ({"weights": [1, 2]}, "name of a column, or a mapping"),
    ({"covariates": "size"}, "no column 'size'"),
    ({"panel": np.ones(3)}, "two dimensions"),
    ({"panel": [[1, 2], [3]]}, "differ in length"),
    ({"panel": pd.DataFrame()}, "empty"),
    ({"panel": 7}, "Cannot read a panel from"),
    ({"panel": np.ones((3, 4), complex), "treated": 0, "post": 2}, "not a number"),
]


@pytest.mark.parametrize(("change", "message"), WIDE_FAULTS)
def test_faults_in_wide_input(change, message, wide):
    with pytest.raises(PanelError, match=message):
        read_panel(**{"panel": wide, "treated": "Lima", "post": 2008} | change)


def with_cell(column, value):
    return lambda d: d.assign(**{column: d[column].astype(object).mask(d.index == 1, value)})


LONG_FAULTS = [
    (lambda d: pd.concat([d, d[:1]]), {}, r"more than one row.*\(Oslo, 2000\).*groupby\(\['city', 'year'\]"),
    (with_cell("sales", -np.inf), {}, r"infinite in 1 cell: \(Oslo, 2001\).*log of 0"),
    (with_cell("sales", "closed"), {}, r"'closed' at \(Oslo, 2001\)"),
    (with_cell("sales", "12%"), {}, r"'12%' at \(Oslo, 2001\)"),
    (with_cell("promo", 2008), {}, "'2008' at .*`adoption=`"),
    (with_cell("promo", "maybe"), {}, "'maybe' at .*`adoption=`"),
    (with_cell("city", None), {}, "'city' is missing in 1 row.*keep_default_na"),
    (with_cell("year", None), {}, "'year' is missing in 1 row"),
    (lambda d: d.assign(sales=np.nan), {}, "missing in every cell"),
    (lambda d: d.assign(sales=d.sales.mask(d.promo == 1)), {}, "No treated cell has an outcome"),
    (lambda d: d[:0], {}, "No rows"),
    (lambda d: d, {"outcome": "sale"}, "no column 'sale'.*'sales'"),
    (lambda d: d, {"outcome": None}, "also needs `outcome=`"),
    (lambda d: d, {"outcome": "year"}, "three different columns"),
    (lambda d: d, {"unit": None, "time": None, "outcome": None}, "If the data is long"),
    (lambda d: d, {"treated": "pormo"}, "no unit or column 'pormo'.*'promo'"),
    (lambda d: d, {"post": 2007}, r"disagrees with `post=` in 1 cell: \(Lima, 2007\)"),
    (lambda d: d, {"adoption": "promo"}, "Leave out `treated=`"),
    (lambda d: d, {"covariates": ["promo"]}, "cannot be a covariate"),
    (lambda d: d.assign(Lima=d.promo), {"treated": "Lima"}, "both a column and a unit"),
    (lambda d: d.assign(promo=d.city == "Lima"), {}, "add `post=`"),
    (lambda d: d.assign(start=d.year), {"treated": None, "adoption": "start"}, "changes within"),
    (
        lambda d: d.assign(year=d.year - 2000, start=0),
        {"treated": None, "adoption": "start"},
        "0 is ambiguous",
    ),
    (lambda d: with_cell("x", "?")(d.assign(x=1.5)), {"covariates": "x"}, "covariate 'x' holds text"),
    (lambda d: d.assign(x=np.inf), {"covariates": "x"}, "covariate 'x' is infinite"),
]


@pytest.mark.parametrize(("spoil", "change", "message"), LONG_FAULTS)
def test_faults_in_long_input(spoil, change, message, long, keys):
    with pytest.raises(PanelError, match=message):
        read_panel(spoil(long), **{"treated": "promo"} | keys | change)


def test_a_huge_grid_is_refused_before_it_is_allocated():
    rows = np.arange(50_000)
    events = pd.DataFrame({"user": rows % 20_000, "at": pd.to_datetime(rows, unit="s"), "y": 1.0})
    tracemalloc.start()
    with pytest.raises(PanelError, match=r"1,000,000,000 cells, and the limit is 50,000,000"):
        read_panel(events, 0, "1970-01-01 01:00", unit="user", time="at", outcome="y")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_a_large_and_nearly_empty_grid_is_refused():
    events = pd.DataFrame({"shop": np.arange(20_000) % 500, "at": np.arange(20_000), "y": 1.0})
    with pytest.raises(PanelError, match=r"10,000,000 cells.*under 1%.*own timestamp"):
        read_panel(events, 0, 100, unit="shop", time="at", outcome="y")


def test_a_column_of_weights_is_not_taken_for_a_mapping(long, keys):
    with pytest.raises(PanelError, match="pass the column's name"):
        read_panel(long, "promo", weights=long.sales, **keys)


def test_a_huge_array_is_refused():
    with pytest.raises(PanelError, match="too large"):
        read_panel(np.broadcast_to(1.0, (100_000, 10_000)), 0, 5)


def test_a_category_for_each_row_is_refused():
    frame = pd.DataFrame({"u": np.arange(600) // 6, "t": np.arange(600) % 6, "y": 1.0})
    with pytest.raises(PanelError, match=r"600 columns.*limit is 500"):
        read_panel(
            frame.assign(id="x" + frame.index.astype(str)),
            0,
            3,
            unit="u",
            time="t",
            outcome="y",
            covariates="id",
        )
