"""The HTML report and the notebook view. Jinja escapes every value, so users' labels stay text."""

from __future__ import annotations

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import mfcausal
from mfcausal.files import atomic_path
from mfcausal.report.tables import HEADINGS, as_text, effect_table
from mfcausal.report.wording import answer, doubt, headlines

if TYPE_CHECKING:
    import jinja2

    from mfcausal.result import Result

MOST_ROWS = 40
LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "torch")


def write_report(result: Result, path: str | PathLike[str]) -> Path:
    """Write one HTML file that needs no network and runs no script, and return its path."""
    from mfcausal.report.pictures import pictures  # a notebook's view should not wait for matplotlib

    with atomic_path(path) as draft:
        page = _render(
            "report.html",
            result,
            headlines=headlines(result),
            diagnosis=result.diagnose(),
            pictures=list(pictures(result)),
            tables={"gap": _excerpt(result, "time"), "units": _excerpt(result, "unit")},
            settings=_settings(result),
        )
        draft.write_text(page, encoding="utf-8")
    return Path(path)


def result_html(result: Result) -> str:
    """A fragment for a notebook cell."""
    return _render("cell.html", result, table=effect_table(result))


def _render(template: str, result: Result, **values: Any) -> str:
    words = {"answer": answer(result), "doubt": doubt(result), "reading": result.panel.describe()}
    return _templates().get_template(template).render(result=result, **words, **values)


@cache
def _templates() -> jinja2.Environment:
    import jinja2

    loader = jinja2.PackageLoader("mfcausal.report")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )


def _excerpt(result: Result, key: str) -> dict[str, Any]:
    """A table of effects. A long one keeps its two ends: first and last periods, or the extreme units."""
    effects = result.by(key)
    if key == "unit":
        effects = effects.sort_values("estimate", ascending=False, kind="stable")
    skipped = max(len(effects) - MOST_ROWS, 0)
    kept = np.delete(np.arange(len(effects)), np.arange(skipped) + MOST_ROWS // 2)
    table = as_text(effects.iloc[kept], HEADINGS[key], result.level).drop(
        columns="Std. error", errors="ignore"
    )
    return {"table": table, "skipped": skipped}


def _settings(result: Result) -> dict[str, object]:
    panel, method = result.panel, result.method
    settings: dict[str, object] = dict(panel.settings)
    settings |= {
        "method": method,
        "level": result.level,
        "alternative": result.alternative,
        "seed": result.seed,
    }
    if hasattr(method, "fingerprint"):
        settings["model weights (SHA-256)"] = method.fingerprint()
    cells = (
        np.nan_to_num(panel.outcome, nan=np.inf).tobytes()
        + panel.treated.tobytes()
        + panel.untreated.tobytes()
    )
    settings["data as read (SHA-256)"] = hashlib.sha256(cells).hexdigest()[:16]
    versions = {"mfcausal": mfcausal.__version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    return settings | {"versions": ", ".join(f"{name} {number}" for name, number in versions.items())}
