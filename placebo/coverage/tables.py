"""From per-draw results to the tables of coverage, width, recovery and power."""

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats
from mfcausal.uncertainty import Estimates
from placebo.contestants import LABELS, OURS, REFERENCE
from placebo.coverage.measures import LEVEL, SHAPES
from placebo.studies import TITLES

DRAW = ["study", "design", "draw"]
KINDS = {"unit": "Unit", "period": "Period", "cumulative": "Cumulative", "cell": "Cell", "band": "Band"}
SIZES = np.linspace(0, 5, 21)  # of planted effects, in SDiD's standard errors


def estimates(rows: pd.DataFrame, effect: Floats | float = 0.0) -> Estimates:
    """No method sees treated values, so a planted constant moves the estimate by just that much."""
    return Estimates(rows["error"].to_numpy() + effect, rows["se"].to_numpy(), rows["df"].to_numpy())


def scored(results: pd.DataFrame) -> pd.DataFrame:
    """Add whether each interval held, and its width. A draw with no interval counts as a miss."""
    found = estimates(results)
    lower, upper = found.interval(LEVEL)
    held = {f"{level:.0%}": found.p_value() >= 1 - level for level in (LEVEL, 0.9, 0.8)}
    rows = results.assign(**held, width=upper - lower, p_value=found.p_value()).fillna(
        dict.fromkeys(KINDS, 0)
    )
    reference = rows[rows["method"] == REFERENCE].set_index(DRAW)[["width", "se"]].add_prefix("reference_")
    return rows.join(reference, on=DRAW)


def by_design(rows: pd.DataFrame) -> pd.DataFrame:
    groups = ["study", "method", "design"]
    table = rows.groupby(groups, sort=False)[["95%", "90%", "80%", *KINDS]].mean()
    paired = rows.dropna(subset=["width", "reference_width"]).groupby(groups)
    width = paired["width"].mean() / paired["reference_width"].mean()
    return table.assign(width=width, draws=rows.groupby(groups).size())


def coverage_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Designs count equally within a study. Width is the geometric mean of their ratios to SDiD's."""
    lines = []
    for (study, method), designs in by_design(rows).groupby(["study", "method"], sort=False):
        mean = designs.mean()
        margin = 1.96 * np.sqrt((LEVEL * (1 - LEVEL) / designs["draws"]).sum()) / len(designs)
        lines.append(
            {
                "Study": TITLES[study],
                "Method": LABELS[method],
                "Draws": f"{designs['draws'].sum():,}",
                "ATT 95%": f"{_percent(mean['95%'])} ± {_percent(margin)}",
                "Worst design": _percent(designs["95%"].min()),
                **{f"ATT {level}": _percent(mean[level]) for level in ("90%", "80%")},
                **{title: _percent(mean[kind]) for kind, title in KINDS.items()},
                "Width": _ratio(np.exp(np.log(designs["width"]).mean())),
            }
        )
    return pd.DataFrame(lines)


def design_table(rows: pd.DataFrame) -> pd.DataFrame:
    designs = by_design(rows)
    order = pd.MultiIndex.from_frame(rows[["study", "design"]].drop_duplicates())
    table = designs["95%"].unstack("method").reindex(order, columns=rows["method"].unique()).map(_percent)
    if OURS in table:
        table["Width"] = designs["width"].xs(OURS, level="method").map(_ratio)
    table = table.rename(columns=LABELS).rename_axis(["Study", "Design"]).reset_index()
    return table.assign(Study=table["Study"].map(TITLES))


def recovery_table(results: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for shape in SHAPES:
        for method, rows in results.groupby("method", sort=False):
            part = rows.filter(like=f"{shape}/").rename(columns=lambda name: name.split("/")[1])
            line = {"Effect": shape, "Method": LABELS[method]}
            for suffix, title in (("", "ATT"), (" change", "Last row less first")):
                misses = part[f"found{suffix}"] - part[f"planted{suffix}"]
                line[f"{title}: planted"] = f"{part[f'planted{suffix}'].mean():.1f}"
                line[f"{title}: found"] = f"{part[f'found{suffix}'].mean():.1f} ± {1.96 * misses.sem():.1f}"
            held = {
                "ATT held": _percent(part["held"].mean()),
                "Rows held": _percent(part["rows held"].mean()),
            }
            lines.append(line | held)
    return pd.DataFrame(lines)


def power_curves(rows: pd.DataFrame) -> pd.DataFrame:
    """By study and method: how often each of `SIZES` is detected, of either sign, on the draws SDiD ran."""
    rows = rows.dropna(subset="reference_se")
    detected = {}
    for size in SIZES:
        effect = size * rows["reference_se"].to_numpy()
        found = [estimates(rows, sign * effect).p_value() < 1 - LEVEL for sign in (-1, 1)]
        detected[size] = np.mean(found, axis=0)
    index = pd.MultiIndex.from_frame(rows[["study", "method"]])
    return pd.DataFrame(detected, index).groupby(["study", "method"], sort=False).mean()


def power_table(curves: pd.DataFrame) -> pd.DataFrame:
    table = curves[[0.0, 1.0, 2.0, 3.0, 4.0]].map(_percent).rename(columns="{:g} SE".format)
    table = table.rename(index=TITLES, level="study").rename(index=LABELS, level="method")
    return table.rename_axis(["Study", "Method"]).reset_index()


def _percent(share: float) -> str:
    return "-" if np.isnan(share) else f"{100 * share:.1f}"


def _ratio(ratio: float) -> str:
    return "-" if np.isnan(ratio) else f"{ratio:.2f}"
