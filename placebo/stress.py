"""Measure accuracy on tiny, wide, long and sparse panels, and on those with giants, typos or launches."""

from collections.abc import Sequence

from placebo.command import guarded, parser, run_study
from placebo.report import report_ranking
from placebo.studies import STRESS


def main(argv: Sequence[str] | None = None) -> None:
    args = parser(__doc__, STRESS.count, per="design, and a fifth as many for the long ones").parse_args(argv)
    report_ranking(run_study(STRESS, args), args.out, "stress")


if __name__ == "__main__":
    guarded(main)
