"""The committed per-draw results behind every published table and figure."""

import gzip
from pathlib import Path

import pandas as pd

from mfcausal.files import atomic_path
from placebo.runner import LABELS
from placebo.store import Key, Measures

FOLDER = Path(__file__).parent / "results"


def load(folder: Path = FOLDER) -> dict[str, pd.DataFrame]:
    text = {label: str for label in LABELS if label != "draw"}
    return {
        path.name.removesuffix(".csv.gz"): pd.read_csv(path, dtype=text).fillna({"failure": ""})
        for path in sorted(folder.glob("*.csv.gz"))
    }


def known(results: pd.DataFrame) -> dict[Key, Measures]:
    """The successful rows, in the form that the runner can reuse."""
    done = results[results["failure"] == ""]
    keys = zip(done["data_key"], done["method_key"], strict=True)
    return dict(zip(keys, done.drop(columns=LABELS).to_dict("records"), strict=True))


def merged(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The new rows, with the old ones of other studies, and of other methods on the same problems."""
    other_method = ~old["method"].isin(new["method"]) & old["data_key"].isin(new["data_key"])
    return pd.concat([new, old[other_method | ~old["study"].isin(new["study"])]], ignore_index=True)


def save(name: str, results: pd.DataFrame, methods: tuple[str, ...], folder: Path = FOLDER) -> None:
    """Rows go draw by draw, in the order of `methods`: equal results give equal bytes, and pack well."""
    results = results[results["method"].isin(methods)]
    problem = results.groupby(["study", "design", "draw"], sort=False).ngroup()
    order = (problem * len(methods) + results["method"].map(methods.index)).to_numpy().argsort()
    text = results.iloc[order].to_csv(index=False, lineterminator="\n")
    with atomic_path(folder / f"{name}.csv.gz") as draft:
        draft.write_bytes(gzip.compress(text.encode(), mtime=0))
