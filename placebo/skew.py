"""Measure bias on lumpy sales: skewed noise, promotions, rare events and outages."""

from collections.abc import Sequence

from placebo.command import guarded, parser, run_study
from placebo.report import report_tables
from placebo.studies import SKEW
from placebo.summary import bias_table


def main(argv: Sequence[str] | None = None) -> None:
    args = parser(__doc__, SKEW.count).parse_args(argv)
    results = run_study(SKEW, args)
    table = bias_table(results, "Noise")
    report_tables(results, {"Mean signed error in percent, with 95% intervals": table}, args.out, "skew")


if __name__ == "__main__":
    guarded(main)
