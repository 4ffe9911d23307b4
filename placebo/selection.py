"""Measure bias when treated units are picked for their trend, level or loadings, or after a dip."""

from collections.abc import Sequence

from placebo.command import guarded, parser, run_study
from placebo.report import report_tables
from placebo.studies import SELECTION
from placebo.summary import bias_table


def main(argv: Sequence[str] | None = None) -> None:
    args = parser(__doc__, SELECTION.count).parse_args(argv)
    results = run_study(SELECTION, args)
    report_tables(
        results, {"Mean signed error, with 95% intervals": bias_table(results)}, args.out, "selection"
    )


if __name__ == "__main__":
    guarded(main)
