"""What the commands print and write."""

import json
import math
import os
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.errors import PanelError
from mfcausal.files import table_writer
from mfcausal.summary import bullets
from mfcausal.text import number, period_text

TEXT_TABLES = (".tex", ".md")


def quantile_path(out: str, level: float) -> Path:
    return Path(out).with_suffix(f".q{level:g}{Path(out).suffix}")


def check_destinations(args: Namespace) -> None:
    """Refuse a bad or dangerous output path before any long work."""
    options = ("out", "counterfactual", "plot", "report")
    paths = [(option, Path(path)) for option in options if (path := getattr(args, option, None)) is not None]
    if quantiles := getattr(args, "quantiles", None):
        if not args.out:
            raise PanelError("--quantiles are written beside the filled table. Add --out FILE.")
        table_writer(args.out)
        paths += [("out", quantile_path(args.out, level)) for level in set(quantiles)]
    taken = [("the input file", Path(args.file))]
    for option, path in paths:
        for owner, other in taken:
            if _same_file(path, other):
                raise PanelError(f"--{option} {path} would overwrite {owner}. Choose another name.")
        taken.append((f"the file of --{option}", path))
        _check_format(args.command, option, path)
        nearest = next(place for place in (path, *path.resolve().parents) if place.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise PanelError(
                f"Cannot write --{option} {path}. Name a file in a folder that you may write to."
            )


def _same_file(one: Path, other: Path) -> bool:
    one, other = one.expanduser().resolve(), other.expanduser().resolve()
    return one == other or (one.exists() and other.exists() and one.samefile(other))


def _check_format(command: str, option: str, path: Path) -> None:
    suffix = path.suffix.lower()
    if option == "plot":
        from mfcausal.plots.saving import FORMATS

        if suffix[1:] not in FORMATS:
            raise PanelError(f"--plot writes a picture, so end {path} in .png, .pdf or .svg.")
    elif option == "report":
        if suffix not in (".html", ".htm"):
            raise PanelError(f"--report writes a web page, so end {path} in .html.")
    elif not (command == "att" and option == "out" and suffix in TEXT_TABLES):
        table_writer(path)


def to_json(value: Any) -> str:
    """Strict JSON: NaN and infinity become null, and a frame a list of its rows."""
    return json.dumps(_plain(value), allow_nan=False, indent=2)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _plain((value if value.index.name is None else value.reset_index()).to_dict("records"))
    if isinstance(value, Mapping):
        return {period_text(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return _plain(value.item())
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    return value if isinstance(value, int | float | str) else period_text(value)


def joined_lists(table: pd.DataFrame) -> pd.DataFrame:
    """A list of units in one cell, as text."""
    return table.map(
        lambda cell: "; ".join(map(period_text, cell)) if isinstance(cell, list | tuple) else cell
    )


def table_text(table: pd.DataFrame) -> str:
    """A table for the terminal, then its notes."""
    shown = joined_lists(table)
    if table.index.name is not None:
        shown = shown.rename(index=period_text).reset_index()
    text = shown.to_string(index=False, float_format=number, na_rep="n/a")
    notes = bullets(table.attrs.get("notes", ()))
    return "\n".join([text, *(["", "Notes", *notes] if notes else [])])
