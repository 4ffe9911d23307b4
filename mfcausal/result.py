"""What `att` returns: the answers, and thin ways to see them."""

from __future__ import annotations

from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mfcausal import tables
from mfcausal.errors import PanelError
from mfcausal.events import EventStudy, event_study, held_out, trajectory
from mfcausal.fit import Fit
from mfcausal.methods.base import Method
from mfcausal.panel.panel import Panel
from mfcausal.summary import summarise
from mfcausal.uncertainty import Effect

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mfcausal.diagnostics import Diagnosis


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The effect on the treated. Every interval and p-value follows `level` and `alternative`."""

    att: float
    se: float  # the error is `se` times a Student-t variable with `df` degrees of freedom
    df: float
    ci: tuple[float, float]
    p_value: float
    level: float | None
    alternative: str
    block_rmse: float
    percent: float
    percent_ci: tuple[float, float]
    notes: tuple[str, ...]
    fit: Fit = field(repr=False)

    @property
    def panel(self) -> Panel:
        """The data as read. Its `treated` holds the cells that the estimate averages."""
        return self.fit.panel

    @property
    def method(self) -> Method:
        return self.fit.method

    @property
    def seed(self) -> int:
        return self.fit.seed

    @property
    def procedure(self) -> str:
        """Where the intervals come from; empty if there are none."""
        return self.fit.prediction.procedure

    @property
    def counterfactual(self) -> pd.DataFrame:
        """Outcomes without treatment, units by periods. Observed untreated cells are unchanged."""
        return tables.counterfactual(self.fit)

    @property
    def effects(self) -> pd.DataFrame:
        """One row for each treated cell."""
        return tables.cell_table(self.fit, self.fit.cells, self.level, self.alternative)

    @property
    def leads(self) -> pd.DataFrame:
        """Like `effects`, for the last periods before treatment, predicted while hidden from the method."""
        cells = held_out(self.fit)
        return tables.cell_table(self.fit, cells, self.level, self.alternative) if cells else self.effects[:0]

    @property
    def total(self) -> Effect:
        """The sum of the effects over all treated cells. Weights, if any, are scaled to average 1."""
        return self.per_spend(1)

    @property
    def population(self) -> Effect:
        """The effect in the population that the treated units were drawn from; NaN errors with one unit."""
        return self.fit.cells.population().single(self.level, self.alternative)

    def per_spend(self, amount: float) -> Effect:
        """The total effect for each unit of `amount` spent: the incremental return."""
        if not (isinstance(amount, Real) and 0 < amount < np.inf):
            raise PanelError(f"The amount spent must be a positive number, not {amount!r}.")
        overall = self.fit.cells.overall().scaled(len(self.fit.cells.weight) / float(amount))
        return overall.single(self.level, self.alternative)

    def by(self, key: str, cumulative: bool = False) -> pd.DataFrame:
        """Mean effects by "unit", "time", "event_time" or "cohort".

        With `cumulative`, periods' means are summed: up to each period, or over a unit's or cohort's whole
        treatment.
        """
        return tables.group_table(self.fit, key, cumulative, self.level, self.alternative)

    def event_study(self, leads: int | None = None) -> EventStudy:
        """Effects by event time with a simultaneous band, `leads` held-out periods and a pre-trend test."""
        return event_study(self.fit, self.level, self.alternative, leads)

    def trajectory(self, key: str = "time") -> pd.DataFrame:
        """The treated units' mean path and its counterfactual with a band, by "time" or "event_time"."""
        return trajectory(self.fit, key, self.level, self.alternative)

    def diagnose(self) -> Diagnosis:
        """Can this estimate be trusted? See `mfcausal.diagnose`."""
        from mfcausal.diagnostics import diagnose

        return diagnose(self)

    def summary(self) -> str:
        return summarise(self)

    def tidy(self) -> pd.DataFrame:
        """The headline numbers as one row."""
        return tables.headline(self)

    def plot(self, kind: str = "trajectory", ax: Axes | None = None) -> Any:
        """Draw "trajectory", "gap", "event" or "cumulative" and return the Axes; "units" gives a Figure."""
        from mfcausal.plots import plot_result

        return plot_result(self, kind, ax)

    def report(self, path: str | PathLike[str]) -> Any:
        """Write one self-contained HTML page."""
        from mfcausal.report import write_report

        return write_report(self, path)

    def to_latex(self, by: str | None = None) -> str:
        from mfcausal.report import to_latex

        return to_latex(self, by)

    def to_markdown(self, by: str | None = None) -> str:
        from mfcausal.report import to_markdown

        return to_markdown(self, by)

    def _repr_html_(self) -> str:
        from mfcausal.report import result_html

        return result_html(self)

    def __repr__(self) -> str:
        return self.summary()
