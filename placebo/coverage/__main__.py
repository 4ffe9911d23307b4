"""Coverage and width of the intervals on the placebo designs, planted effects, and power against SDiD."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mfcausal import PanelError
from mfcausal.files import write_table
from mfcausal.plots import save
from placebo import records
from placebo.command import guarded, parser
from placebo.contestants import OURS, REFERENCE, contestants
from placebo.coverage import figures, tables
from placebo.coverage.measures import coverage, recovery
from placebo.designs.california import california
from placebo.publish import FIGURES, publish_table, to_markdown
from placebo.report import failure_notes
from placebo.runner import run
from placebo.studies import PANEL_METHODS, PAPER, SELECTION, Study, real_panels

PAGE = "docs/inference.md"
RECORDS = records.FOLDER / "coverage"
# For each design: the default method's draws, and how many of them the others, with 200 refits each, repeat.
DRAWS = {
    "california": (100, 20),
    "cps": (200, 40),
    "kansas": (400, 200),
    "selection": (50, 20),
    "folder": (300, 24),
    "recovery": (12, 12),
}


def studies(folder: Path | None) -> dict[str, Study]:
    designs = PAPER | {"selection": SELECTION} | ({"folder": real_panels(folder)} if folder else {})
    found = {
        name: Study(study.draws, study.count, PANEL_METHODS, coverage) for name, study in designs.items()
    }
    planted = Study(
        lambda count, seed: california(count, seed, staggered=True), 0, (OURS, REFERENCE), recovery
    )
    return found | {"recovery": planted}


def measure(name: str, study: Study, old: pd.DataFrame | None, args: Namespace) -> list[pd.DataFrame]:
    """Each method's rows. When publishing, a method that was not asked for keeps its committed ones."""
    known = {} if old is None else records.known(old)
    where = {"out": args.out, "jobs": args.jobs, "scheduler": args.scheduler}
    asked = args.methods or study.methods
    found = []
    for method in study.methods if args.publish else asked:
        if method in asked:
            draws = study.draws(args.draws or DRAWS[name][method != OURS], args.seed)
            found.append(run(draws, contestants([method]), study.measure, known=known, **where))
        elif old is not None:
            found.append(old[old["method"] == method])
    return found


def report(results: dict[str, pd.DataFrame], out: Path, publish: bool) -> None:
    planted = results.pop("recovery")
    rows = tables.scored(pd.concat(results.values(), ignore_index=True))
    curves = tables.power_curves(rows)
    texts = {
        "coverage": tables.coverage_table(rows),
        "designs": tables.design_table(rows),
        "recovery": tables.recovery_table(planted),
    }
    pictures = {"calibration": figures.calibration(rows)}
    if len(curves):
        texts["power"], pictures["power"] = tables.power_table(curves), figures.power(curves)
    write_table(rows, out / "coverage_draws.csv")
    for name, table in texts.items():
        print(f"\n{name.capitalize()}\n{table.to_string(index=False)}")
        if publish:
            publish_table(PAGE, name, to_markdown(table))
    for name, figure in pictures.items():
        save(figure, (FIGURES if publish else out) / f"coverage_{name}.png")
    print(*failure_notes(rows), *failure_notes(planted), sep="\n")


def main(argv: Sequence[str] | None = None) -> None:
    options = parser(__doc__, per="design and method")
    options.add_argument(
        "panels", nargs="?", type=Path, metavar="FOLDER", help="real panels, as wide CSV files"
    )
    options.add_argument("--publish", action="store_true", help=f"update the committed results and {PAGE}")
    args = options.parse_args(argv)
    if args.publish and (args.draws or args.seed or not args.panels):
        raise PanelError("--publish needs the folder of real panels, and neither --draws nor --seed.")
    committed, results = records.load(RECORDS), {}
    for name, study in studies(args.panels).items():
        print(name, flush=True)
        results[name] = pd.concat(measure(name, study, committed.get(name), args), ignore_index=True)
        if args.publish:
            records.save(name, results[name], study.methods, RECORDS)
    report(results, args.out, args.publish)


if __name__ == "__main__":
    guarded(main)
