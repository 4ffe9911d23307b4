"""`att`: from a user's data to a `Result`."""

from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from mfcausal.alarms import alarms, left_out, percent_doubt
from mfcausal.arrays import Floats
from mfcausal.checks import whole_number
from mfcausal.covariates import adjust
from mfcausal.errors import PanelError
from mfcausal.fit import Fit
from mfcausal.methods import resolve
from mfcausal.methods.base import Method
from mfcausal.panel import Panel, read_panel
from mfcausal.result import Result
from mfcausal.uncertainty import check_test


def att(
    panel: Any,
    treated: Any = None,
    post: Any = None,
    *,
    unit: Hashable = None,
    time: Hashable = None,
    outcome: Hashable = None,
    adoption: Hashable = None,
    covariates: Any = None,
    weights: Any = None,
    exclude: Any = None,
    anticipation: int = 0,
    washout: int = 0,
    method: str | Method | Callable[[Floats], Floats] = "matrixformer",
    level: float | None = 0.95,
    alternative: str = "two-sided",
    seed: int = 0,
    device: str | None = None,
) -> Result:
    """Estimate the average effect of treatment on the treated, with its interval.

    The effect is the mean, over treated cells with an observed outcome, of observed minus counterfactual.
    No treated value is shown to the method.

    >>> att(mfcausal.datasets.california(), "California", 1989)  # doctest: +SKIP
    >>> att(frame, "policy", unit="state", time="year", outcome="sales")  # doctest: +SKIP

    Args:
        panel: A wide frame or array (units by periods), a long frame, a `Panel`, or a file's path.
        treated: A unit or a list of units (with `post`), a mapping from unit to first treated period,
            a boolean matrix, or the name of a 0/1 column.
        post: The first treated period, or a list or mask of exactly the treated periods.
        unit, time, outcome: The columns of long data.
        adoption: Instead of `treated`, the column of first treated periods.
        covariates: Columns that treatment does not affect.
        weights: Population weights for the averages: a column, or a mapping from unit to weight.
        exclude: Units to leave out altogether.
        anticipation, washout: Periods before a start, or after a stop, that count as neither state.
        method: A method's name, a method object, or a function that fills a matrix's NaN cells.
        level: The intervals' level; None skips them. The estimate never depends on it.
        alternative: "two-sided", or "greater" or "less" for one-sided tests and intervals.
        seed: Fixes every random choice.
        device: Where the default method runs, such as "cuda". The CPU unless given.

    Raises:
        PanelError: For input that cannot be used, with the cause and the remedy.
    """
    check_test(level, alternative)
    chosen = _on_device(resolve(method), device)
    data = read_panel(
        panel,
        treated,
        post,
        unit=unit,
        time=time,
        outcome=outcome,
        adoption=adoption,
        covariates=covariates,
        weights=weights,
        exclude=exclude,
        anticipation=anticipation,
        washout=washout,
    )
    return estimate(data, chosen, level, alternative, seed)


def estimate(
    panel: Panel, method: Method, level: float | None = 0.95, alternative: str = "two-sided", seed: int = 0
) -> Result:
    """`att` for a panel that has been read and a method object."""
    seed = whole_number("seed", seed, least=0)
    adjustment = adjust(panel)
    fit = Fit.of(panel, method, adjustment.offset, seed, intervals=level is not None)
    overall = fit.cells.overall()
    effect = overall.single(level, alternative)
    observed = np.average(fit.cells.observed, weights=fit.cells.weight)
    doubt = percent_doubt(fit, effect.se)
    percent, lower, upper = (
        np.nan if doubt else _percent(x, observed) for x in (effect.estimate, *effect.ci)
    )
    notes = (*panel.notes, *adjustment.notes, *fit.prediction.fill.notes, *left_out(panel, fit))
    return Result(
        att=effect.estimate,
        se=effect.se,
        df=overall.df.item(),
        ci=effect.ci,
        p_value=effect.p_value,
        level=level,
        alternative=alternative,
        block_rmse=float(np.sqrt(np.average(fit.cells.effect**2, weights=fit.cells.weight))),
        percent=percent,
        percent_ci=(lower, upper),
        notes=tuple(dict.fromkeys((*notes, *fit.prediction.notes, *alarms(fit, overall), *doubt))),
        fit=fit,
    )


def _percent(effect: float, observed: float) -> float:
    """The observed mean is known, so each possible effect implies its own counterfactual to divide by."""
    if effect == -np.inf:
        return -100.0
    return np.inf if effect >= observed else float(100 * effect / (observed - effect))


def _on_device(method: Method, device: str | None) -> Method:
    if device is None:
        return method
    if any(setting.name == "device" for setting in fields(method)):
        return replace(method, device=str(device))  # type: ignore[call-arg]
    if str(device) != "cpu":
        raise PanelError(
            f"{method.label} runs on the CPU only. Drop device={device!r}, or use the default method."
        )
    return method
