"""The commands, their options and their examples."""

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from typing import Any, NoReturn

from mfcausal import __version__

# Spelled out so that --help need not import the methods; a test keeps these equal to their tables.
METHOD_NAMES = ("matrixformer", "sdid", "sc", "did", "softimpute", "knn", "hyperimpute", "mcnnm")
PLOT_KINDS = ("trajectory", "gap", "event", "cumulative", "units")

_PROP_99 = "california --treated California --post 1989"
_LONG = "sales.csv --unit city --time date --outcome sales"
COMMANDS = {
    "att": (
        "estimate a treatment's effect, with its interval",
        f"{_PROP_99} --plot prop99.png",
        f"{_LONG} --treated Leeds York --post 2024-06-03 --report test.html",
        f"{_LONG} --treated promo --by event_time --out effects.csv",
        f"{_LONG} --adoption launched --method sdid --json",
    ),
    "diagnose": (
        "check whether an estimate can be trusted",
        _PROP_99,
        f"{_LONG} --treated promo --plot checks.png",
    ),
    "compare": (
        "set the methods side by side on your panel",
        _PROP_99,
        f"{_LONG} --treated promo --methods matrixformer sdid --plot forest.png",
    ),
    "power": (
        "before a test: the smallest effect that it would detect",
        "california --treated Nevada Utah --periods 3",
        f"{_LONG} --treated Leeds York --periods 14 28 --plot power.png",
    ),
    "select": (
        "before a test: which units to treat",
        "california --size 3 --periods 3",
        f"{_LONG} --size 5 --periods 28 --barred London --max-share 0.2",
    ),
    "complete": (
        "fill the missing cells of any table",
        "survey.csv --labels id --out filled.csv",
        "wide.xlsx --ordered --quantiles 0.05 0.95 --out filled.xlsx",
    ),
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See `{self.prog} --help`.\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="mfcausal",
        description="What would have happened without the treatment? Causal effects from panel data.",
        epilog=_examples([f"{name} {lines[1]}" for name, lines in COMMANDS.items()]),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"mfcausal {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, *examples) in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=purpose,
            usage=f"mfcausal {name} FILE [options]",
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog=_examples([f"{name} {example}" for example in examples]),
            formatter_class=RawDescriptionHelpFormatter,
        )
        _file(command)
        for add_options in _OPTIONS[name]:
            add_options(command)
    return parser


def _examples(lines: list[str]) -> str:
    return "examples:\n" + "\n".join(f"  mfcausal {line}" for line in lines)


def _many(metavar: str, **settings: Any) -> dict[str, Any]:
    return {"nargs": "+", "action": "extend", "metavar": metavar, **settings}


def _level(text: str) -> float | None:
    try:
        return None if text.lower() == "none" else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a level; write 0.95 for 95%") from None


def _file(command: ArgumentParser) -> None:
    add = command.add_argument_group("the file").add_argument
    add("file", metavar="FILE", help="CSV, Parquet, Stata or Excel; - for standard input; or `california`")
    add("--sheet", metavar="NAME", help="the worksheet (default: the first with a table)")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or , if it is ambiguous")
    add("--encoding", default="utf-8", metavar="NAME", help="of a text file (default: utf-8)")


def _columns(command: ArgumentParser) -> None:
    add = command.add_argument_group("the panel (a wide table needs none of these)").add_argument
    add("--unit", metavar="COLUMN", help="who: a state, a shop, a market")
    add("--time", metavar="COLUMN", help="when: numbers or dates")
    add("--outcome", metavar="COLUMN", help="what was measured")
    add("--covariates", **_many("COLUMN"), help="columns that the treatment does not affect")
    add("--weights", metavar="COLUMN", help="population weights for the averages")
    add("--exclude", **_many("UNIT"), help="units to leave out altogether")


def _treatment(command: ArgumentParser) -> None:
    add = command.add_argument_group("the treatment").add_argument
    add("--treated", **_many("X"), help="units (with --post), UNIT=START pairs, or a 0/1 column")
    add("--post", **_many("PERIOD"), help="the first treated period; several are exactly the treated periods")
    add("--adoption", metavar="COLUMN", help="each unit's first treated period; empty or 0 for never")
    add("--anticipation", type=int, metavar="N", help="periods to leave out before a start")
    add("--washout", type=int, metavar="N", help="periods to leave out after a stop")


