"""Parsed options as the library's arguments."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from mfcausal import datasets
from mfcausal.errors import PanelError
from mfcausal.panel import read_table
from mfcausal.panel.labels import matches


def load(args: Namespace) -> pd.DataFrame:
    if args.file == "california" and not Path(args.file).exists():
        table = datasets.california()
        table.attrs["outcome"] = "packs per head"
        return table
    path = "/dev/stdin" if args.file == "-" else args.file
    return read_table(path, sheet=args.sheet, decimal=args.decimal, encoding=args.encoding)


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """The options that were set, so that the library's defaults stand for the rest."""
    return {name: getattr(args, name) for name in names if getattr(args, name, None) is not None}


def names(words: list[str] | None, table: pd.DataFrame, unit: str | None = None) -> list[str] | None:
    """`A,B` is two names, unless the table has a unit or a column of that name."""
    if not words or not any("," in word for word in words):
        return words
    column = (matches(table.columns, [unit])[0] or [0])[0]
    known = pd.Index([*table.columns, *table.iloc[:, column].unique()], dtype=object)
    found = matches(known, words)
    return [
        part for word, hit in zip(words, found, strict=True) for part in ([word] if hit else _split(word))
    ]


def _split(word: str) -> list[str]:
    return [part.strip() for part in word.split(",") if part.strip()]


def reading(args: Namespace, table: pd.DataFrame) -> dict[str, Any]:
    lists = {
        name: names(words, table, args.unit) for name, words in given(args, "covariates", "exclude").items()
    }
    return given(args, "unit", "time", "outcome", "weights") | lists


def treatment(args: Namespace, table: pd.DataFrame) -> dict[str, Any]:
    settings = given(args, "adoption", "anticipation", "washout")
    if args.post:
        periods = [part for word in args.post for part in re.split(r",(?! )", word)]  # not `Jan 5, 2020`
        settings["post"] = periods[0] if len(periods) == 1 else periods
    if args.treated and not args.post and all("=" in word[1:] for word in args.treated):
        pairs = [pair for word in args.treated for pair in (_split(word) if word.count("=") > 1 else [word])]
        if not all("=" in pair for pair in pairs):
            raise PanelError("Write each start as its own word: --treated Ohio=2005 'New York=2007'.")
        units, _, starts = zip(*(pair.rpartition("=") for pair in pairs), strict=True)
        settings["treated"] = (
            pd.Series(starts, units)
            if len(set(units)) < len(units)
            else dict(zip(units, starts, strict=True))
        )
    elif treated := names(args.treated, table, args.unit):
        settings["treated"] = treated[0] if len(treated) == 1 else treated
    return settings
