from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from mfcausal import PanelError
from placebo import records, summary
from placebo.command import guarded
from placebo.contestants import contestants
from placebo.publish import publish_table, to_markdown
from placebo.runner import run
from placebo.studies import PAPER


def command(name, out, *options):
    import_module(f"placebo.{name}").main(
        [*map(str, options), "--draws", "1", "--jobs", "1", "--out", str(out)]
    )


def test_california_gives_the_effect_the_ranking_and_the_pictures(tmp_path, capsys):
    command("california", tmp_path, "--staggered")
    printed = capsys.readouterr().out
    assert "95%" in printed and "HyperImpute" in printed
    assert "python -m placebo.california --staggered --draws 100" in printed
    ranking = pd.read_csv(tmp_path / "california_staggered_ranking.csv").dropna(subset="score")
    assert ranking.groupby(["lineup", "metric"]).size().tolist() == [7] * 6
    assert len(pd.read_csv(tmp_path / "california_staggered_draws.csv")) == 5 * 13
    assert r"$\pm$" in (tmp_path / "california_staggered.tex").read_text()
    assert "| MatrixFormer |" in (tmp_path / "california_staggered.md").read_text("utf-8")
    assert len(list(tmp_path.glob("*.png"))) == 3


@pytest.mark.parametrize(
    ("name", "methods", "draws"),
    [
        ("__main__", "sdid did", 20),
        ("kansas", "did", 1),
        ("cps", "sc did", 9),
        ("selection", "did", 8),
        ("skew", "did", 6),
        ("stress", "sdid did", 16),
        ("tables", "knn", 90),
    ],
)
def test_each_command_runs_one_draw_of_chosen_methods(tmp_path, name, methods, draws):
    command(name, tmp_path, "--methods", *methods.split())
    (path,) = tmp_path.glob("*_draws.csv")
    results = pd.read_csv(path)
    assert results["method"].value_counts().to_dict() == dict.fromkeys(methods.split(), draws)
    assert results["failure"].isna().all()


def test_a_panels_name_stays_text(tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(8, 9))).to_csv(
        tmp_path / "=a&b_$1$.csv", index_label="unit"
    )
    command("real", tmp_path / "out", tmp_path, "--methods", "matrixformer", "sdid")
    assert r"=a\&b\_\$1\$" in (tmp_path / "out" / "real_folder.tex").read_text()
    assert "'=a&b" in (tmp_path / "out" / "real_folder_draws.csv").read_text()


def test_bad_input_is_one_message_and_status_two(tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:
        guarded(lambda: command("real", tmp_path, tmp_path / "absent"))
    assert stop.value.code == 2
    assert "no CSV file in" in capsys.readouterr().err


def test_the_strongest_line_up_takes_the_best_version_in_each_design():
    index = pd.MultiIndex.from_product([["one", "two"], [0, 1]], names=["design", "draw"])
    errors = pd.DataFrame({"did": [1.0, 3, 5, 5], "did-paper": [2.5, 2.5, 6, 1]}, index)
    assert summary.with_best_versions(errors)["did-best"].tolist() == [1, 3, 6, 1]


@pytest.fixture(scope="module")
def committed():
    return records.load()


def test_committed_results_hold_all_draws_and_come_back_when_rerun(committed):
    assert sum(len(committed[name].groupby(["design", "draw"])) for name in PAPER) == 3000
    for name, study in PAPER.items():
        again = run(study.draws(1, 0), contestants(["sdid", "sc-not-yet"]), jobs=1, progress=False)
        both = again.merge(committed[name], on=["design", "draw", "method"])
        assert len(both) == len(again)
        np.testing.assert_allclose(both["block_rmse_x"], both["block_rmse_y"], rtol=1e-4)


def test_sdid_on_the_staggered_draws_matches_the_reference_figures(committed):
    errors = summary.errors_of(committed["california"], "block_rmse").loc["staggered"].mean()
    assert errors[["sdid", "sdid-paper"]].tolist() == pytest.approx([13.35, 16.00], abs=0.02)


def test_publishing_replaces_one_table_and_nothing_else(tmp_path):
    page = tmp_path / "page.md"
    other = "<!-- table: b -->\nkept\n<!-- /table -->\n"
    page.write_text(f"top\n<!-- table: a -->\nold\n<!-- /table -->\n{other}")
    table = to_markdown(pd.DataFrame({"x": ["p|q"]}))
    for _ in range(2):
        publish_table(page, "a", table)
    assert (
        page.read_text() == f"top\n<!-- table: a -->\n\n| x |\n| --- |\n| p\\|q |\n\n<!-- /table -->\n{other}"
    )
    with pytest.raises(PanelError, match="no place for this table"):
        publish_table(page, "c", table)


def test_the_regression_step_is_measured_on_freshly_trained_experts(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("placebo.regression_step.ablation", lambda folder: PAPER["kansas"])
    command("regression_step", tmp_path, "--steps", 1)
    header, _, row = capsys.readouterr().out.split("effect error\n")[1].splitlines()[:3]
    assert "With the step" in header and "Attention alone" in header and row.count(" / ") == 2
