import numpy as np
import pandas as pd

from mfcausal.methods import DiD
from placebo import planning, publish
from placebo.planning import kept_promises, summarise, trials


def test_trials_end_in_an_unseen_block_and_are_scored():
    panel = pd.DataFrame(100 + np.random.default_rng(0).normal(size=(12, 24)))
    draws = list(trials({"a": panel, "b": panel, "too short": panel.iloc[:, :5]}, 1, 0))
    assert [draw.design for draw in draws] == ["a", "b"]
    assert all(draw.hidden[0, -1] and not draw.hidden[:, :10].any() for draw in draws)
    rows = [{"design": d.design, "method": "did", "failure": ""} | kept_promises(DiD(), d) for d in draws]
    assert np.mean([row["finalists_detected"] for row in rows]) > 0.5
    assert summarise(pd.DataFrame(rows))["Plans"].tolist() == ["2"] * 3


def test_the_command_publishes_its_table(tmp_path, monkeypatch):
    page = tmp_path / "docs" / "planning.md"
    page.parent.mkdir()
    page.write_text((publish.ROOT / "docs" / "planning.md").read_text("utf-8"), "utf-8")
    panel = pd.DataFrame(100 + np.random.default_rng(0).normal(size=(8, 10)))
    monkeypatch.setattr(publish, "ROOT", tmp_path)
    monkeypatch.setattr(planning, "build_panels", lambda: {"a": panel, "b": panel + 1})
    options = ["--methods", "did", "--draws", "1", "--jobs", "1", "--out", str(tmp_path), "--publish"]
    monkeypatch.setattr("sys.argv", ["planning", *options])
    planning.main()
    assert "2 panels, 1 draw each; 0 could not be planned" in page.read_text("utf-8")
