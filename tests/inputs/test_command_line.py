import io
import json
import shlex
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal.cli import main, progress
from mfcausal.cli.parser import COMMANDS, METHOD_NAMES, PLOT_KINDS, build_parser

LONG = "sales.csv --unit city --time year --outcome sales"


@pytest.fixture
def run(long, wide, tmp_path, monkeypatch, capsys):
    """Run a command beside sales.csv and wide.csv; return what it prints, or its one message."""
    monkeypatch.chdir(tmp_path)
    long.assign(start=np.where(long.city == "Lima", 2008, 0)).to_csv("sales.csv", index=False)
    wide.to_csv("wide.csv")

    def command(line, status=0):
        try:
            code = main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == status, err
        assert not status or (not out and err.count("\n") == 1)
        return err if status else out

    return command


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    "line",
    [
        f"{LONG} --treated promo",
        f"{LONG} --treated lima --post 2008",
        f"{LONG} --treated Lima=2008",
        f"{LONG} --adoption start",
        "wide.csv --treated Lima --post 2008 2009,2010 --post 2011",
    ],
)
def test_att_agrees_with_python(line, run, wide):
    expected = mfcausal.att(wide, "Lima", 2008, method="sdid")
    answer = strict(run(f"att {line} --method sdid --json"))
    assert [answer[key] for key in ("att", "se", "ci", "p_value")] == [
        expected.att,
        expected.se,
        list(expected.ci),
        expected.p_value,
    ]


def test_the_default_method_on_bundled_data(run):
    answer = strict(run("att california --treated California --post 1989 --device cpu --json"))
    assert answer["att"] == mfcausal.att(mfcausal.datasets.california(), "California", 1989).att


def test_commas_separate_names_unless_a_name_has_one(run, wide):
    wide.rename(index={"Oslo": "Oslo, NO"}).to_csv("wide.csv")
    text = run("att wide.csv --treated 'Oslo, NO' Lima,Rome --post 2008 --method did")
    assert "3 units (Oslo, NO, Lima and Rome)" in text


def test_json_has_null_for_what_is_not_finite(run):
    line = "att wide.csv --treated Lima --post 2008 --method did --json"
    assert strict(run(f"{line} --level none"))["ci"] == [None, None]
    assert strict(run(f"{line} --alternative greater --by time"))["by"][0]["upper"] is None


def test_att_writes_its_files(run, tmp_path):
    line = f"att {LONG} --treated promo --method did"
    text = run(
        f"{line} --by time --cumulative --out by.csv --counterfactual out/c.xlsx --plot p.svg --spend 10"
    )
    assert "Per unit of spend" in text
    assert pd.read_csv("by.csv").cells.tolist() == [1, 2, 3, 4]
    assert pd.read_excel("out/c.xlsx", index_col=0).shape == (8, 12)
    assert "<svg" in (tmp_path / "p.svg").read_text()
    run(f"{line} --out t.tex --report r.html")
    assert "tabular" in (tmp_path / "t.tex").read_text()
    assert "Lima" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_diagnose(run):
    answer = strict(run(f"diagnose {LONG} --treated promo --method did --json --out placebos.csv"))
    assert answer["passed"] in (True, False)
    assert len(answer["placebos"]) == len(pd.read_csv("placebos.csv")) > 1


def test_compare(run, wide):
    expected = mfcausal.compare(wide, "Lima", 2008, methods=["did", "sc"], draws=3)
    answer = strict(run(f"compare {LONG} --treated promo --methods did,sc --draws 3 --jobs 1 --json"))
    assert {row["method"]: row["att"] for row in answer["methods"]} == expected["att"].to_dict()


def test_power(run, wide):
    expected = mfcausal.power(wide, ["Lima", "Oslo"], 2, method="did")
    answer = strict(run("power wide.csv --treated Lima Oslo --periods 2 --method did --jobs 1 --json"))
    assert answer["mde"] == expected.mde


def test_a_dask_cluster_gives_the_same_numbers(run):
    distributed = pytest.importorskip("distributed")
    line = "power wide.csv --treated Lima --periods 2 3 --method did --json"
    with distributed.LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster:
        on_cluster = strict(run(f"{line} --scheduler {cluster.scheduler_address}"))
    assert on_cluster == strict(run(f"{line} --jobs 1"))


