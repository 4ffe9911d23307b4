import numpy as np
import pandas as pd
import pytest

from mfcausal.scoring import mean_ratio, mean_with_margin, min_max, placebo_mask, rank, ratios, score


def by_design(**designs):
    frames = {name: pd.DataFrame(columns, dtype=float) for name, columns in designs.items()}
    return pd.concat(frames, names=["design", "draw"])


def test_errors_count_hidden_cells_only():
    truth, filled = np.array([[1.0, 2, 3]]), np.array([[99.0, 5, 2]])
    found = score(truth, filled, np.array([[False, True, True]]))
    assert found == pytest.approx({"block_rmse": 5**0.5, "effect_error": 1, "signed_error": -1})


def test_min_max_runs_from_best_to_worst_and_drops_ties():
    scores = min_max(pd.DataFrame([[1.0, 2, 5], [3, 3, 3], [0, 0, 0]]))
    assert scores.to_numpy().tolist() == [[0, 0.25, 1]]


def test_a_failure_ranks_worst_and_is_counted():
    errors = pd.DataFrame({"steady": [2.0, 2, np.nan], "flaky": [1, np.nan, np.nan]})
    assert min_max(errors).to_numpy().tolist() == [[1, 0], [0, 1]]
    assert rank(errors)["failures"].to_dict() == {"steady": 1, "flaky": 2}


def test_designs_count_equally_and_their_errors_add_in_squares():
    table = mean_with_margin(by_design(small={"a": [0, 2]}, large={"a": [9, 11, 9, 11]}))
    assert table.loc["a"].tolist() == pytest.approx([5.5, 1.96 * np.sqrt(1 + 1 / 3) / 2])


def test_one_draw_has_no_interval():
    assert rank(pd.DataFrame({"a": [1.0], "b": [2.0]}))["margin"].isna().all()


def test_the_gap_is_to_the_best_other_method():
    table = rank(pd.DataFrame({"c": [4.0, 4], "a": [0, 0], "b": [1, 3], "x": [9, 9]}), among="abc")
    assert list(table.index) == ["a", "b", "c", "x"]
    assert table["rival"].tolist()[:3] == ["b", "a", "a"]
    assert table["gap"].tolist()[:3] == [-0.5, 0.5, 1]
    assert table.loc["a", "gap_margin"] == pytest.approx(1.96 * 0.25)
    assert np.isnan(table.loc["x", "score"]) and table.loc["x", "error"] == 9


def test_ratios_are_of_means_over_shared_draws_and_average_geometrically():
    errors = by_design(one={"a": [1, 3, np.nan], "ref": [1, 7, 50]}, two={"a": [8, 8], "ref": [1, 1]})
    assert ratios(errors, "ref")["a"].tolist() == [0.5, 8]
    assert mean_ratio(errors, "ref").loc["a", "ratio"] == pytest.approx(2)


def test_the_interval_of_a_ratio_covers():
    rng = np.random.default_rng(0)
    hits = 0
    for _ in range(100):
        errors = pd.DataFrame(rng.exponential(size=(150, 1)) + rng.exponential(size=(150, 2))) * [0.7, 1]
        _, lower, upper = mean_ratio(errors, 1).loc[0]
        hits += lower < 0.7 < upper
    assert 89 <= hits <= 99


@pytest.mark.parametrize("shape", [(3, 3), (4, 6), (60, 100)])
def test_masks_take_turns_and_leave_controls_and_a_past(shape):
    rng = np.random.default_rng(0)
    units, periods = shape
    for turn in range(30):
        hidden = placebo_mask(shape, turn, rng)
        lengths = hidden.sum(axis=1)[hidden.any(axis=1)]
        assert len(lengths) == max(1, [1, units // 6, units // 2][turn % 3])
        assert lengths.max() <= round(0.35 * periods)
        assert (np.diff(hidden.astype(int)) >= 0).all()
        if turn % 3 < 2:
            assert lengths.min() == lengths.max() >= round(0.1 * periods)
