"""What is recorded of one method's intervals on one draw."""

import numpy as np
import pandas as pd

import mfcausal
from mfcausal.arrays import Floats
from mfcausal.methods.base import Method
from mfcausal.uncertainty import Estimates, predict
from mfcausal.uncertainty.averages import averaging
from mfcausal.uncertainty.bands import joint_p_value, smallest_p_values
from mfcausal.uncertainty.design import first_targets
from placebo.draws import Draw

LEVEL = 0.95
SHAPES = {"constant": "event_time", "growing": "event_time", "by cohort": "cohort"}  # and how to see it


def coverage(method: Method, draw: Draw) -> dict[str, float]:
    """The overall error with its distribution, and the share of each kind of interval that holds."""
    prediction = predict(method, draw.visible, draw.hidden)
    if prediction.errors is None or (prediction.scored != draw.hidden).any():
        raise ValueError("some hidden cells have no interval")
    cells = prediction.effects(draw.truth)
    overall = cells.overall()
    _, event_times = averaging(cells.period - first_targets(draw.hidden)[cells.unit], cells.weight)
    smallest = smallest_p_values(prediction.errors, event_times, "two-sided", seed=0)
    return {
        "error": overall.estimate.item(),
        "se": overall.se.item(),
        "df": overall.df.item(),
        "unit": _held(cells.by(cells.unit)[1]),
        "period": _held(cells.by(cells.period)[1]),
        "cumulative": _held(cells.by(cells.period, cumulative=True)[1]),
        "cell": _held(cells.each()),
        "band": float(joint_p_value(smallest, cells.combine(event_times).p_value()) >= 1 - LEVEL),
    }


def recovery(method: Method, draw: Draw) -> dict[str, float]:
    """Plant each shape of effect, and read it back through the public `att` and `by`."""
    found: dict[str, float] = {}
    for shape, key in SHAPES.items():
        effect = planted(shape, draw)
        result = mfcausal.att(draw.truth + effect, draw.hidden, method=method, level=LEVEL)
        cells, table = result.effects, result.by(key)
        groups = cells["event_time"] if key == "event_time" else cells["time"] - cells["event_time"]
        truths = pd.Series(effect[cells["unit"], cells["time"]]).groupby(groups).mean()
        truth = effect[draw.hidden].mean()
        found |= {
            f"{shape}/planted": truth,
            f"{shape}/found": result.att,
            f"{shape}/held": float(result.ci[0] <= truth <= result.ci[1]),
            f"{shape}/planted change": truths.iloc[-1] - truths.iloc[0],
            f"{shape}/found change": table["estimate"].iloc[-1] - table["estimate"].iloc[0],
            f"{shape}/rows held": truths.between(table["lower"], table["upper"]).mean(),
        }
    return found


def planted(shape: str, draw: Draw) -> Floats:
    """In packs a head: -10; -2 more each year; or from -20 for the first cohort to -5 for the last."""
    start = first_targets(draw.hidden)[:, None]
    starts = start[draw.hidden.any(axis=1)]
    effect = {
        "constant": np.array(-10.0),
        "growing": -2.0 * (np.arange(draw.hidden.shape[1]) - start + 1),
        "by cohort": -20 + 15 * (start - starts.min()) / max(int(np.ptp(starts)), 1),
    }[shape]
    return effect * draw.hidden


def _held(estimates: Estimates) -> float:
    return float(np.mean(estimates.p_value() >= 1 - LEVEL))
