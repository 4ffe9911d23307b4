"""Coverage and width of the intervals on the placebo designs, planted effects, and power against SDiD."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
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
    "cps": (200, 30),
    "kansas": (600, 200),
    "selection": (100, 20),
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


def measure(name: str, study: Study, old: pd.DataFrame | None, args: Namespace) -> Iterator[pd.DataFrame]:
    known = {} if old is None else records.known(old)
    for method, contestant in contestants(args.methods or study.methods).items():
        count = args.draws or DRAWS[name][method != OURS]
        where = {"out": args.out, "jobs": args.jobs, "scheduler": args.scheduler}
        yield run(study.draws(count, args.seed), {method: contestant}, study.measure, known=known, **where)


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
        old = committed.get(name)
        results[name] = pd.concat(measure(name, study, old, args), ignore_index=True)
        if args.publish:
            if old is not None:
                results[name] = pd.concat([results[name], old[~old["method"].isin(results[name]["method"])]])
            results[name] = results[name].sort_values("method", key=_rank, kind="stable")
            records.save(name, results[name], study.methods, RECORDS)
    report({name: rows for name, rows in results.items() if len(rows)}, args.out, args.publish)


def _rank(methods: pd.Series) -> pd.Series:
    return methods.map({method: place for place, method in enumerate(PANEL_METHODS)})


if __name__ == "__main__":
    guarded(main)
