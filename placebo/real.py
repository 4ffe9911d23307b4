"""Rank the methods on placebo draws from real panels: your own, or the built-in ones."""

from collections.abc import Sequence
from pathlib import Path

from mfcausal.plots import save
from placebo import figures
from placebo.command import guarded, parser, run_study
from placebo.contestants import OURS, REFERENCE
from placebo.designs.real import DRAWS
from placebo.report import report_ranking
from placebo.studies import real_panels


def main(argv: Sequence[str] | None = None) -> None:
    options = parser(__doc__, DRAWS, per="panel")
    source = options.add_mutually_exclusive_group()
    source.add_argument(
        "folder", nargs="?", type=Path, help="wide CSV files: a unit a row, a period a column"
    )
    source.add_argument(
        "--held-out", action="store_true", help="the third of the built-in panels that was set aside"
    )
    family = options.add_mutually_exclusive_group()
    for name, needs in (("seasonal", "R"), ("commerce", "three more Python packages")):
        family.add_argument(
            f"--{name}",
            dest="family",
            action="store_const",
            const=name,
            help=f"the built-in panels that need {needs}",
        )
    args = options.parse_args(argv)
    if args.folder and args.family:
        options.error(f"--{args.family} chooses built-in panels. Leave out either it or the folder.")
    development, held_out = (
        (args.family, f"{args.family}_held_out") if args.family else ("development", "held_out")
    )
    results = run_study(real_panels(args.folder, built_in=held_out if args.held_out else development), args)
    name = f"real_{results['study'].iloc[0]}"
    if {OURS, REFERENCE} <= set(results["method"]):
        save(figures.panel_ratios(results), args.out / f"{name}_ratios.png")
    report_ranking(results, args.out, name)


if __name__ == "__main__":
    guarded(main)
