"""Bring the committed results up to date. Only what changed is computed: after new weights, MatrixFormer."""

from collections.abc import Sequence
from pathlib import Path

from mfcausal import PanelError
from placebo import records
from placebo.command import guarded, running_options
from placebo.contestants import contestants
from placebo.designs.catalogue import SETS
from placebo.report import failure_notes
from placebo.runner import run
from placebo.studies import (
    PAPER,
    REAL_SELECTION,
    SELECTION,
    SKEW,
    STRESS,
    TABLES,
    Study,
    ablation,
    real_panels,
)

# For final weights only, or in need of more packages.
ON_REQUEST = tuple(name for name in SETS if name != "development")


def published_studies(folder: Path | None) -> dict[str, Study]:
    real = {name: real_panels(built_in=name) for name in SETS}
    if folder is not None:
        real["folder"] = real_panels(folder)
    return (
        PAPER
        | real
        | {"selection": SELECTION, "real_selection": REAL_SELECTION, "skew": SKEW, "stress": STRESS}
        | {"tables": TABLES, "ablation": ablation(folder)}
    )


def main(argv: Sequence[str] | None = None) -> None:
    options = running_options(__doc__)
    options.add_argument(
        "studies", nargs="*", metavar="STUDY", help=f"default: all but {', '.join(ON_REQUEST)}"
    )
    options.add_argument(
        "--panels", type=Path, metavar="FOLDER", help="the wide CSV files of the study 'folder'"
    )
    options.add_argument("--held-out", action="store_true", help="add held_out; for final weights only")
    args = options.parse_args(argv)
    studies, committed = published_studies(args.panels), records.load()
    usual = [name for name in studies if name not in ON_REQUEST]
    names = (args.studies or usual) + ["held_out"] * args.held_out
    if unknown := set(args.studies) - set(studies):
        raise PanelError(
            f"There is no study {min(unknown)!r}. Name any of: {', '.join(studies)}; folder needs --panels."
        )
    for name in names:
        study, old = studies[name], committed.get(name)
        methods = [method for method in study.methods if method in (args.methods or study.methods)]
        if not methods:
            continue
        print(name, flush=True)
        known = {} if old is None else records.known(old)
        new = run(
            study.draws(study.count, 0),
            contestants(methods),
            study.measure,
            out=args.out,
            known=known,
            jobs=args.jobs,
            scheduler=args.scheduler,
        )
        records.save(name, new if old is None else records.merged(old, new), study.methods)
        for note in failure_notes(new):
            print(note)
    print("Redraw the tables and figures with: python -m placebo.redraw")


if __name__ == "__main__":
    guarded(main)
