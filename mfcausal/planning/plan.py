"""`power`: the smallest effect that a planned test would detect."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from mfcausal.arrays import Ints
from mfcausal.checks import whole_number
from mfcausal.errors import PanelError
from mfcausal.methods import MethodLike, resolve
from mfcausal.panel import Panel, find_units, plain, read_history
from mfcausal.panel.labels import as_list
from mfcausal.planning.outlook import Outlook, separate_windows
from mfcausal.planning.rehearsal import MEASURES, SHORTEST_PAST, Analysis, rehearse, spread_windows
from mfcausal.summary import bullets
from mfcausal.text import count, name_some, number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEWEST_WINDOWS, MOST_WINDOWS = 2, 12
CELLS_PER_WINDOW = 40_000  # a larger panel gets fewer rehearsals, so that the wait grows no further
CURVE_POINTS = 61


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """`mde`, `mde_percent` and `false_positive_rate` are floats, or Series if `periods` was a list."""

    mde: Any  # the size of the average effect per treated unit and period, whatever its sign
    mde_percent: Any
    false_positive_rate: Any
    units: tuple[Any, ...]
    outcome_name: str
    analysis: Analysis
    table: pd.DataFrame
    curve: pd.DataFrame  # periods, effect, percent, power
    rehearsals: pd.DataFrame  # what `att` found in each window of the history
    notes: tuple[str, ...]

    def tidy(self) -> pd.DataFrame:
        """A row for each duration."""
        return self.table.copy()

    def summary(self) -> str:
        test, table = self.analysis, self.table
        hits = (table["false_positive_rate"] * table["rehearsals"]).round().astype(int)
        columns = {
            "Periods": table["periods"],
            "Per unit and period": table["mde"].map(number),
            "Percent": table["mde_percent"].map(lambda x: "n/a" if np.isnan(x) else f"{number(x, 3)}%"),
            "In total": table["mde_total"].map(number),
            "False positives": [f"{k} of {n}" for k, n in zip(hits, table["rehearsals"], strict=True)],
        }
        side = "two-sided" if test.alternative == "two-sided" else f"one-sided ({test.alternative})"
        lines = [
            f"Smallest effect on {self.outcome_name} that is detected {100 * test.power:g}% of the time",
            f"Treating {name_some(self.units)}.",
            f"Test: {test.method.label}, {side}, at the {100 * test.level:g}% level.",
            "",
            pd.DataFrame(columns).to_string(index=False, col_space=10),
        ]
        return "\n".join([*lines, *(["", "Notes", *bullets(self.notes)] if self.notes else [])])

    def plot(self, ax: Axes | None = None) -> Axes:
        """The power curve of each duration."""
        from mfcausal.plots import plot_power

        return plot_power(self, ax)

    def __repr__(self) -> str:
        return self.summary()


def power(
    panel: Any,
    treated: Any,
    periods: Any,
    *,
    method: MethodLike = "matrixformer",
    level: float = 0.95,
    alternative: str = "two-sided",
    power: float = 0.8,
    windows: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    **reading: Any,
) -> Power:
    """The smallest effect that treating these units for `periods` more periods would detect.

    It rehearses the very test that `att` will run, on windows of the history.

    Args:
        panel: The history, free of treatment, in any form that `att` takes.
        treated: A unit or a list of units.
        periods: The test's length, or a list of lengths.
        method, level, alternative, seed: As they will be given to `att`.
        power: The wanted chance of detection.
        windows: The most rehearsals for each length; by default 12, or as few as 2 on a large panel.
        jobs: Worker processes; by default every core for large work.
        reading: `unit`, `time`, `outcome`, `covariates`, `weights` and `exclude`, as for `att`.
    """
    analysis = Analysis(resolve(method), level, alternative, power, seed)
    durations = sorted({whole_number("periods", length) for length in as_list(periods) or [periods]})
    treated = plain(treated)
    history = read_history(panel, to_treat=treated, **reading)
    rows, end = _treated_rows(history, treated), len(history.periods)
    check_length(history, durations[-1], SHORTEST_PAST)
    most = count_windows(history, analysis, windows, MOST_WINDOWS)
    planned = [w for length in durations for w in spread_windows(rows, length, end // 2, end, most)]
    found = rehearse(history, planned, analysis, jobs, progress)
    usable = found.dropna(subset="se")
    if missing := sorted(set(durations) - set(usable["periods"])):
        reason = found.loc[found["periods"] == missing[0], "failure"].iloc[0]
        raise PanelError(f"A test of {count(missing[0], 'period')} cannot be rehearsed. {reason}")
    groups = dict(list(usable.groupby("periods")))
    outlooks = {n: Outlook.of(group, analysis, is_positive(history, rows)) for n, group in groups.items()}
    table = pd.DataFrame([{"periods": n} | promise(outlooks[n], groups[n], analysis) for n in durations])
    table.insert(3, "mde_total", table["mde"] * table["periods"] * len(rows))
    answers = table.set_index("periods")[["mde", "mde_percent", "false_positive_rate"]]
    listed = not pd.api.types.is_scalar(periods)
    mde, percent, rate = (column if listed else float(column.iloc[0]) for _, column in answers.items())
    return Power(
        mde=mde,
        mde_percent=percent,
        false_positive_rate=rate,
        units=tuple(history.units[rows].tolist()),
        outcome_name=history.outcome_name,
        analysis=analysis,
        table=table,
        curve=_curve(outlooks, table["mde"].max(), analysis),
        rehearsals=found[["periods", "start", *MEASURES]].assign(start=history.periods[found["start"]]),
        notes=(*history.notes, *cautions(found, analysis), *_no_percent(table)),
    )


def promise(outlook: Outlook, rehearsals: pd.DataFrame, analysis: Analysis) -> dict[str, float]:
    mde = outlook.smallest(analysis.power)
    return {
        "mde": mde,
        "mde_percent": 100 * mde / outlook.baseline,
        "false_positive_rate": (rehearsals["p_value"] < 1 - analysis.level).mean(),
        "rehearsals": len(rehearsals),
    }


def count_windows(history: Panel, analysis: Analysis, asked: int | None, most: int) -> int:
    if asked is not None:
        return whole_number("windows", asked)
    affordable = 0 if analysis.method.slow else CELLS_PER_WINDOW * most // history.outcome.size
    return int(np.clip(affordable, FEWEST_WINDOWS, most))


def is_positive(history: Panel, rows: Ints) -> bool:
    """Whether effects can be read as percentages."""
    return not (history.visible[rows] < 0).any()


def check_length(history: Panel, duration: int, past: int) -> None:
    if (have := len(history.periods)) < duration + past:
        remedy = f"plan for at most {count(have - past, 'period')}" if have > past else "collect it first"
        raise PanelError(
            f"Planning a test of {count(duration, 'period')} needs {duration + past} periods of history, "
            f"and the panel has {have}. Add history, or {remedy}."
        )


def cautions(rehearsals: pd.DataFrame, analysis: Analysis) -> Iterator[str]:
    """What weakens the promise for one set of units."""
    if failed := int(rehearsals["se"].isna().sum()):
        yield f"Left out {count(failed, 'rehearsal')}. {rehearsals['failure'].dropna().iloc[0]}"
    for duration, group in rehearsals.dropna(subset="se").groupby("periods"):
        separate, rate = separate_windows(group), (group["p_value"] < 1 - analysis.level).mean()
        hits = rate * separate
        if separate < 3:
            yield (
                f"The figure for {count(duration, 'period')} rests on fewer than three separate stretches of "
                "history, so it is rough, and its false positives say little."
            )
        if hits and special.betainc(hits, separate - hits + 1, 1 - analysis.level) < 0.03:  # a binomial tail
            yield (
                f"Over {count(duration, 'period')}, {rate:.0%} of the rehearsals found an effect where "
                "there was none. The controls track these units badly: let `select` choose others."
            )


def _treated_rows(history: Panel, treated: Any) -> Ints:
    rows = pd.unique(find_units(history, treated))
    if not len(rows):
        raise PanelError("Name the units to treat in `treated`, or let `mfcausal.select` choose them.")
    if len(rows) == len(history.units):
        raise PanelError("Every unit would be treated, which leaves no controls. Treat fewer units.")
    return rows


def _curve(outlooks: dict[int, Outlook], largest: float, analysis: Analysis) -> pd.DataFrame:
    sizes = np.linspace(0, 1.6 * largest, CURVE_POINTS)
    effect = -sizes if analysis.alternative == "less" else sizes
    parts = [
        {"periods": n, "effect": effect, "percent": 100 * effect / o.baseline, "power": o.chance(sizes)}
        for n, o in outlooks.items()
    ]
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True)


def _no_percent(table: pd.DataFrame) -> Iterator[str]:
    if table["mde_percent"].isna().any():
        yield "No percentage is given, as the treated units' outcomes are not positive."
