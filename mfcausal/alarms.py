"""Notes that a result carries unasked: what was left out, and what is cheap to check and alarming."""

import re
from collections.abc import Iterator

import numpy as np

from mfcausal.arrays import Ints
from mfcausal.fit import Fit
from mfcausal.panel.panel import Panel
from mfcausal.text import count, name_some, number
from mfcausal.uncertainty import Estimates
from mfcausal.uncertainty.design import backdate, first_targets, lead_cells
from mfcausal.uncertainty.refits import fill_or_nan

LOGGED = re.compile(r"^l_|(^|[\W_])(ln|log|log10)([\W_]|$)", re.IGNORECASE)
SHORT_HISTORY = 3
FAR_FROM_ZERO = 3  # standard deviations of a unit's untreated cells
DOMINANT_SHARE = 0.5
FALSE_START = 0.01  # the p-value at which a backdated placebo speaks up
SHORTER_HISTORY = 1.2  # allows for a backdated fit's having less to learn from


def left_out(panel: Panel, fit: Fit) -> Iterator[str]:
    unused = fit.prediction.fill.unused_units
    if unused is not None:
        units = _named(panel, unused)
        yield f"{fit.method.label} needs complete rows, so it left out {units}."
    dropped = panel.treated & ~fit.panel.treated
    if dropped.any():
        units = _named(panel, np.nonzero(dropped)[0])
        yield (
            f"{fit.method.label} could not predict {count(dropped.sum(), 'treated cell')} of {units}; "
            "the estimate leaves them out."
        )


def _named(panel: Panel, rows: Ints) -> str:
    return name_some(panel.units[panel.listing[np.isin(panel.listing, rows)]])


def percent_doubt(fit: Fit, se: float) -> tuple[str, ...]:
    """Why a percentage of the counterfactual would mislead, if it would."""
    if LOGGED.search(fit.panel.outcome_name):
        return (f"No percentage is given, as {fit.panel.outcome_name} is named like a logarithm.",)
    base = np.average(fit.cells.counterfactual, weights=fit.cells.weight)
    history = fit.panel.outcome[fit.panel.untreated & fit.panel.treated.any(axis=1, keepdims=True)]
    crosses_zero = len(history) and history.min() < 0 and base < 2 * history.std()
    if base <= 0 or base < 2 * se or crosses_zero:
        return (f"No percentage is given: the counterfactual ({number(base)}) is negative or near zero.",)
    if np.average(fit.cells.observed, weights=fit.cells.weight) < 0:
        return ("No percentage is given: the outcome is negative and its counterfactual is positive.",)
    return ()


def alarms(fit: Fit, overall: Estimates) -> Iterator[str]:
    yield from _short_history(fit.panel)
    yield from _standstills(fit.panel)
    yield from _dominant_unit(fit, overall)
    early = _backdated_effect(fit, overall)
    if early is not None and early.p_value().item() < FALSE_START:
        yield (
            f"A backdated placebo finds an effect of {number(early.estimate.item())} before treatment began: "
            "the treated were already moving apart, or reacted early. See diagnose() and anticipation=."
        )


def _backdated_effect(fit: Fit, overall: Estimates) -> Estimates | None:
    """For a method with no errors of its own: one more fill, judged by the real estimate's errors."""
    if fit.prediction.backdated is not None:
        return fit.prediction.backdated.overall()
    if fit.prediction.errors is None or fit.prediction.fill.errors is not None or fit.method.slow:
        return None
    visible, target = fit.visible, fit.panel.treated
    leads = lead_cells(visible, target, int(target.sum(axis=1).max()))
    if not leads.any():
        return None
    filled = next(fill_or_nan(fit.method, [backdate(visible, target, leads)], fit.seed))
    leads &= ~np.isnan(filled)
    weight = np.ones(leads.sum()) if fit.panel.weights is None else fit.panel.weights[leads]
    if not weight.any():
        return None
    miss = np.average((visible - filled)[leads], weights=weight, keepdims=True)
    fewer_cells = np.sqrt(max(target.sum() / leads.sum(), 1))
    return Estimates(miss, SHORTER_HISTORY * fewer_cells * overall.se, overall.df)


def _short_history(panel: Panel) -> Iterator[str]:
    rows = np.flatnonzero(panel.treated.any(axis=1))
    before = np.arange(len(panel.periods)) < first_targets(panel.treated[rows])[:, None]
    history = int(np.median((panel.untreated[rows] & before).sum(axis=1)))
    if history < SHORT_HISTORY:
        yield (
            f"The typical treated unit has {count(history, 'period')} before treatment, "
            "too few to check that it follows the controls."
        )


def _standstills(panel: Panel) -> Iterator[str]:
    zeros = panel.treated & (panel.outcome == 0)
    rows = np.flatnonzero(zeros.any(axis=1) & (panel.untreated.sum(axis=1) > SHORT_HISTORY))
    past = np.where(panel.untreated[rows], panel.outcome[rows], np.nan)
    rows = rows[np.nanmean(past, axis=1) > FAR_FROM_ZERO * np.nanstd(past, axis=1)]
    if len(rows):
        yield (
            f"The outcome falls to zero in {count(zeros[rows].sum(), 'treated cell')} of "
            f"{_named(panel, rows)}, and that counts as effect. If the cause is a closure or missing data, "
            "leave those cells blank."
        )


def _dominant_unit(fit: Fit, overall: Estimates) -> Iterator[str]:
    cells = fit.cells
    if np.count_nonzero(np.diff(cells.unit)) < 4 or not overall.p_value().item() < 0.05:
        return
    contribution = np.bincount(cells.unit, cells.weight * cells.effect)
    top = np.abs(contribution).argmax()
    rest = cells.weight[cells.unit != top].sum()
    if rest and contribution[top] / contribution.sum() > DOMINANT_SHARE:
        without = (contribution.sum() - contribution[top]) / rest
        yield (
            f"Most of the effect comes from {name_some([fit.panel.units[top]])}; "
            f"the other treated units average {number(without)}."
        )
