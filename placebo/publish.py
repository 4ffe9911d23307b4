"""Write generated tables into the docs, so that no figure there is typed by hand."""

import re
from pathlib import Path

import pandas as pd

from mfcausal import PanelError
from mfcausal.files import atomic_path

ROOT = Path(__file__).resolve().parent.parent
FIGURES = ROOT / "figures"


def publish_table(page: str | Path, name: str, markdown: str) -> None:
    """Replace what stands between `<!-- table: NAME -->` and `<!-- /table -->`.

    A relative `page`, such as "docs/benchmarks.md", counts from the root of the checkout.
    """
    path, start, end = ROOT / page, f"<!-- table: {name} -->", "<!-- /table -->"
    if not path.is_file():
        raise PanelError(f"There is no page {path}. Publishing works in a checkout of the repository.")
    block = re.compile(f"{re.escape(start)}(?:(?!<!-- table:).)*?{end}", re.DOTALL)
    text, found = block.subn(lambda _: f"{start}\n\n{markdown.strip()}\n\n{end}", path.read_text("utf-8"))
    if not found:
        raise PanelError(f"{path} has no place for this table. Add the lines {start} and {end}.")
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")


def to_markdown(table: pd.DataFrame) -> str:
    """The columns of a table whose cells are already text, without its index."""
    rows = [table.columns, *table.itertuples(index=False)]
    lines = [" | ".join(re.sub(r"([|<\\*])", r"\\\1", str(cell)) for cell in row) for row in rows]
    lines.insert(1, " | ".join(["---"] * table.shape[1]))
    return "\n".join(f"| {line} |" for line in lines)
