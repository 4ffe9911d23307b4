"""The paper's three studies together: California, CPS and Kansas, 12 designs and 3,000 draws."""

from collections.abc import Sequence

import pandas as pd

from mfcausal.plots import save
from placebo import figures
from placebo.command import guarded, parser, run_study
from placebo.report import report_ranking
from placebo.studies import PAPER


def main(argv: Sequence[str] | None = None) -> None:
    args = parser(__doc__, per="design, and in California each pre-period length").parse_args(argv)
    results = {name: run_study(study, args) for name, study in PAPER.items()}
    save(figures.error_by_pre_period(results["california"]), args.out / "paper_pre_period.png")
    if shown := [method for method in figures.DRAWN if method in set(results["kansas"]["method"])]:
        save(figures.sample_trajectories(shown, args.seed), args.out / "paper_trajectories.png")
    report_ranking(pd.concat(results.values()), args.out, "paper")


if __name__ == "__main__":
    guarded(main)
