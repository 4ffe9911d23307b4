"""`diagnose` and what it returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from mfcausal.diagnostics.checks import Check, run_checks, verdict
from mfcausal.diagnostics.donors import donor_table
from mfcausal.diagnostics.placebos import backdated_table, unit_placebos
from mfcausal.errors import PanelError
from mfcausal.estimate import att
from mfcausal.result import Result
from mfcausal.summary import bullets

MARKS = {True: "ok", False: "WARNING", None: "note"}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    result: Result
    verdict: str
    checks: tuple[Check, ...]
    backdated: pd.DataFrame  # by periods_earlier: the effect found before treatment, where there is none
    placebos: pd.DataFrame  # by unit: effect, held-out fit_rmse, their ratio, and whether it is treated
    gaps: pd.DataFrame  # the same units by periods: observed less predicted, in the periods hidden
    donors: pd.DataFrame  # by control, most important first: weight if any, att_without and shift

    @property
    def passed(self) -> bool:
        """Whether no check raised a warning."""
        return all(check.passed is not False for check in self.checks)

    def summary(self) -> str:
        lines = bullets(f"[{MARKS[check.passed]}] {check.name}: {check.text}" for check in self.checks)
        return "\n".join([self.verdict, "", *lines])

    def plot(self) -> Any:
        from mfcausal.plots import plot_diagnosis

        return plot_diagnosis(self)

    def __repr__(self) -> str:
        return self.summary()


def diagnose(panel: Any, treated: Any = None, post: Any = None, **settings: Any) -> Diagnosis:
    """Check an estimate with backdated and control-unit placebos, and find which controls matter.

    Takes `att`'s arguments, or a `Result` alone. Printing the answer gives a verdict in plain words.
    """
    if not isinstance(panel, Result):
        result = att(panel, treated, post, **settings)
    elif treated is None and post is None and not settings:
        result = panel
    else:
        raise PanelError("A Result is diagnosed as it is. To change a setting, pass the data instead.")
    backdated = backdated_table(result.fit, result.level)
    placebos, gaps = unit_placebos(result.fit)
    donors = donor_table(result.fit)
    checks = run_checks(result, backdated, placebos, donors)
    return Diagnosis(result, verdict(checks), checks, backdated, placebos, gaps, donors)