def _method(command: ArgumentParser, several: bool = False, tests: bool = True) -> None:
    add = command.add_argument_group("the method").add_argument
    names = ", ".join(METHOD_NAMES)
    if several:
        add("--methods", **_many("M"), help=f"any of {names} (default: the quick ones)")
        add("--slow", action="store_true", help="include the slow methods")
        add("--draws", type=int, metavar="N", help="placebos to score each method on")
    else:
        add("--method", default=METHOD_NAMES[0], metavar="M", help=f"{names} (default: the first)")
    if tests:
        add("--level", type=_level, default=0.95, help="of intervals, or `none` to skip them (default: 0.95)")
        add("--alternative", choices=("two-sided", "greater", "less"), help="(default: two-sided)")
    add("--seed", type=int, metavar="N", help="fixes every random choice (default: 0)")
    add("--device", help="where MatrixFormer runs, such as cuda (default: cpu)")


def _workers(command: ArgumentParser) -> None:
    add = command.add_argument_group("parallel work").add_argument
    add("--jobs", type=int, metavar="N", help="worker processes; -1 for one a core")
    add("--scheduler", metavar="ADDRESS", help="send the work to this Dask scheduler")


def _output(command: ArgumentParser, table: str, plot: str | None = None) -> Any:
    add = command.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of text")
    add("--out", metavar="FILE", help=f"write {table} (.csv, .tsv, .xlsx, .parquet, .json)")
    if plot:
        add("--plot", metavar="FILE", help=f"draw {plot} (.png, .pdf, .svg)")
    add("--quiet", action="store_true", help="show no progress")
    return add


def _att(command: ArgumentParser) -> None:
    _method(command)
    add = _output(command, "each treated cell's effect, or the --by table, also as .tex or .md", "the result")
    add("--kind", choices=PLOT_KINDS, default=PLOT_KINDS[0], help="of --plot (default: the first)")
    add("--by", choices=("unit", "time", "event_time", "cohort"), help="also show effects by this")
    add("--cumulative", action="store_true", help="sum the --by table's periods")
    add("--spend", type=float, metavar="AMOUNT", help="also show the total effect per unit of this spend")
    add("--counterfactual", metavar="FILE", help="write the outcomes without treatment, units by periods")
    add("--report", metavar="FILE.html", help="write a self-contained report")


def _diagnose(command: ArgumentParser) -> None:
    _method(command)
    add = _output(command, "the control-unit placebos", "the placebos and the controls that matter")
    add("--report", metavar="FILE.html", help="write a self-contained report")


def _compare(command: ArgumentParser) -> None:
    _method(command, several=True)
    _output(command, "the table", "a forest plot")


def _planned_test(command: ArgumentParser) -> Any:
    add = command.add_argument_group("the planned test").add_argument
    add("--power", type=float, help="the wanted chance of detection (default: 0.8)")
    add("--windows", type=int, metavar="N", help="stretches of history to rehearse the test on")
    _method(command)
    return add


def _power(command: ArgumentParser) -> None:
    add = _planned_test(command)
    add("--treated", **_many("UNIT"), required=True, help="the units to treat")
    add("--periods", **_many("N"), type=int, required=True, help="its length; several lengths are compared")
    _output(command, "a row for each length", "the power curve")


def _select(command: ArgumentParser) -> None:
    add = _planned_test(command)
    add("--size", type=int, required=True, metavar="N", help="how many units to treat")
    add("--periods", type=int, required=True, metavar="N", help="its length")
    add("--required", **_many("UNIT"), help="units that must be treated")
    add("--barred", **_many("UNIT"), help="units that must not be treated, but may be controls")
    add("--max-share", type=float, metavar="SHARE", help="a cap on their share of the total, such as 0.2")
    add("--rank-by", choices=("mde_percent", "mde"), help="the smallest effect in percent (default) or units")
    add("--top", type=int, metavar="N", help="how many sets to list")
    _output(command, "the ranking")


def _complete(command: ArgumentParser) -> None:
    add = command.add_argument_group("the table").add_argument
    add("--labels", **_many("COLUMN"), help="numeric columns to pass through, such as identifiers")
    add("--ordered", action="store_true", help="the columns are successive periods of one outcome")
    add(
        "--quantiles",
        **_many("Q"),
        type=float,
        help="also write these quantiles, as NAME.q0.05.csv and so on",
    )
    _method(command, tests=False)
    _output(command, "the filled table here instead of printing it")


_OPTIONS = {
    "att": (_columns, _treatment, _att),
    "diagnose": (_columns, _treatment, _diagnose),
    "compare": (_columns, _treatment, _compare, _workers),
    "power": (_columns, _power, _workers),
    "select": (_columns, _select, _workers),
    "complete": (_complete,),
}
