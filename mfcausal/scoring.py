"""Placebo scoring: hide cells whose values are known, measure each method's errors, and rank the methods.

A table of errors has one row per draw and one column per method, with NaN where a method failed. If its
index has a level named "design", the designs count equally, whatever their numbers of draws.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask

METRICS = {"block_rmse": "Block RMSE", "effect_error": "Effect error"}
Z95 = 1.96


def score(truth: Floats, filled: Floats, hidden: Mask) -> dict[str, float]:
    """Errors over the hidden cells. `signed_error` is the effect that is found where there is none."""
    gaps = truth[hidden] - filled[hidden]
    signed = float(gaps.mean())
    return {
        "block_rmse": float(np.sqrt(np.mean(gaps**2))),
        "effect_error": abs(signed),
        "signed_error": signed,
    }


def placebo_mask(shape: tuple[int, int], turn: int, rng: np.random.Generator) -> Mask:
    """Hide the last 10% to 35% of the periods: by turns for one unit, a sixth, or a staggered half."""
    units, periods = shape
    length = max(1, round(rng.uniform(0.1, 0.35) * periods))
    size = max(1, (1, units // 6, units // 2)[turn % 3])
    rows = rng.choice(units, size, replace=False)
    starts = np.full(units, periods)
    starts[rows] = rng.integers(periods - length, periods, size) if turn % 3 == 2 else periods - length
    return hide_from(starts, periods)


def hide_from(starts: np.ndarray, periods: int) -> Mask:
    """The mask that hides each unit from its start on. A start of `periods` hides nothing."""
    return np.arange(periods) >= starts[:, None]


def min_max(errors: pd.DataFrame) -> pd.DataFrame:
    """Per draw, 0 for the best method and 1 for the worst or a failed one. Draws that all tie are dropped."""
    best, worst = errors.min(axis=1), errors.max(axis=1)
    differ = worst - best > 1e-12 * worst
    scores = errors.sub(best, axis=0).div((worst - best).where(differ), axis=0).fillna(0.0)
    failed = errors.isna()
    return scores.mask(failed, 1.0)[differ | (failed.any(axis=1) & best.notna())]


def mean_with_margin(values: pd.DataFrame) -> pd.DataFrame:
    """Each column's `mean`, with the half-width of its 95% interval as `margin` (NaN after one draw)."""
    designs = values.groupby(_designs(values), sort=False)
    means = designs.mean()
    margin = Z95 * np.sqrt((designs.sem() ** 2).sum(skipna=False)) / max(len(means), 1)
    return pd.DataFrame({"mean": means.mean(), "margin": margin})


def ratios(errors: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Per design, each method's mean error over the reference's, on the draws where both succeeded."""
    own, other = _paired(errors, reference)
    designs = _designs(errors)
    ratio = own.groupby(designs, sort=False).mean() / other.groupby(designs, sort=False).mean()
    return ratio.where(np.isfinite(ratio))


def mean_ratio(errors: pd.DataFrame, reference: str) -> pd.DataFrame:
    """The geometric mean of `ratios` over designs, with a 95% interval by the delta method."""
    designs = _designs(errors)
    own, other = (part / part.groupby(designs).transform("mean") for part in _paired(errors, reference))
    widen = np.exp(mean_with_margin(own - other)["margin"])
    with np.errstate(divide="ignore"):
        ratio = np.exp(np.log(ratios(errors, reference)).mean())
    return pd.DataFrame({"ratio": ratio, "ratio_lower": ratio / widen, "ratio_upper": ratio * widen})


def rank(errors: pd.DataFrame, among: Sequence[str] | None = None) -> pd.DataFrame:
    """Methods by mean min-max score, best first. Those not `among` the ranked follow, with no score.

    `gap` is the paired difference in score from `rival`, the best other method: negative is better.
    """
    scores = min_max(errors if among is None else errors[list(among)])
    table = mean_with_margin(scores).rename(columns={"mean": "score"}).sort_values("score", kind="stable")
    order = list(table.index)
    rivals = {method: next((other for other in order if other != method), method) for method in order}
    gaps = mean_with_margin(scores[order] - scores[list(rivals.values())].to_numpy())
    table = table.assign(rival=pd.Series(rivals), gap=gaps["mean"], gap_margin=gaps["margin"])
    table = table.reindex(order + [method for method in errors if method not in order])
    return table.assign(error=mean_with_margin(errors)["mean"], failures=errors.isna().sum())


def _designs(table: pd.DataFrame) -> np.ndarray:
    if "design" in table.index.names:
        return table.index.get_level_values("design").to_numpy()
    return np.zeros(len(table))


def _paired(errors: pd.DataFrame, reference: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method's errors and the reference's beside them, both NaN where either failed."""
    other = (0 * errors).add(errors[reference], axis=0)
    return errors.where(other.notna()), other
