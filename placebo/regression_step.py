"""What the regression step is worth: train the panel expert briefly with and without it, and score both."""

from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from mfcausal.methods import MatrixFormer
from placebo.command import guarded, parser
from placebo.contestants import REFERENCE, contestants
from placebo.publish import publish_table, to_markdown
from placebo.report import report_tables
from placebo.runner import run
from placebo.studies import ablation
from placebo.summary import ablation_table

REGRESSIONS = {"With the step": 3, "Attention alone": 0}


def main(argv: Sequence[str] | None = None) -> None:
    options = parser(__doc__, 6, per="design; California has ten times as many, Kansas five")
    options.add_argument("folder", nargs="?", type=Path, help="more real panels, as wide CSV files")
    options.add_argument("--steps", type=int, default=600, help="of training, for each (default: 600)")
    options.add_argument("--publish", action="store_true", help="write the table into docs/model.md")
    args = options.parse_args(argv)
    from mfcausal.pretrain.train import Recipe, train

    methods = {}
    for name, regressions in REGRESSIONS.items():
        folder = args.out / f"regressions-{regressions}-steps-{args.steps}"
        with threadpool_limits(1):
            train(Recipe("panel", args.steps, regressions=regressions), folder)
        methods[name] = MatrixFormer(experts=("panel",), weights=folder)
    results = run(
        ablation(args.folder).draws(args.draws, args.seed),
        {**methods, **contestants(args.methods or []), **contestants([REFERENCE])},
        out=args.out,
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    table = ablation_table(results)
    report_tables(results, {"Ratios of block RMSE / effect error": table}, args.out, "regression_step")
    if args.publish:
        publish_table("docs/model.md", "regression-step", to_markdown(table))


if __name__ == "__main__":
    guarded(main)
