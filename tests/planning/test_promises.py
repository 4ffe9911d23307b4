import numpy as np
import pandas as pd

from mfcausal.methods import DiD
from placebo.planning import kept_promises, summarise, trials


def test_trials_end_in_an_unseen_block_and_are_scored():
    panel = pd.DataFrame(100 + np.random.default_rng(0).normal(size=(12, 24)))
    draws = list(trials({"a": panel, "b": panel, "too short": panel.iloc[:, :5]}, 1, 0))
    assert [draw.design for draw in draws] == ["a", "b"]
    assert all(draw.hidden[0, -1] and not draw.hidden[:, :10].any() for draw in draws)
    rows = [{"design": d.design, "method": "did", "failure": ""} | kept_promises(DiD(), d) for d in draws]
    assert np.mean([row["finalists_detected"] for row in rows]) > 0.5
    assert summarise(pd.DataFrame(rows))["Plans"].tolist() == ["2"] * 3
