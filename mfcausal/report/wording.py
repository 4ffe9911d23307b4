"""A result in words that need no statistics."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mfcausal.summary import p_text, percent_text
from mfcausal.text import number

if TYPE_CHECKING:
    from mfcausal.result import Result


@dataclass(frozen=True)
class Headline:
    name: str
    value: str
    detail: str


def answer(result: Result) -> str:
    """The finding in one sentence. It claims an effect only where the test does."""
    outcome, size = result.panel.outcome_name, _size(result)
    if result.level is None or math.isnan(result.p_value):
        return f"We estimate that the treatment changed {outcome} by {size}, with no measure of the doubt."
    if result.p_value < 1 - result.level:
        return (
            f"The treatment {'raised' if result.att > 0 else 'lowered'} {outcome} by {_size(result, False)}."
        )
    change = {"two-sided": "changed", "greater": "raised", "less": "lowered"}[result.alternative]
    return f"There is no clear evidence that the treatment {change} {outcome}: the best estimate is {size}."


def doubt(result: Result) -> str:
    if result.level is None or math.isnan(result.p_value):
        return "Without an interval, this estimate cannot be told apart from chance."
    span = f"With {100 * result.level:g}% confidence, the true effect is {_span(result.ci, _signed)}."
    if result.p_value < 1 - result.level:
        return f"{span} That range leaves out zero, so chance alone is an unlikely explanation."
    return (
        f"{span} That range includes zero: there may be no effect, or one too small for these data to show."
    )


def headlines(result: Result) -> list[Headline]:
    total, weighted = result.total, "weighted, " * (result.panel.weights is not None)
    tiles = [Headline("Average effect per unit and period", _signed(result.att), _span(result.ci, _signed))]
    if not math.isnan(result.percent):
        tiles.append(
            Headline("Relative change", percent_text(result.percent), _span(result.percent_ci, percent_text))
        )
    name = f"Total, {weighted}over all treated units and periods"
    tiles.append(Headline(name, _signed(total.estimate), _span(total.ci, _signed)))
    if not math.isnan(result.p_value):
        tiles.append(Headline("p-value", p_text(result.p_value), "smaller is stronger evidence"))
    return tiles


def _size(result: Result, signed: bool = True) -> str:
    effect, percent = (_signed(result.att), percent_text(result.percent))
    if not signed:
        effect, percent = effect.lstrip("+-"), percent.lstrip("+-")
    share = "" if math.isnan(result.percent) else f" ({percent})"
    return f"{effect}{share} per treated unit and period"


def _span(interval: tuple[float, float], text: Callable[[float], str]) -> str:
    lower, upper = interval
    if math.isnan(lower):
        return "no interval"
    if math.isinf(lower) or math.isinf(upper):
        return f"at least {text(lower)}" if math.isinf(upper) else f"at most {text(upper)}"
    return f"between {text(lower)} and {text(upper)}"


def _signed(value: float) -> str:
    return f"{'+' * (value > 0)}{number(value)}"
