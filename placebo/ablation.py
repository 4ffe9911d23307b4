"""Set the ensemble beside each of its experts alone."""

from collections.abc import Sequence
from pathlib import Path

from placebo.command import guarded, parser, run_study
from placebo.report import report_tables
from placebo.studies import ablation
from placebo.summary import ablation_table


def main(argv: Sequence[str] | None = None) -> None:
    options = parser(__doc__, ablation().count, per="design; California has ten times as many, Kansas five")
    options.add_argument("folder", nargs="?", type=Path, help="more real panels, as wide CSV files")
    args = options.parse_args(argv)
    results = run_study(ablation(args.folder), args)
    report_tables(
        results, {"Ratios of block RMSE / effect error": ablation_table(results)}, args.out, "ablation"
    )


if __name__ == "__main__":
    guarded(main)
