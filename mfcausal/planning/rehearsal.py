"""Rehearse a test: run `att` on the history as it stood at an earlier date, where the true effect is zero."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mfcausal.arrays import Ints
from mfcausal.checks import fraction, whole_number
from mfcausal.errors import PanelError
from mfcausal.estimate import estimate
from mfcausal.methods import Method
from mfcausal.panel import Panel
from mfcausal.panel.order import data_order
from mfcausal.parallel import run_all
from mfcausal.uncertainty import check_test

SHORTEST_PAST = 2  # periods before a rehearsal starts
WORTH_WORKERS = 1_000_000  # cells in all, below which starting processes costs more than it saves
MEASURES = ["error", "se", "df", "p_value", "baseline"]

Window = tuple[Ints, int, int]  # the treated rows, the first treated period, and the one after the last


@dataclass(frozen=True)
class Analysis:
    """The test that `att` will run, and the power wanted of it."""

    method: Method
    level: float
    alternative: str
    power: float
    seed: int

    def __post_init__(self) -> None:
        if self.level is None:
            raise PanelError("A plan needs the level of its test, such as level=0.95.")
        check_test(self.level, self.alternative)
        fraction("power", self.power, 0.8, lowest=1 - self.level, highest=0.999)
        whole_number("seed", self.seed, least=0)


def spread_windows(rows: Ints, duration: int, earliest: int, end: int, most: int) -> list[Window]:
    """Up to `most` windows between `earliest` and `end`, the latest first. They overlap only if they must."""
    slack = max(end - duration - earliest, 0)
    reach = min(slack, (most - 1) * duration)
    steps = np.unique(np.linspace(0, reach, most).round().astype(int))
    return [(rows, end - duration - step, end - step) for step in steps.tolist()]


def rehearse(
    history: Panel, windows: Sequence[Window], analysis: Analysis, jobs: int | None, progress: bool
) -> pd.DataFrame:
    """A row for each window: `start`, `periods`, the `MEASURES`, and the `failure` if the method had one."""
    if jobs is None and len(windows) * history.outcome.size > WORTH_WORKERS:
        jobs = -1
    tasks = [(history, window, analysis) for window in windows]
    table = pd.DataFrame(run_all(_rehearse_one, tasks, jobs, progress, "rehearsal"))
    table = table.reindex(columns=["start", "periods", *MEASURES, "failure"])
    if table["se"].isna().all():
        raise PanelError(f"The test cannot be rehearsed on this history. {table['failure'].iloc[0]}")
    return table


def _rehearse_one(history: Panel, window: Window, analysis: Analysis) -> dict[str, object]:
    _, start, end = window
    row: dict[str, object] = {"start": start, "periods": end - start}
    try:
        panel = _as_it_stood(history, *window)
        result = estimate(panel, analysis.method, analysis.level, analysis.alternative, analysis.seed)
    except PanelError as error:
        return row | {"failure": str(error)}
    if np.isnan(result.se) or result.panel.treated.sum() < panel.treated.sum():
        return row | {"failure": " ".join(result.notes)}
    cells = result.fit.cells
    baseline = np.average(cells.observed, weights=cells.weight)
    return row | dict(
        zip(MEASURES, (result.att, result.se, result.df, result.p_value, baseline), strict=True)
    )


def _as_it_stood(history: Panel, rows: Ints, start: int, end: int) -> Panel:
    """The panel that `att` would have read at `end`, had `rows` been treated from `start`."""
    untreated = history.untreated[:, :end].copy()
    treated = np.zeros_like(untreated)
    treated[rows, start:] = untreated[rows, start:]
    untreated &= ~treated
    kept = np.flatnonzero(untreated.any(axis=1))
    treated &= untreated.any(axis=0)
    if not treated[kept].any():
        raise PanelError("The treated units need outcomes before and in recent periods, beside a control's.")
    order = data_order(np.where(untreated, history.outcome[:, :end], np.nan)[kept], treated[kept])
    cells = (kept[order], slice(end))
    return replace(
        history,
        outcome=history.outcome[cells],
        treated=treated[cells],
        untreated=untreated[cells],
        spell_start=np.where(treated[cells], start, -1),
        units=history.units[kept[order]],
        periods=history.periods[:end],
        listing=np.argsort(order),
        weights=None if history.weights is None else history.weights[cells],
        covariates=None if history.covariates is None else history.covariates[cells],
        notes=(),
    )
