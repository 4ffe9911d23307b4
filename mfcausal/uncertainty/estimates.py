"""The one procedure that turns estimates and their Student-t errors into intervals and p-values."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy import special

from mfcausal.arrays import Floats
from mfcausal.errors import PanelError

ALTERNATIVES = ("two-sided", "greater", "less")


@dataclass(frozen=True)
class Effect:
    """One effect, with its interval at the result's level."""

    estimate: float
    se: float
    ci: tuple[float, float]
    p_value: float


@dataclass(frozen=True, eq=False)
class Estimates:
    """Estimates whose errors are `se` times a Student-t variable. Both are NaN where unknown."""

    estimate: Floats
    se: Floats
    df: Floats

    def interval(self, level: float | Floats | None, alternative: str = "two-sided") -> tuple[Floats, Floats]:
        tail = np.nan if level is None else (1 - level) / (2 if alternative == "two-sided" else 1)
        margin = -special.stdtrit(self.df, tail) * self.se
        open_end = np.where(np.isnan(margin), np.nan, np.inf)
        lower = self.estimate - (open_end if alternative == "less" else margin)
        return lower, self.estimate + (open_end if alternative == "greater" else margin)

    def p_value(self, alternative: str = "two-sided") -> Floats:
        """For no effect. It is below `1 - level` exactly when the interval excludes zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = self.estimate / self.se
        statistic[(self.estimate == 0) & (self.se == 0)] = 0
        if alternative == "two-sided":
            return 2 * special.stdtr(self.df, -np.abs(statistic))
        return special.stdtr(self.df, -statistic if alternative == "greater" else statistic)

    def columns(self, level: float | None, alternative: str) -> dict[str, Floats]:
        lower, upper = self.interval(level, alternative)
        p_value = self.p_value(alternative)
        return {"estimate": self.estimate, "se": self.se, "lower": lower, "upper": upper, "p_value": p_value}

    def scaled(self, factor: float) -> Estimates:
        return Estimates(self.estimate * factor, self.se * factor, self.df)

    def single(self, level: float | None, alternative: str = "two-sided") -> Effect:
        estimate, se, lower, upper, p_value = (x.item() for x in self.columns(level, alternative).values())
        return Effect(estimate, se, (lower, upper), p_value)


def check_test(level: object, alternative: object) -> None:
    """Refuse a level or an alternative that makes no sense."""
    if level is not None and not (isinstance(level, Real) and 0 < float(level) < 1):
        example = float(level) / 100 if isinstance(level, Real) and 1 < float(level) < 100 else 0.95
        raise PanelError(
            f"level must lie between 0 and 1, not {level!r}. "
            f"Use level={example:g} for {100 * example:g}% intervals, or None for no intervals."
        )
    if alternative not in ALTERNATIVES:
        raise PanelError(f"alternative must be 'two-sided', 'greater' or 'less', not {alternative!r}.")
