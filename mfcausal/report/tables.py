"""A result's tables as text, and their export to LaTeX and Markdown."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

import pandas as pd

from mfcausal.summary import p_text
from mfcausal.text import number, period_text

if TYPE_CHECKING:
    from mfcausal.result import Result

HEADINGS = {"unit": "Unit", "time": "Period", "event_time": "Event time", "cohort": "Cohort"}
MISSING = "n/a"
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or the row break before would take them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "∞": r"$\infty$",
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "\N{MINUS SIGN}": "$-$",
    }
)


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it stands. Doubled hyphens and quotes are kept from fusing."""
    return re.sub(r"([-'])(?=\1)", r"\1{}", text.translate(LATEX))


def to_latex(result: Result, by: str | None = None) -> str:
    """A `tabular` for the booktabs package: the average effect, or the rows of `result.by(by)`."""
    rows = [[latex_text(cell) for cell in row] for row in _rows(effect_table(result, by))]
    head, *body = (
        " & ".join([label, *(re.sub(r"(?<!\w)-", "$-$", cell) for cell in cells)]) + r" \\"
        for label, *cells in rows
    )
    begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def to_markdown(result: Result, by: str | None = None) -> str:
    """The same table as `to_latex`, in GitHub's Markdown."""
    head, *body = _rows(effect_table(result, by))
    body = [[re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", label), *cells] for label, *cells in body]
    rule = [":--", *["--:"] * (len(head) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])


def effect_table(result: Result, by: str | None = None) -> pd.DataFrame:
    if by is not None:
        return as_text(result.by(by), HEADINGS[by], result.level)
    overall = result.tidy().rename(columns={"att": "estimate"}).set_axis([result.method.label])
    return as_text(overall, "Method", result.level)


def as_text(effects: pd.DataFrame, heading: str, level: float | None) -> pd.DataFrame:
    """A table like `Result.by`'s with every cell as text, and its labels in the first column."""
    label = str if heading == HEADINGS["unit"] else period_text
    columns = {heading: [" ".join(label(key).split()) for key in effects.index]}
    columns["Effect"] = [value_text(value) for value in effects["estimate"]]
    if level is not None:
        columns["Std. error"] = [value_text(value) for value in effects["se"]]
        columns[f"{100 * level:g}% interval"] = list(
            map(_interval, effects["lower"], effects["upper"], strict=True)
        )
        columns["p-value"] = [MISSING if math.isnan(p) else p_text(p) for p in effects["p_value"]]
    return pd.DataFrame(columns)


def value_text(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return MISSING if math.isnan(value) else number(value)


def _interval(lower: float, upper: float) -> str:
    return MISSING if math.isnan(lower) else f"{value_text(lower)} to {value_text(upper)}"


def _rows(table: pd.DataFrame) -> list[list[str]]:
    return [list(table.columns), *table.to_numpy().tolist()]
