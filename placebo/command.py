"""The options and the behaviour that every benchmark command shares."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from mfcausal import PanelError
from placebo.contestants import RUNNABLE, contestants
from placebo.runner import run
from placebo.studies import Study


def parser(description: str | None, draws: int | None = None, per: str = "design") -> ArgumentParser:
    """`draws` is the default of --draws; None stands for the published number."""
    options = running_options(description)
    default = draws or "the published number"
    options.add_argument(
        "--draws", type=_at_least(1), default=draws, metavar="N", help=f"for each {per} (default: {default})"
    )
    options.add_argument(
        "--seed", type=_at_least(0), default=0, help="0, the default, gives the published draws"
    )
    return options


def running_options(description: str | None) -> ArgumentParser:
    options = ArgumentParser(description=description)
    add = options.add_argument
    add(
        "--methods",
        nargs="+",
        type=str.lower,
        choices=RUNNABLE,
        metavar="M",
        help=f"any of: {', '.join(RUNNABLE)}",
    )
    add("--jobs", type=_jobs, default=-1, metavar="N", help="worker processes (default: one for each core)")
    add(
        "--out",
        type=Path,
        default=Path("results"),
        metavar="FOLDER",
        help="for all output (default: results)",
    )
    add("--scheduler", metavar="ADDRESS", help="send the work to this Dask scheduler")
    return options


def run_study(study: Study, args: Namespace) -> pd.DataFrame:
    draws = study.draws(args.draws or study.count, args.seed)
    methods = contestants(args.methods or study.methods)
    return run(draws, methods, study.measure, out=args.out, jobs=args.jobs, scheduler=args.scheduler)


def guarded(main: Callable[[], None]) -> None:
    """Run a command. Bad input ends it with one message and status 2."""
    try:
        main()
    except (PanelError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("Stopped. Finished draws are kept: the same command goes on from here.", file=sys.stderr)
        sys.exit(130)


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return whole_number


def _jobs(text: str) -> int:
    return -1 if text == "-1" else _at_least(1)(text)
