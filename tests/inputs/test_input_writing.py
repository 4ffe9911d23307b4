import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mfcausal import PanelError
from mfcausal.files import atomic_path, write_table
from mfcausal.text import count, name_some, number, period_text

LABELS = ["=1+1", "@sum", "+cmd", "-3", "<b>", "#N/A"]
TABLE = pd.DataFrame({"=x": np.arange(-3.0, 3)}, pd.Index(LABELS, name="unit"))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(RuntimeError), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_formulas_stay_text_in_csv(tmp_path):
    write_table(TABLE, tmp_path / "a.csv")
    lines = (tmp_path / "a.csv").read_text().splitlines()
    assert lines == ["unit,'=x", "'=1+1,-3.0", "'@sum,-2.0", "'+cmd,-1.0", "-3,0.0", "<b>,1.0", "#N/A,2.0"]


def test_formulas_stay_text_in_excel(tmp_path):
    write_table(TABLE, tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(label, "s") for label in LABELS]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".json"])
@pytest.mark.parametrize(
    "times",
    [pd.period_range("2020Q1", periods=2, freq="Q"), pd.date_range("2020", periods=2, tz="Asia/Tokyo")],
)
def test_any_period_can_be_written(suffix, times, tmp_path):
    write_table(pd.DataFrame(1.0, times.rename("time"), times), tmp_path / f"a{suffix}")
    read = {".xlsx": pd.read_excel, ".parquet": pd.read_parquet, ".json": pd.read_json}.get(
        suffix, pd.read_csv
    )
    assert [str(cell)[:3] for cell in read(tmp_path / f"a{suffix}").iloc[:, 0]] in (
        ["202"] * 2,
        ["201", "202"],
    )


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(PanelError, match=r"suffixes are \.csv"):
        write_table(TABLE, tmp_path / "a.doc")


def test_wording():
    assert [count(1, "unit"), count(1200, "unit")] == ["1 unit", "1,200 units"]
    assert [name_some("a"), name_some("abc"), name_some("abcd", 2)] == ["a", "a, b and c", "a, b and 2 more"]
    assert [period_text(1989.0), period_text(datetime.datetime(2020, 1, 2))] == ["1989", "2020-01-02"]
    numbers = [-15.6054, 1234567.8, 0.000123456, 2e-9, np.nan, np.inf]
    assert list(map(number, numbers)) == ["-15.61", "1,234,568", "0.0001235", "2e-09", "n/a", "inf"]
