"""`python -m placebo.coverage`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from placebo.coverage import tables
from placebo.coverage.__main__ import main


def test_exact_intervals_score_their_level_and_textbook_power():
    errors = stats.norm.ppf((np.arange(1000) + 0.5) / 1000)
    exact = pd.DataFrame({"study": "cps", "design": "a", "draw": range(1000), "error": errors, "df": 1e9})
    exact = exact.assign(**dict.fromkeys(tables.KINDS, 1.0))
    rows = tables.scored(pd.concat([exact.assign(method="sdid", se=1.0), exact.assign(method="did", se=2.0)]))
    reference, wide = tables.coverage_table(rows).to_dict("records")
    assert (reference["ATT 95%"], reference["ATT 80%"], wide["Width"]) == ("95.0 ± 1.4", "80.0", "2.00")
    assert tables.power_curves(rows).loc[("cps", "sdid"), 2.0] == pytest.approx(0.516, abs=0.002)


def test_command_prints_tables_and_draws_figures(tmp_path, capsys):
    main(["--draws", "1", "--methods", "did", "--jobs", "1", "--out", str(tmp_path)])
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("California", "Kansas", "Cumulative", "growing"))
    assert (tmp_path / "coverage_calibration.png").stat().st_size > 0
    assert pd.read_csv(tmp_path / "coverage_draws.csv")["se"].gt(0).all()
