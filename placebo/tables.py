"""Measure `mfcausal.complete` on ordinary tables, with 10% to 50% of each column missing in three ways."""

from collections.abc import Sequence

from placebo.command import guarded, parser, run_study
from placebo.report import report_tables
from placebo.studies import TABLES
from placebo.summary import completion_table


def main(argv: Sequence[str] | None = None) -> None:
    args = parser(__doc__, TABLES.count, per="table, mechanism and rate").parse_args(argv)
    results = run_study(TABLES, args)
    report_tables(results, {"Column-wise NRMSE": completion_table(results)}, args.out, "tables")


if __name__ == "__main__":
    guarded(main)
