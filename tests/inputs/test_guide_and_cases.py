"""The guide's code runs, and so does every published study's data, as it is."""

import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from mfcausal.cli import main
from placebo import cases

GUIDE = Path(__file__).parents[2] / "docs" / "guide.md"


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Run the code of the section with this title, and return its variables."""
    monkeypatch.chdir(tmp_path)

    def run(title):
        (section,) = [part for part in GUIDE.read_text("utf-8").split("\n## ") if part.startswith(title)]
        variables = {}
        exec("\n".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)), variables)
        return variables

    yield run
    plt.close("all")


def test_one_treated_unit(example):
    assert -35 < example("One treated unit")["result"].att < -8


def test_staggered_adoption(example):
    found = example("Staggered adoption")
    assert found["result"].by("cohort").index.tolist() == list(range(2006, 2011))
    assert found["result"].att == pytest.approx(0.07, abs=0.1)


def test_the_geo_test_recovers_its_planted_lift(example, tmp_path):
    found = example("A geo test")
    assert found["result"].percent == pytest.approx(8, abs=3)
    assert found["result"].p_value < 0.05
    assert found["chosen"][0] in (tmp_path / "campaign.html").read_text("utf-8")


@pytest.mark.parametrize("name", cases.CASES)
def test_each_case_runs_from_one_line_and_one_command(name, shared, capsys):
    case, path = cases.CASES[name], shared / "cases" / f"{name}.csv"
    result = case.estimator("matrixformer", 0.95)(path)
    assert result.ci[0] < result.att < result.ci[1]
    options = f"--unit {case.unit} --time year --outcome {case.outcome} --treated {case.treated} --json"
    assert main(["att", str(path), *options.split()]) == 0
    assert json.loads(capsys.readouterr().out)["ci"] == list(result.ci)


def test_like_for_like_checks_reproduce_the_published_figures(shared, monkeypatch):
    monkeypatch.setattr(cases, "SHOWN", ("sc", "did"))
    table = cases.checks({name: shared / "cases" / f"{name}.csv" for name in ("basque", "mpdta")})
    last = table.groupby("Study").last()
    assert last.loc["basque", "SC"] == "-0.6996"
    assert float(last.loc["mpdta", "DiD"]) == pytest.approx(-0.031, abs=5e-5)
