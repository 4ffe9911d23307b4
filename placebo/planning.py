"""Do plans keep their promise? Plan on a real panel's past, then plant the planned effect in its future."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

import mfcausal
from mfcausal.methods import Method
from mfcausal.text import count
from placebo.command import guarded, parser
from placebo.contestants import LABELS, OURS, contestants
from placebo.designs.catalogue import build_panels
from placebo.designs.real import read_folder
from placebo.draws import Draw, generator
from placebo.publish import publish_table, to_markdown
from placebo.report import report_tables
from placebo.runner import run

DRAWS = 2
MOST_UNITS, MOST_PERIODS, FEWEST_PERIODS = 30, 60, 7  # a draw takes this much of a panel, to be quick
CHOICES = {
    "random": "Drawn at random",
    "best": "The best that select finds",
    "finalists": "All its finalists",
}
RATES = {
    "detected": "Detected",
    "detected_percent": "Detected, planted in percent",
    "false": "False positives",
}


def trials(panels: Mapping[str, pd.DataFrame], draws: int, seed: int) -> Iterator[Draw]:
    """A stretch of a panel whose last 8% to 20% is the future, with one unit or up to five to treat in it."""
    for name, panel in panels.items():
        units, periods = panel.shape
        for number in range(draws if periods >= FEWEST_PERIODS else 0):
            rng = generator(f"planning {name}", number, seed)
            end = rng.integers(max(min(MOST_PERIODS, round(0.75 * periods)), FEWEST_PERIODS), periods + 1)
            truth = panel.to_numpy(float)[
                rng.permutation(units)[:MOST_UNITS], max(end - MOST_PERIODS, 0) : end
            ]
            duration = max(1, round(rng.uniform(0.08, 0.2) * truth.shape[1]))
            hidden = np.zeros(truth.shape, bool)
            hidden[: rng.integers(1, min(len(truth) // 4, 5) + 1), -duration:] = True
            yield Draw("planning", name, number, truth, hidden)


def kept_promises(method: Method, draw: Draw) -> dict[str, float]:
    rows, duration = np.flatnonzero(draw.hidden.any(axis=1)).tolist(), int(draw.hidden.any(axis=0).sum())
    past = draw.truth[:, :-duration]
    plan = mfcausal.power(past, rows, duration, method=method, jobs=1)
    sets = mfcausal.select(past, len(rows), duration, method=method, jobs=1)
    chosen = [_test(method, draw.truth, s.units, duration, s.mde, s.mde_percent) for s in sets.itertuples()]
    outcomes = {
        "random": _test(method, draw.truth, rows, duration, plan.mde, plan.mde_percent),
        "best": chosen[0],
        "finalists": pd.DataFrame(chosen).mean().to_dict(),
    }
    return {f"{choice}_{name}": value for choice, found in outcomes.items() for name, value in found.items()}


def _test(
    method: Method, truth: np.ndarray, rows: list[int], duration: int, mde: float, percent: float
) -> dict[str, float]:
    planted = truth.copy()
    planted[rows, -duration:] += mde
    lower, upper = mfcausal.att(planted, rows, truth.shape[1] - duration, method=method).ci
    lower, upper = lower - mde, upper - mde  # no method sees treated values, so an effect only shifts this

    def detected(size: float) -> float:
        """Up and down count half each, and only with the right sign."""
        return np.nan if np.isnan(size) else (int(lower + size > 0) + int(upper - size < 0)) / 2

    return {
        "detected": detected(mde),
        "detected_percent": detected(percent / 100 * np.nanmean(truth[rows, -duration:])),
        "false": float(lower > 0 or upper < 0),
        "mde_percent": percent,
    }


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Rates with 95% margins that treat each panel as one observation, as its draws overlap."""
    rows = []
    for method, found in results[results["failure"] == ""].groupby("method", sort=False):
        for choice, label in CHOICES.items():
            row = {"Method": LABELS[method], "Units": label, "Plans": str(len(found))}
            for rate, heading in RATES.items():
                panels = found.groupby("design")[f"{choice}_{rate}"].mean()
                row[heading] = f"{panels.mean():.0%} ± {196 * panels.sem():.0f}"
            ratio = found[f"{choice}_mde_percent"] / found["random_mde_percent"]
            rows.append(row | {"Planned effect against random, median": f"{ratio.median():.2f}"})
    return pd.DataFrame(rows)


def main() -> None:
    options = parser(__doc__, DRAWS, per="panel")
    options.add_argument(
        "folder", nargs="?", type=Path, help="wide CSV files, added to the development panels"
    )
    options.add_argument("--publish", action="store_true", help="write the table into docs/planning.md")
    args = options.parse_args()
    panels = (read_folder(args.folder) if args.folder else {}) | build_panels()
    draws, methods = trials(panels, args.draws, args.seed), contestants(args.methods or [OURS])
    results = run(draws, methods, kept_promises, out=args.out, jobs=args.jobs, scheduler=args.scheduler)
    table = summarise(results)
    report_tables(
        results, {"Effects of the planned size, planted in unseen periods": table}, args.out, "planning"
    )
    if args.publish:
        failed = int((results["failure"] != "").sum())
        scope = f"{count(results['design'].nunique(), 'panel')}, {count(args.draws, 'draw')} each"
        scope += f"; {failed} could not be planned."
        publish_table("docs/planning.md", "promises", f"{to_markdown(table)}\n\n{scope}")


if __name__ == "__main__":
    guarded(main)
