"""Rank the methods on a factor model fitted to state GDP per head, with one treated state."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from placebo.command import guarded, parser, run_study
from placebo.designs.kansas import DRAWS, FactorModel, kansas
from placebo.report import report_ranking
from placebo.studies import PAPER


def main(argv: Sequence[str] | None = None) -> None:
    options = parser(__doc__, DRAWS)
    options.add_argument(
        "--data", type=Path, metavar="FILE", help="refit the model to augsynth's kansas table, as CSV"
    )
    args = options.parse_args(argv)
    model = FactorModel.fit(args.data) if args.data else FactorModel.shipped()
    report_ranking(
        run_study(replace(PAPER["kansas"], draws=partial(kansas, model=model)), args), args.out, "kansas"
    )


if __name__ == "__main__":
    guarded(main)
