"""Do accuracy and coverage hold where a panel stops fitting in one of the model's windows?

Each draw is one large panel, cut down to several sizes that all keep the same treated cells.
"""

import numpy as np
import pandas as pd
from tqdm import tqdm

import mfcausal
from placebo.draws import generator
from placebo.speed.panels import Block, Size, factor_outcomes, size_text

# By what grows: how many units are treated, for how long, and the sizes.
LADDERS: dict[str, tuple[int, int, list[Size]]] = {
    "periods": (6, 20, [(24, 250), (24, 270), (24, 1000)]),
    "units": (20, 5, [(600, 20), (700, 20), (2000, 20)]),
    "treated periods": (6, 200, [(24, 300), (24, 600)]),
    "treated units": (400, 5, [(600, 20), (1200, 20)]),
}


def cross_seams(draws: int) -> pd.DataFrame:
    rows = []
    for number in tqdm(range(draws), unit="draw", disable=None):
        for ladder, (treated, duration, sizes) in LADDERS.items():
            whole = factor_outcomes(sizes[-1], generator(ladder, number, 0))
            for units, periods in sizes:
                data = Block(whole[:units, -periods:], list(range(treated)), periods - duration)
                rows.append(
                    {"design": (size_text((units, periods)), f"{treated} x {duration}"), **_measure(data)}
                )
    means = pd.DataFrame(rows).groupby("design", sort=False).mean()
    table = pd.DataFrame(list(means.index), columns=["Panel", "Treated block"])
    table["Windows"] = means["windows"].map("{:.0f}".format).to_numpy()
    table["Block RMSE"] = means["rmse"].map("{:.3f}".format).to_numpy()
    table["SDiD's"] = means["sdid"].map("{:.3f}".format).to_numpy()
    for name in ("ATT", "units", "cells"):
        table[f"Coverage: {name}"] = means[name].map("{:.0%}".format).to_numpy()
    return table


def _measure(data: Block) -> dict[str, float]:
    from mfcausal.model.windows import windows

    def covered(table: pd.DataFrame) -> float:
        return float(((table["lower"] <= 0) & (table["upper"] >= 0)).mean())

    result = mfcausal.att(*data)
    return {
        "windows": sum(1 for _ in windows(result.panel.visible, result.panel.treated, True)),
        "rmse": result.block_rmse,
        "sdid": mfcausal.att(*data, method="sdid", level=None).block_rmse,
        "ATT": float(np.prod(result.ci) <= 0),
        "units": covered(result.by("unit")),
        "cells": covered(result.effects),
    }
