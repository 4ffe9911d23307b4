"""Rank the methods on nine simulations calibrated to the Current Population Survey."""

from collections.abc import Sequence

from placebo.command import guarded, parser, run_study
from placebo.report import report_ranking
from placebo.studies import PAPER


def main(argv: Sequence[str] | None = None) -> None:
    args = parser(__doc__, PAPER["cps"].count).parse_args(argv)
    report_ranking(run_study(PAPER["cps"], args), args.out, "cps")


if __name__ == "__main__":
    guarded(main)
