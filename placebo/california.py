"""Estimate the effect of California's Proposition 99, then rank the methods on placebo draws of its data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import mfcausal
from mfcausal.plots import save
from placebo import figures
from placebo.command import guarded, parser, run_study
from placebo.contestants import OURS, contestants
from placebo.designs.california import DRAWS, RATIOS, california
from placebo.report import report_ranking
from placebo.studies import PAPER

QUICK_DRAWS = 50


def prop99(picture: Path, method: str = OURS) -> mfcausal.Result:
    """The real effect, with its counterfactual drawn to `picture`."""
    chosen = contestants([method])[method]
    level = None if chosen.slow else 0.95
    result = mfcausal.att(mfcausal.datasets.california(), "California", 1989, method=chosen, level=level)
    axes = result.plot()
    axes.set_ylabel("Cigarette packs sold per head")
    save(axes, picture)
    return result


def main(argv: Sequence[str] | None = None) -> None:
    options = parser(__doc__, QUICK_DRAWS, per="of the five pre-period lengths")
    options.add_argument(
        "--staggered", action="store_true", help="35 states adopt in different years, not 8 in one"
    )
    args = options.parse_args(argv)
    picture = args.out / "prop99.png"
    result = prop99(picture, OURS if not args.methods or OURS in args.methods else args.methods[0])
    print(f"{result}\n\nThe counterfactual is drawn in {picture}", flush=True)
    results = run_study(
        replace(PAPER["california"], draws=partial(california, staggered=args.staggered)), args
    )
    name = "california_staggered" if args.staggered else "california"
    save(figures.error_by_pre_period(results), args.out / f"{name}_pre_period.png")
    report_ranking(results, args.out, name)
    if args.draws < DRAWS:
        flag = " --staggered" * args.staggered
        print(f"For all {DRAWS * len(RATIOS)} draws: python -m placebo.california{flag} --draws {DRAWS}")


if __name__ == "__main__":
    guarded(main)
