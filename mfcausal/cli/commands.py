"""Each command: call the library, write the files, and return what to print."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import mfcausal
from mfcausal.cli.arguments import given, load, names, reading, treatment
from mfcausal.cli.filling import complete
from mfcausal.cli.output import TEXT_TABLES, check_destinations, joined_lists, table_text, to_json
from mfcausal.cli.progress import heartbeat
from mfcausal.cluster import cluster
from mfcausal.errors import PanelError
from mfcausal.files import atomic_path, write_table
from mfcausal.methods import METHODS, MatrixFormer, Method, resolve
from mfcausal.text import number


def run(args: Namespace) -> str:
    check_destinations(args)
    with heartbeat(f"Reading {args.file}", not args.quiet):
        table = load(args)
    # Commands that count their own steps draw a bar instead.
    args.progress = "jobs" in args and sys.stderr.isatty() and not args.quiet
    with (
        heartbeat(f"Running {args.command}", not (args.quiet or args.progress)),
        cluster(getattr(args, "scheduler", None)),
    ):
        return _COMMANDS[args.command](args, table)


def _method(args: Namespace, name: str | None = None) -> Method:
    method = resolve(name or args.method)
    return MatrixFormer(device=args.device) if args.device and isinstance(method, MatrixFormer) else method


def _shared(args: Namespace, table: pd.DataFrame) -> dict[str, Any]:
    settings = {"level": args.level} | given(args, "alternative", "seed") | reading(args, table)
    if "jobs" in args:
        settings |= {"progress": args.progress} | given(args, "jobs", "windows")
    return settings


def _draw(path: str | None, plot: Callable[[], Any]) -> None:
    if path:
        import matplotlib

        from mfcausal.plots import save

        matplotlib.use("agg")  # a command has no window to open
        save(plot(), path)


def _estimate(args: Namespace, table: pd.DataFrame) -> mfcausal.Result:
    return mfcausal.att(table, method=_method(args), **treatment(args, table), **_shared(args, table))


def _headline(result: mfcausal.Result) -> dict[str, Any]:
    first = {"att": result.att, "se": result.se, "ci": result.ci, "p_value": result.p_value}
    row = result.tidy().drop(columns=["lower", "upper"]).to_dict("records")[0]
    return (
        first | row | {"panel": result.panel.describe(), "procedure": result.procedure, "notes": result.notes}
    )


def _att(args: Namespace, table: pd.DataFrame) -> str:
    as_text = Path(args.out or "").suffix.lower() in TEXT_TABLES
    if args.cumulative and (as_text or not args.by):
        raise PanelError("--cumulative needs --by, such as --by time, and a table that is not .tex or .md.")
    result = _estimate(args, table)
    answer, text = _headline(result), [result.summary()]
    if args.spend is not None:
        spend = result.per_spend(args.spend)
        answer["per_spend"] = {"estimate": spend.estimate, "se": spend.se, "ci": spend.ci}
        text.append(f"Per unit of spend: {number(spend.estimate)} ({' to '.join(map(number, spend.ci))})")
    if args.by:
        answer["by"] = result.by(args.by, args.cumulative)
        text.append(table_text(answer["by"]))
    if as_text:
        export = result.to_markdown if args.out.lower().endswith(".md") else result.to_latex
        with atomic_path(args.out) as scratch:
            scratch.write_text(export(args.by), encoding="utf-8")
    elif args.out:
        write_table(answer["by"] if args.by else result.effects, args.out)
    if args.counterfactual:
        write_table(result.counterfactual, args.counterfactual)
    _draw(args.plot, lambda: result.plot(args.kind))
    if args.report:
        result.report(args.report)
    return to_json(answer) if args.json else "\n\n".join(text)


def _diagnose(args: Namespace, table: pd.DataFrame) -> str:
    result = _estimate(args, table)
    found = result.diagnose()
    if args.out:
        write_table(found.placebos, args.out)
    _draw(args.plot, found.plot)
    if args.report:
        result.report(args.report)
    if not args.json:
        return f"{result.summary()}\n\n{found.summary()}"
    checks = [{"name": check.name, "passed": check.passed, "text": check.text} for check in found.checks]
    tables = {"backdated": found.backdated, "placebos": found.placebos, "donors": found.donors}
    return to_json(
        {"verdict": found.verdict, "passed": found.passed, "checks": checks} | _headline(result) | tables
    )


def _ranking(args: Namespace, ranking: pd.DataFrame, key: str) -> str:
    if args.out:
        write_table(joined_lists(ranking), args.out)
    return (
        to_json({key: ranking, "notes": ranking.attrs.get("notes", ())}) if args.json else table_text(ranking)
    )


def _compare(args: Namespace, table: pd.DataFrame) -> str:
    usual = [name for name, method in METHODS.items() if args.slow or not method.slow]
    methods = [_method(args, name) for name in names(args.methods, table) or usual]
    settings = given(args, "draws") | treatment(args, table) | _shared(args, table)
    ranking = mfcausal.compare(table, methods=methods, **settings)

    def forest() -> Any:
        from mfcausal.plots import plot_comparison

        return plot_comparison(ranking)

    _draw(args.plot, forest)
    return _ranking(args, ranking, "methods")


def _power(args: Namespace, table: pd.DataFrame) -> str:
    periods = args.periods[0] if len(args.periods) == 1 else args.periods
    settings = given(args, "power") | _shared(args, table)
    plan = mfcausal.power(
        table, names(args.treated, table, args.unit), periods, method=_method(args), **settings
    )
    lengths = plan.tidy()
    if args.out:
        write_table(lengths, args.out)
    _draw(args.plot, plan.plot)
    if not args.json:
        return plan.summary()
    only = lengths.to_dict("records")[0] if len(lengths) == 1 else {}
    return to_json(only | {"durations": lengths, "curve": plan.curve, "notes": plan.notes})


def _select(args: Namespace, table: pd.DataFrame) -> str:
    units: dict[str, Any] = {
        role: names(words, table, args.unit) for role, words in given(args, "required", "barred").items()
    }
    settings = units | given(args, "max_share", "rank_by", "top", "power") | _shared(args, table)
    return _ranking(
        args, mfcausal.select(table, args.size, args.periods, method=_method(args), **settings), "sets"
    )


_COMMANDS = {
    "att": _att,
    "diagnose": _diagnose,
    "compare": _compare,
    "power": _power,
    "select": _select,
    "complete": complete,
}
