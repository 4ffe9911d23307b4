import numpy as np
import pandas as pd
import polars as pl
import pytest

from mfcausal import PanelError, complete


def table(rows=200, columns=6, share=0.25, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.standard_normal((rows, 2)) @ rng.standard_normal((2, columns))
    truth = (truth + 0.1 * rng.standard_normal(truth.shape)) * 10.0 ** (np.arange(columns) % 5)
    return truth, np.where(rng.random(truth.shape) < share, np.nan, truth)


def error(truth, filled, given):
    return np.sqrt(np.mean(((filled - truth) / truth.std(0))[np.isnan(given)] ** 2))


@pytest.mark.parametrize("shape", [(200, 6), (1500, 6), (60, 90)])
def test_low_rank_tables_are_recovered_and_nothing_else_changes(shape):
    truth, given = table(*shape)
    before = given.copy()
    filled = complete(given)
    np.testing.assert_array_equal(given, before)
    np.testing.assert_array_equal(filled[~np.isnan(given)], truth[~np.isnan(given)])
    assert error(truth, filled, given) < 0.45


def test_rows_and_columns_have_no_order_and_columns_no_scale():
    truth, given = table()
    rng = np.random.default_rng(1)
    grid, scales = np.ix_(rng.permutation(200), rng.permutation(6)), rng.uniform(1e-3, 1e3, 6)
    difference = complete(given[grid] * scales) / scales - complete(given)[grid]
    assert np.abs(difference / truth[grid].std(0)).max() < 1e-2


def test_frames_keep_their_type_labels_and_other_columns():
    _, given = table(rows=30, columns=3)
    frame = pd.DataFrame(given, [f"r{i}" for i in range(30)], list("abc")).assign(n=range(30), name="x")
    filled = complete(frame)
    assert filled.notna().all().all() and frame.isna().any().any()
    pd.testing.assert_frame_equal(filled.where(frame.notna(), np.nan), frame)
    from_polars = complete(pl.from_pandas(frame))
    assert from_polars.schema == pl.from_pandas(frame).schema
    np.testing.assert_allclose(from_polars["b"], filled["b"])
    assert complete(given.astype("float32")).dtype == "float32"
    assert isinstance(complete(given.tolist()), list)


def test_quantiles_hold_their_share_of_the_truth():
    truth, given = table(rows=500)
    filled, bounds = complete(given, quantiles=[0.05, 0.5, 0.95])
    missing = np.isnan(given)
    np.testing.assert_allclose(bounds[0.5], filled)
    np.testing.assert_array_equal(bounds[0.05][~missing], truth[~missing])
    assert 0.84 < ((bounds[0.05] < truth) & (truth < bounds[0.95]))[missing].mean() < 0.96


@pytest.mark.parametrize(("pull", "limit"), [(0, 0.08), (1, 0.2), (-1, 0.2)])
def test_cells_missing_for_their_own_value_are_filled_with_little_bias(pull, limit):
    """Conditional means under missing-at-random would be off by about 0.4 at a pull of 1."""
    rng = np.random.default_rng(0)
    truth = (
        rng.standard_normal((500, 1)) * [1, -1, 1, -1, 1, 1, -1, 1] + 0.8 * rng.standard_normal((500, 8))
    ) / 1.28
    missing = rng.logistic(size=truth.shape) < pull * truth - 1
    assert abs((complete(np.where(missing, np.nan, truth)) - truth)[missing].mean()) < limit


def test_degenerate_tables_are_filled():
    assert complete(np.array([[1, 5], [np.nan, 5], [np.nan, np.nan], [3, 5]]))[2] == pytest.approx(
        [2, 5], abs=0.7
    )
    assert complete(np.array([[2.0], [np.nan]]))[1, 0] == pytest.approx(2)
    np.testing.assert_array_equal(complete(np.eye(3)), np.eye(3))


def test_ordered_columns_are_read_as_time():
    truth = np.random.default_rng(0).standard_normal((6, 60)).cumsum(1)
    given = np.where(np.random.default_rng(1).random(truth.shape) < 0.1, np.nan, truth)
    assert np.abs(complete(given, ordered=True) - truth).mean() < 0.7 * np.abs(complete(given) - truth).mean()


@pytest.mark.parametrize("method", ["softimpute", "knn", "did", np.nan_to_num])
def test_other_methods_fill_too(method):
    truth, given = table(rows=40, share=0.1)
    filled = complete(given, method)
    assert np.isfinite(filled).all()
    np.testing.assert_array_equal(filled[~np.isnan(given)], truth[~np.isnan(given)])


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ([[1, np.nan], [2, np.nan]], {}, "Column 1 has no observed value.*Drop it"),
        ([[1, np.inf], [2, np.nan]], {}, "Column 1 is infinite in 1 cell: row 0"),
        ([1, np.nan], {}, "two dimensions"),
        ([[1, 2], [2, np.nan]], {"quantiles": [95]}, "between 0 and 1"),
        ([[1, 2], [2, np.nan]], {"quantiles": [0.5], "method": "knn"}, "predicts no distribution"),
        (pd.DataFrame({"a": ["x", None]}), {}, "no column of numbers"),
    ],
)
def test_bad_input_is_explained(matrix, options, message):
    with pytest.raises(PanelError, match=message):
        complete(matrix, **options)
