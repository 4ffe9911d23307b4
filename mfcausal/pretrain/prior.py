"""Batches of synthetic problems for either expert."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mfcausal.arrays import Floats, Mask
from mfcausal.model.openings import unopened
from mfcausal.pretrain import markets, masks, panels, records, tables
from mfcausal.pretrain.series import chance, log_uniform, pick
from mfcausal.uncertainty.design import hide

FAMILIES = {
    "factor": panels.factor_panel,
    "economy": panels.economy_panel,
    "transition": panels.transition_panel,
    "people": panels.people_panel,
    "market": markets.market_panel,
}
BATCH_CELLS = 7000
LARGEST_BATCH = 14


class Problem(NamedTuple):
    truth: Floats
    hidden: Mask
    target: Mask  # the hidden cells that are scored


def panel_problem(rng: Generator, units: int, periods: int) -> Problem:
    short, long = periods < 16, periods > 50
    odds = {
        "factor": 3.2,
        "economy": 4 - long,
        "transition": 0.7,
        "people": 0.3 + 1.5 * short,
        "market": 3 - short + 2.5 * long,
    }
    truth, traits = FAMILIES[pick(rng, odds)](rng, units, periods)
    truth = records.recorded(rng, truth)
    target = masks.treatment(rng, truth, traits)
    hidden = target | masks.gaps(rng, target)
    return Problem(truth, hidden | unopened(hide(truth, hidden), target), target)


def table_problem(rng: Generator, rows: int, columns: int) -> Problem:
    truth = tables.table(rng, rows, columns)
    hidden = tables.missing_cells(rng, truth)
    return Problem(truth, hidden, hidden)


def panel_shape(rng: Generator) -> tuple[int, int]:
    spans = {"tiny": (2, 7), "usual": (7, 65), "long": (65, 140), "longest": (140, 401)}
    periods = int(
        log_uniform(rng, *spans[pick(rng, {"tiny": 0.5, "usual": 5.7, "long": 2.6, "longest": 1.2})])
    )
    few, cells = chance(rng, 0.1), rng.choice([6000, 20_000, 50_000], p=[0.7, 0.23, 0.07])
    return int(log_uniform(rng, 2, 9) if few else log_uniform(rng, 8, min(640, cells / periods))), periods


def table_shape(rng: Generator) -> tuple[int, int]:
    columns = int(log_uniform(rng, 2.5, 25) if chance(rng, 0.85) else log_uniform(rng, 25, 65))
    return int(log_uniform(rng, 16, min(640, 9000 / columns))), columns


def batch(rng: Generator, kind: str, scale: int = 1) -> tuple[Problem, bool]:
    """Stacked problems of one shape, and whether they are panels. The general expert sees both sorts."""
    is_panel = kind == "panel" or chance(rng, 0.4)
    rows, columns = panel_shape(rng) if is_panel else table_shape(rng)
    cost = rows * columns * (1 + columns / 150 + rows / (15 * columns))
    count = int(np.clip(round(1.4 * scale * BATCH_CELLS / cost), 1, scale * LARGEST_BATCH))
    problems = [(panel_problem if is_panel else table_problem)(rng, rows, columns) for _ in range(count)]
    return Problem(*map(np.stack, zip(*problems, strict=True))), is_panel
