"""Files as people save them read like clean ones, or say why not."""

import gzip

import numpy as np
import pandas as pd
import pytest

from mfcausal import PanelError
from mfcausal.panel import read_panel, read_table


def money(form):
    return lambda d: d.assign(sales=d.sales.map(form)).to_csv(index=False)


def european(d):
    swap = str.maketrans(",.", ".,")
    return d.assign(sales=[f"{x:,.2f} €".translate(swap) for x in d.sales]).to_csv(index=False, sep=";")


def plain(d):
    return d.to_csv(index=False)


TEXTS = {
    "clean": plain,
    "with the index": lambda d: d.to_csv(),
    "semicolons": lambda d: d.to_csv(index=False, sep=";"),
    "tabs": lambda d: d.to_csv(index=False, sep="\t"),
    "bars": lambda d: d.to_csv(index=False, sep="|"),
    "decimal commas": lambda d: d.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda d: d.to_csv(index=False, decimal=","),
    "euros": european,
    "dollars": money("${:,.2f}".format),
    "thin spaces": money(lambda x: f"{x:_.2f}".replace("_", "\N{NARROW NO-BREAK SPACE}")),
    "all quoted": lambda d: d.to_csv(index=False, quoting=1),
    "byte-order mark": lambda d: "\N{BYTE ORDER MARK}" + plain(d),
    "Windows": lambda d: "sep=,\r\n" + plain(d).replace("\n", "\r\n"),
    "old Mac": lambda d: plain(d).replace("\n", "\r"),
    "title": lambda d: "Sales by city,,,\nExported,2024-01-01,,\n,,,\n" + plain(d),
    "title with commas": lambda d: "Sales, by city, by year, in kroner\n\n" + plain(d),
    "comments": lambda d: "# source: tills, web, phone, post\n" + plain(d),
    "blank rows": lambda d: plain(d).replace("\nRome", "\n\n,,,\n  \nRome"),
    "footnote and total": lambda d: plain(d) + "Total,,99999,4\nSource: tills\n",
    "files joined": lambda d: plain(d[:40]) + plain(d[40:]),
    "spaces": lambda d: plain(d).replace(",", " , "),
    "spaces before quotes": lambda d: d.to_csv(index=False, quoting=2).replace(",", ", "),
    "trailing commas": lambda d: plain(d).replace("0\n", "0,,\n"),
    "short rows": lambda d: (
        d.assign(remark=np.where(d.promo, "ad", "")).to_csv(index=False).replace(",\n", "\n")
    ),
    "commas in labels": lambda d: d.assign(city=d.city + ", EU").to_csv(index=False, sep=";"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_files(form, long, keys, clean, same, tmp_path):
    path = tmp_path / "sales.csv"
    path.write_bytes(TEXTS[form](long).encode())
    panel = read_panel(path, "promo", **keys)
    same(panel, clean)
    assert list(panel.periods) == list(clean.periods)


def test_other_formats(long, keys, clean, same, tmp_path):
    long.set_index(["city", "year"]).to_parquet(tmp_path / "a.parquet")
    coded = long.assign(city=long.city.astype("category"))
    coded.to_stata(tmp_path / "a.dta", write_index=False, value_labels={"promo": {0: "off", 1: "on"}})
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(plain(long).encode()))
    with pd.ExcelWriter(tmp_path / "a.XLSX", engine="openpyxl") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Cover", index=False)
        long.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    for path in tmp_path.iterdir():
        panel = read_panel(str(path), "promo", **keys)
        same(panel, clean)
        assert list(panel.units) == list(clean.units)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("turn", [lambda w: w, lambda w: w.T, lambda w: w.rename_axis(None)])
def test_wide_files(suffix, turn, wide, clean, same, tmp_path):
    path = tmp_path / f"wide{suffix}"
    turn(wide).to_csv(path) if suffix == ".csv" else turn(wide).to_excel(path)
    same(read_panel(path, "Lima", 2008), clean)


def test_a_very_wide_file(tmp_path, same):
    frame = pd.DataFrame(np.arange(1800.0).reshape(3, 600), list("abc"), pd.date_range("2020", periods=600))
    frame.iloc[0, 5] = np.nan
    frame.to_csv(tmp_path / "wide.csv")
    same(read_panel(tmp_path / "wide.csv", "a", "2021-01-01"), read_panel(frame, "a", "2021-01-01"))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("labels", [["NA", "null", "None", "nan"], ["007", "07", "7", "70"]])
def test_labels_stay_labels(suffix, labels, long, keys, tmp_path):
    frame = long[:48].assign(city=np.repeat(labels, 12))
    path = tmp_path / f"sales{suffix}"
    frame.to_csv(path, index=False) if suffix == ".csv" else frame.to_excel(path, index=False)
    panel = read_panel(path, labels[0], 2008, **keys)
    assert list(panel.units[panel.listing]) == labels
    assert list(panel.units[panel.treated.any(axis=1)]) == labels[:1]


def outcomes(tmp_path, texts, delimiter, **options):
    rows = [("a", 1), ("a", 2), ("b", 1), ("b", 2)]
    frame = pd.DataFrame(rows, columns=["u", "t"]).assign(y=texts)
    frame.to_csv(tmp_path / "y.csv", sep=delimiter, index=False)
    panel = read_panel(read_table(tmp_path / "y.csv", **options), "a", 2, unit="u", time="t", outcome="y")
    return panel.outcome[panel.listing].ravel()


@pytest.mark.parametrize(
    ("texts", "delimiter", "values"),
    [
        (["1,234", "987", "12,345", "$12"], ",", [1234, 987, 12345, 12]),
        (["1.234", "987", "12.345", "1"], ",", [1.234, 987, 12.345, 1]),
        (["1.234", "9,5", "1.200.000", "1"], ";", [1234, 9.5, 1.2e6, 1]),
        (["1,234", "0,123", "5", "1"], ";", [1.234, 0.123, 5, 1]),
        (["(1,200.50)", "\N{MINUS SIGN}3", "NA", "1,23,456"], ",", [-1200.5, -3, np.nan, 123456]),
        (["12%", "7.5 %", ".", "1e-3%"], "\t", [12, 7.5, np.nan, 0.001]),
    ],
)
def test_numbers(texts, delimiter, values, tmp_path):
    np.testing.assert_array_equal(outcomes(tmp_path, texts, delimiter), values)


@pytest.mark.parametrize(("text", "delimiter"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
def test_an_ambiguous_number_needs_the_decimal_mark(text, delimiter, tmp_path):
    texts = [text, "987", "12", "1"]
    with pytest.raises(PanelError, match=rf"ambiguous in 1 cell: '{text}' at \(a, 1\).*--decimal"):
        outcomes(tmp_path, texts, delimiter)
    assert {outcomes(tmp_path, texts, delimiter, decimal=mark)[0] for mark in ".,"} == {1.234, 1234}


@pytest.mark.parametrize("texts", [["1.5", "2,5", "3.25", "1"], ["$1", "€2", "$3", "$4"]])
def test_mixed_conventions_are_refused(texts, tmp_path):
    with pytest.raises(PanelError, match=f"not a number in 1 cell: '{texts[1]}'"):
        outcomes(tmp_path, texts, ";")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named(encoding, long, keys, clean, same, tmp_path):
    path = tmp_path / "sales.csv"
    path.write_bytes(plain(long).replace("Rome", "Zürich").encode(encoding))
    with pytest.raises(PanelError, match="not text in the utf-8 encoding"):
        read_panel(path, "promo", **keys)
    same(read_panel(read_table(path, encoding=encoding), "promo", **keys), clean)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", None, "no file"),
        ("a.csv", "", "no rows"),
        ("a.csv", "city,year,sales,promo\n", "no rows"),
        ("a.csv", "city year sales\nOslo 2000 1\n", "only one column"),
        (
            "a.csv",
            "city,year,sales\nOslo,2000,5\nOslo,2001,1,234\nOslo,2002,6\n",
            "4 fields.*'Oslo,2001,1,234'",
        ),
        ("a.csv", 'city,year,sales\nOslo,2000,5\n"Oslo,2001,1\nOslo,2002,6\n', "never closed"),
        ("a.csv", 'year,sales,city\n2000,5,Oslo\n2001,1,"Oslo\n2002,6,Oslo\n', "never closed"),
        ("a.csv", "city,year,sales\nOslo,2000,1,234\nOslo,2001,1,234\n", "4 fields under a header with 3"),
        ("a.csv", "1.5,0.2,7\n2.5,,8\n3.5,0.4,9\n", "no header"),
        ("a.xlsx", "text", "Cannot read a.xlsx"),
        ("a.parquet", "text", "Cannot read a.parquet"),
        ("a.dta", "text", "Cannot read a.dta"),
        ("a.pkl", "text", "Cannot read .pkl files"),
    ],
)
def test_unreadable_files(name, content, message, keys, tmp_path):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(PanelError, match=message):
        read_panel(tmp_path / name, "promo", **keys)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2_000_000_001)
    with pytest.raises(PanelError, match="limit is 2,000,000,000"):
        read_table(tmp_path / "huge.csv")


def test_short_rows_keep_their_place(tmp_path):
    (tmp_path / "a.csv").write_text('a,b,c\n1,"x\ny",z\n\n2\n3,x,z\n4,x\n5,x,z\n')
    assert read_table(tmp_path / "a.csv")["a"].tolist() == list("12345")
