"""Set our estimates beside the published ones for seven well-known studies."""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mfcausal import PanelError, Result, att
from mfcausal.methods import METHODS
from mfcausal.text import number
from placebo.command import guarded
from placebo.publish import publish_table, to_markdown

SHOWN = ("matrixformer", "sdid", "sc", "did")
GERMAN_DONORS = ["Austria", "USA", "Japan", "Switzerland", "Netherlands"]
SOUTH = ["AL", "AR", "FL", "GA", "LA", "MS", "NC", "SC", "TN", "TX", "VA"]

Estimator = Callable[..., Result]  # `att` with a case's columns and a method filled in


@dataclass(frozen=True)
class Case:
    unit: str
    outcome: str
    treated: str
    published: str

    def estimator(self, method: str, level: float | None) -> Estimator:
        def run(data: Any, **settings: Any) -> Result:
            design: dict[str, Any] = {} if "adoption" in settings else {"treated": self.treated}
            columns = {"unit": self.unit, "time": "year", "outcome": self.outcome}
            design.update(columns, **settings)
            return att(data, method=method, level=level, **design)

        return run


CASES = {
    "germany": Case("country", "gdp", "treated", "-1,555"),
    "basque": Case("regionname", "gdpcap", "treated", "-0.6996"),
    "castle": Case("sid", "l_homicide", "post", "0.08"),
    "mpdta": Case("countyreal", "lemp", "treated", "-0.031"),
    "turnout": Case("abb", "turnout", "policy_edr", "5.13"),
    "quota": Case("country", "womparl", "quota", "8.0341"),
    "democracy": Case("wbcode2", "y", "dem", "about 20"),
}


def _german_donors(data: pd.DataFrame, run: Estimator) -> float:
    return run(data[data.country.isin(["West Germany", *GERMAN_DONORS])]).att


def _germany_backdated(data: pd.DataFrame, run: Estimator) -> float:
    return run(data[data.year < 1990], treated="West Germany", post=1980).att


def _from_1975(data: pd.DataFrame, run: Estimator) -> float:
    return float(run(data).by("time").estimate.loc[1975:].mean())


def _basque_donors(data: pd.DataFrame, run: Estimator) -> float:
    return _from_1975(data[data.regionname.str.match("Basque|Catal|Madrid") & (data.year >= 1960)], run)


def _castle_earlier(data: pd.DataFrame, run: Estimator) -> float:
    first = data.year.where(data.post == 1).groupby(data.sid).transform("min")
    return run(data.assign(passed=first - 1), adoption="passed").att


def _last_year_only(data: pd.DataFrame, run: Estimator) -> float:
    """Each cohort against the never treated, from its last untreated year; weighted by its size."""
    start = data["first.treat"]
    sizes = start[start > 0].value_counts()
    effects = [run(data[start.isin([0, year]) & (data.year >= year - 1)]).att for year in sizes.index]
    return float(np.average(effects, weights=sizes))


def _years_on(first: int, last: int) -> Callable[[pd.DataFrame, Estimator], float]:
    def mean_effect(data: pd.DataFrame, run: Estimator) -> float:
        effects = run(data).effects
        return float(effects.effect[effects.event_time.between(first, last)].mean())

    return mean_effect


# Each changes one thing that sets the published analysis apart from ours.
CHECKS: list[tuple[str, str, Callable[[pd.DataFrame, Estimator], float]]] = [
    ("germany", "Only the five published donors", _german_donors),
    ("germany", "Placebo: 1980 to 1989, where the effect is 0", _germany_backdated),
    ("basque", "Mean over 1975 to 1997", _from_1975),
    ("basque", "The same, with the two published donors, fitted from 1960", _basque_donors),
    ("castle", "Treated from one year earlier", _castle_earlier),
    ("castle", "Weighted by population", lambda data, run: run(data, weights="popwt").att),
    ("mpdta", "Mean within each county first", lambda data, run: run(data).by("unit").estimate.mean()),
    ("mpdta", "The same, from the last untreated year, never-treated controls", _last_year_only),
    ("turnout", "Without the eleven southern states", lambda data, run: run(data, exclude=SOUTH).att),
    ("quota", "Without Rwanda", lambda data, run: run(data, exclude="Rwanda").att),
    ("democracy", "Years 0 to 4 of a spell", _years_on(0, 4)),
    ("democracy", "Years 10 to 19", _years_on(10, 19)),
    ("democracy", "Years 20 to 30", _years_on(20, 30)),
]


def estimates(files: dict[str, Path]) -> pd.DataFrame:
    rows = []
    for name, path in files.items():
        row = {"Study": name, "Published": CASES[name].published}
        for method in SHOWN:
            result = CASES[name].estimator(method, 0.95)(path)
            lower, upper = (number(bound, 2) for bound in result.ci)
            row[METHODS[method].label] = f"{number(result.att, 3)} ({lower} to {upper})"
        rows.append(row)
    return pd.DataFrame(rows)


def checks(files: dict[str, Path]) -> pd.DataFrame:
    rows = []
    for name, change, measure in CHECKS:
        if name in files:
            data = pd.read_csv(files[name])
            found = {METHODS[m].label: number(measure(data, CASES[name].estimator(m, None))) for m in SHOWN}
            rows.append({"Study": name, "Change": change, **found})
    return pd.DataFrame(rows)


def main() -> None:
    options = ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, help="holds germany.csv and the other files of docs/cases.md")
    options.add_argument("--publish", action="store_true", help="write the tables into docs/cases.md")
    args = options.parse_args()
    files = {name: path for name in CASES if (path := args.folder / f"{name}.csv").is_file()}
    if not files:
        raise PanelError(f"{args.folder} has none of the case files. docs/cases.md lists them.")
    for name, table in {"cases": estimates(files), "case-checks": checks(files)}.items():
        print(table.to_string(index=False), end="\n\n")
        if args.publish:
            publish_table("docs/cases.md", name, to_markdown(table))


if __name__ == "__main__":
    guarded(main)
