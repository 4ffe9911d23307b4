"""From rehearsals to the chance that the real test detects an effect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

from mfcausal.arrays import Floats
from mfcausal.planning.rehearsal import Analysis
from mfcausal.uncertainty import Estimates

TRUST = 2.0  # the method's own claim about its errors counts as much as this many separate rehearsals
MOST_GROWTH = 3.0
DRIFT = 0.3  # the standard deviation of the log of a test's margin over its rehearsals', on real panels
DRIFTS = np.exp(DRIFT * np.array([-1.59, -0.86, -0.4, 0, 0.4, 0.86, 1.59]))  # equally likely; unit variance


@dataclass(frozen=True, eq=False)
class Outlook:
    """The real test is like one of the rehearsals, give or take a drift in scale, with a new error."""

    margin: Floats  # how far from zero the estimate must be to count, in each equally likely case
    scale: Floats  # of its Student-t error
    df: Floats
    baseline: float  # the treated units' latest mean outcome; NaN where a percentage would mislead

    @classmethod
    def of(cls, rehearsals: pd.DataFrame, analysis: Analysis, positive: bool) -> Outlook:
        """`rehearsals` are of one set of units and one duration, the latest first."""
        error, se, df, baseline = rehearsals[["error", "se", "df", "baseline"]].to_numpy(float).T
        positive = positive and baseline[0] > 0
        surprise = np.divide(error, se, out=np.zeros_like(se), where=se > 0)
        surprise = special.ndtri(
            special.stdtr(df, -np.abs(surprise)).clip(1e-12)
        )  # standard normal, if honest
        evidence = separate_windows(rehearsals)
        excess = np.sqrt((TRUST + evidence * np.mean(surprise**2)) / (TRUST + evidence))
        if positive:  # errors grow with the level, and the test will run at today's
            se = se * (baseline[0] / baseline.clip(baseline[0] / MOST_GROWTH, baseline[0] * MOST_GROWTH))
        se, df = np.outer(se, DRIFTS).ravel(), df.repeat(len(DRIFTS))
        side = "two-sided" if analysis.alternative == "two-sided" else "less"
        _, margin = Estimates(np.zeros_like(se), se, df).interval(analysis.level, side)
        return cls(margin, excess * se, df, baseline[0] if positive else np.nan)

    def chance(self, sizes: Floats) -> Floats:
        """For each size of effect, the chance of a significant estimate with the right sign."""
        beyond = sizes[:, None] - self.margin
        statistic = np.divide(
            beyond, self.scale, out=np.where(beyond > 0, np.inf, -np.inf), where=self.scale > 0
        )
        return special.stdtr(self.df, statistic).mean(axis=1)

    def smallest(self, power: float) -> float:
        """The size of effect that is detected with this chance."""
        enough = 2 * float((self.margin + self.scale * abs(special.stdtrit(self.df, power))).max())
        if enough == 0 or self.chance(np.zeros(1))[0] >= power:
            return 0.0
        return enough * optimize.brentq(lambda part: self.chance(np.array([part * enough]))[0] - power, 0, 1)


def separate_windows(rehearsals: pd.DataFrame) -> float:
    """How many windows that do not overlap would cover the same periods."""
    duration = rehearsals["periods"].iloc[0]
    return float(1 + np.minimum(np.abs(np.diff(rehearsals["start"])), duration).sum() / duration)
