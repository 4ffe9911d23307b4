import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal import PanelError
from mfcausal.plots import plot_comparison

CALIFORNIA = mfcausal.datasets.california()


def zeros(matrix):
    return np.nan_to_num(matrix)


def test_rows_are_att_results_ranked_by_placebo_error():
    table = mfcausal.compare(CALIFORNIA, "California", 1989, methods=[zeros, "did", "sdid"], level=0.9)
    assert table.index[:2].tolist() == ["sdid", "did"]
    assert table["score"].iloc[-1] == 1 and table["score"].is_monotonic_increasing
    result = mfcausal.att(CALIFORNIA, "California", 1989, method="sdid", level=0.9)
    assert table.loc["sdid", ["att", "lower", "upper"]].tolist() == pytest.approx([result.att, *result.ci])
    ax = plot_comparison(table)
    assert [label.get_text() for label in ax.get_yticklabels()][:2] == ["SDiD", "DiD"]
    assert "90% interval" in ax.get_xlabel()


def test_placebo_error_is_that_of_each_control_in_turn():
    donors = CALIFORNIA.drop("California")[:8]
    table = mfcausal.compare(CALIFORNIA.loc[[*donors.index, "California"]], "California", 1989, methods="did")
    errors = [
        mfcausal.att(donors, state, 1989, method="did", level=None).block_rmse for state in donors.index
    ]
    assert table.loc["did", "placebo_rmse"] == pytest.approx(np.mean(errors))


def test_treated_values_do_not_move_the_ranking():
    changed = CALIFORNIA.copy()
    changed.loc["California", 1989:] += 500
    tables = [
        mfcausal.compare(p, "California", 1989, methods=["sc", "did"], draws=5) for p in (CALIFORNIA, changed)
    ]
    pd.testing.assert_frame_equal(*(table[["placebo_rmse", "score"]] for table in tables))


def test_slow_methods_only_when_asked_for():
    table = mfcausal.compare(CALIFORNIA.iloc[:8, 12:22], "California", 1989, draws=2, level=None)
    assert "matrixformer" in table.index and "hyperimpute" not in table.index
    assert table["placebo_rmse"].notna().all() and table["se"].isna().all()


def test_no_never_treated_units_and_a_method_that_needs_them():
    panel = np.random.default_rng(0).normal(size=(6, 16))
    table = mfcausal.compare(panel, {unit: 9 + unit for unit in range(6)}, methods=["sdid", "did"])
    assert np.isfinite(table.loc["did", ["att", "placebo_rmse"]]).all()


def test_a_method_that_fails_comes_last_with_its_reason():
    def refuse(matrix):
        raise PanelError("Not for this design.")

    table = mfcausal.compare(CALIFORNIA, "California", 1989, methods={"mine": refuse, "DiD": "did"}, draws=3)
    assert table.index.tolist() == ["DiD", "mine"] and np.isnan(table.loc["mine", "att"])
    assert "Not for this design" in " ".join(table.attrs["notes"])
    plot_comparison(table).figure.draw_without_rendering()
    with pytest.raises(PanelError, match="Not for this design"):
        mfcausal.compare(CALIFORNIA, "California", 1989, methods=refuse)


@pytest.mark.parametrize(
    ("settings", "message"), [({"methods": []}, "is empty"), ({"draws": 0}, "draws must be")]
)
def test_bad_settings(settings, message):
    with pytest.raises(PanelError, match=message):
        mfcausal.compare(CALIFORNIA, "California", 1989, **settings)
