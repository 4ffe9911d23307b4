"""A result as text for people."""

from __future__ import annotations

import math
from collections.abc import Iterable
from textwrap import fill
from typing import TYPE_CHECKING

from mfcausal.text import number

if TYPE_CHECKING:
    from mfcausal.result import Result

WIDTH = 100
POPULATION_UNITS = 10  # with fewer treated units, the population's interval is left to those who ask


def summarise(result: Result) -> str:
    rows = _rows(result)
    indent = max(len(name) for name in rows) + 2
    lines = [
        f"Effect on {result.panel.outcome_name}, by {result.method.label}",
        "",
        result.panel.describe(),
        "",
    ]
    lines += [f"  {name:<{indent}}{value}" for name, value in rows.items()]
    if result.procedure:
        lines += ["", fill(f"Intervals come from {result.procedure}.", WIDTH)]
    if result.notes:
        lines += ["", "Notes", *bullets(result.notes)]
    return "\n".join(lines)


def bullets(sentences: Iterable[str]) -> list[str]:
    return [
        fill(text, WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        for text in sentences
    ]


def p_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 1e-4 else f"{p_value:.3g}"


def p_clause(p_value: float) -> str:
    """`p = 0.03`, or `p < 0.0001`."""
    text = p_text(p_value)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def _rows(result: Result) -> dict[str, str]:
    rows = {"Average effect (ATT)": number(result.att)}
    tested = result.level is not None and not math.isnan(result.se)
    if result.level is not None and tested:
        side = "" if result.alternative == "two-sided" else f" (one-sided: {result.alternative} than 0)"
        rows[f"{100 * result.level:g}% interval"] = _span(result.ci)
        rows["Standard error"] = number(result.se)
        rows["p-value"] = p_text(result.p_value) + side
    if not math.isnan(result.percent):
        lower, upper = result.percent_ci
        span = f" ({percent_text(lower)} to {percent_text(upper)})" if tested else ""
        rows["Of the counterfactual"] = percent_text(result.percent) + span
    if tested and result.panel.treated.any(axis=1).sum() >= POPULATION_UNITS:
        rows["For a wider population"] = _span(result.population.ci)
    rows["Block RMSE"] = number(result.block_rmse)
    return rows


def _span(interval: tuple[float, float]) -> str:
    return " to ".join(number(end) if math.isfinite(end) else f"{end}" for end in interval)


def percent_text(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 1 else 2}f}%" if math.isfinite(value) else "no limit"
