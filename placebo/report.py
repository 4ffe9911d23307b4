"""A run's output: tables on the terminal, and CSV, Markdown, LaTeX and figures in a folder."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mfcausal.files import atomic_path, write_table
from mfcausal.plots import save
from mfcausal.report.tables import latex_text
from mfcausal.scoring import METRICS
from mfcausal.text import count
from placebo import figures, summary
from placebo.contestants import LABELS, OURS
from placebo.publish import to_markdown
from placebo.studies import PAPER, TITLES

KEY = (
    "Score: min-max per draw, 0 for the best method and 1 for the worst. Gap: paired difference in score.\n"
    "Intervals are 95%. A pair of figures is block RMSE / effect error."
)


def report_ranking(results: pd.DataFrame, out: Path, name: str) -> None:
    """The terminal shows each study's first line-up; the files hold them all."""
    ranking = summary.rankings(results)
    shown, filed = {}, {}
    for study, rows in results.groupby("study", sort=False):
        part = ranking[ranking["study"] == study]
        title = _title(study, rows)
        reference = summary.reference_of(summary.errors_of(rows, "block_rmse"))
        for (lineup, metric), scores in part.groupby(["lineup", "metric"], sort=False):
            heading = f"{title}: {METRICS[metric]} ({lineup} line-up)"
            filed[heading] = summary.ranking_table(scores, reference, raw=study in PAPER)
            if lineup == part["lineup"].iloc[0]:
                shown[heading] = filed[heading]
        if part["lineup"].nunique() > 1:
            shown[f"{title}: {LABELS[OURS]} in each line-up"] = summary.lineup_table(part)
        by_design = shown if study not in PAPER else filed
        by_design[f"{title}: ratios to {LABELS[reference]} by design"] = summary.ratio_table(rows)
    write_table(ranking, out / f"{name}_ranking.csv")
    first = ranking[ranking["lineup"] == ranking["lineup"].iloc[0]]
    save(figures.ranking_panels(first), out / f"{name}_ranking.png")
    report_tables(results, shown, out, name, filed=filed, key=KEY)


def report_tables(
    results: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    out: Path,
    name: str,
    *,
    filed: Mapping[str, pd.DataFrame] | None = None,
    key: str = "",
) -> None:
    """Print `tables`. Write them, those only to be `filed`, and the per-draw results."""
    for heading, table in tables.items():
        print(f"\n{heading}\n{_aligned(table)}")
    print("\n" + "\n".join(filter(None, [key, *failure_notes(results)])))
    every = {**(filed or {}), **tables}
    write_table(results, out / f"{name}_draws.csv")
    pages = {
        "md": "\n".join(f"## {heading}\n\n{to_markdown(table)}\n" for heading, table in every.items()),
        "tex": "\n".join(_to_latex(heading, table) for heading, table in every.items()),
    }
    for suffix, text in pages.items():
        with atomic_path(out / f"{name}.{suffix}") as draft:
            draft.write_text(text, encoding="utf-8")
    print(f"Tables and per-draw results are in {out / name}*")


def failure_notes(results: pd.DataFrame) -> list[str]:
    failed = results[results["failure"] != ""].groupby("method", sort=False)
    return [
        f"{LABELS.get(method, method)} failed on {count(len(rows), 'draw')}, which rank as its worst and are "
        f"left out of its errors. The first was in {rows['design'].iloc[0]}: {rows['failure'].iloc[0]}"
        for method, rows in failed
    ]


def _title(study: str, rows: pd.DataFrame) -> str:
    designs = rows["design"].unique()
    only = [designs[0]] if len(designs) == 1 and study == "california" else []
    return ", ".join([TITLES[study], *only, count(len(rows) // rows["method"].nunique(), "draw")])


def _aligned(table: pd.DataFrame) -> str:
    widths = [max(map(len, [name, *table[name]])) for name in table]
    rows = [table.columns, ["-" * width for width in widths], *table.itertuples(index=False)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def _to_latex(heading: str, table: pd.DataFrame) -> str:
    """A float for the booktabs and graphicx packages, shrunk if it is wider than the text."""
    cells = table.map(str).map(latex_text).rename(columns=latex_text)
    lines = [
        r"\begin{table}",
        rf"\caption{{{latex_text(heading)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        cells.to_latex(index=False).rstrip() + "}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""])
