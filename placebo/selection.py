"""Measure bias when treated units are picked for their trend, level or loadings, or after a dip."""

from collections.abc import Sequence

from placebo.command import guarded, parser, run_study
from placebo.report import report_tables
from placebo.studies import REAL_SELECTION, SELECTION
from placebo.summary import bias_table


def main(argv: Sequence[str] | None = None) -> None:
    options = parser(__doc__)
    options.add_argument("--real", action="store_true", help="pick them from the built-in development panels")
    args = options.parse_args(argv)
    results = run_study(REAL_SELECTION if args.real else SELECTION, args)
    tables = {"Mean signed error, with 95% intervals": bias_table(results)}
    report_tables(results, tables, args.out, results["study"].iloc[0])


if __name__ == "__main__":
    guarded(main)