def test_select(run):
    line = "select wide.csv --size 2 --periods 2 --required Rome --top 2 --method did --jobs 1"
    assert all("Rome" in row["units"] for row in strict(run(f"{line} --json"))["sets"])
    assert "mde_percent" in run(f"{line} --out sets.csv")
    assert pd.read_csv("sets.csv").units.str.contains("; ").all()


def test_complete_fills_numbers_and_keeps_labels(run, tmp_path):
    rows = [f"00{n};{n + 10};=x;{n},5;{'' if n == 3 else 2 * n}" for n in range(9)]
    (tmp_path / "t.csv").write_text("\n".join(["code;id;note;a;b", *rows]))
    filled = pd.read_csv(io.StringIO(run("complete t.csv --labels id --method knn")), dtype={"code": str})
    assert filled.iloc[2].tolist() == ["002", 12, "'=x", 2.5, 4]
    assert 2 < filled.b[3] < 10
    assert "Filled 1 cell in 2 numeric columns" in run(
        "complete t.csv --labels id --quantiles 0.1 0.9 --out f.csv"
    )
    low, best, high = (pd.read_csv(name).b[3] for name in ("f.q0.1.csv", "f.csv", "f.q0.9.csv"))
    assert low < best < high


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required: COMMAND"),
        ("att nowhere.csv --treated a --post 1", "no file 'nowhere.csv'"),
        ("att . --treated a --post 1", "Cannot read"),
        ("att wide.csv --treated Lima", "--post is missing"),
        ("att wide.csv --treated Lma --post 2008", "nearest is 'Lima'"),
        ("att wide.csv --treated Lima=2008 Lima=2009", "more than one start"),
        ("att wide.csv --treated Lima --post 2008 --level 95", "0.95"),
        ("att wide.csv --treated Lima --post 2008 --level 95%", "0.95"),
        ("att wide.csv --treated Lima --post 2008 --method sdd", "'sdid'"),
        ("att wide.csv --treated Lima --post 2008 --device abacus", "abacus"),
        ("att wide.csv --treated Lima --post 2008 --cumulative", "needs --by"),
        ("att wide.csv --encoding klingon", "klingon"),
        ("att sales.csv --treated promo", "--unit, --time and --outcome"),
        ("att wide.csv --plot p.doc", ".png"),
        ("att wide.csv --report sales.csv", ".html"),
        ("att wide.csv --out a.csv --counterfactual a.csv", "overwrite the file of --out"),
        ("att wide.csv --out sales.csv/a.csv", "Cannot write"),
        ("complete wide.csv --quantiles 0.1", "Add --out"),
        ("power wide.csv --treated Lima --periods 0 --method did", "periods"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(line, message, run):
    assert message in run(line, status=2)


@pytest.mark.parametrize("out", ["wide.csv", "./x/../wide.csv", "link.csv", "hard.csv"])
def test_the_input_is_never_overwritten(out, run, tmp_path):
    (tmp_path / "link.csv").symlink_to("wide.csv")
    (tmp_path / "hard.csv").hardlink_to("wide.csv")
    assert "would overwrite the input file" in run(f"complete wide.csv --method knn --out {out}", status=2)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_examples_that_parse(command, run):
    examples = run(f"{command} --help").partition("examples:\n")[2].splitlines()
    assert {build_parser().parse_args(shlex.split(line)[1:]).command for line in examples} == {command}


def test_help_lists_the_real_names():
    from mfcausal.plots import KINDS

    assert (tuple(mfcausal.methods.METHODS), tuple(KINDS)) == (METHOD_NAMES, PLOT_KINDS)


def imports_of(arguments, **options):
    command = [sys.executable, "-X", "importtime", "-m", "mfcausal", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_nothing_heavy():
    assert not imports_of("att --help")[1] & {"numpy", "pandas"}


def test_a_classical_estimate_from_standard_input_loads_little(wide):
    out, loaded = imports_of("att - --treated Lima --post 2008 --method sdid --json", input=wide.to_csv())
    assert strict(out)["cells"] == 4
    assert not loaded & {"torch", "matplotlib", "sklearn", "statsmodels", "scipy.stats"}


def test_long_work_shows_a_sign_of_life(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    seen = ""
    with progress.heartbeat("Running", show=True):
        for _ in range(1000):
            time.sleep(0.01)
            if seen := capsys.readouterr().err:
                break
    assert seen.startswith("Running: ")
