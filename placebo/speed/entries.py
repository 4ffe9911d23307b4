"""Every other entry point, on a small and on a large input."""

from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import mfcausal
from mfcausal.panel import read_panel
from placebo.speed.panels import PROP99, Size, block, factor_outcomes, size_text
from placebo.speed.timing import Call, Limits, Worker

LONG: dict[str, Any] = {"treated": "on", "unit": "unit", "time": "time", "outcome": "y"}
MARKETS: Size = (210, 365)
MEDIUM: Size = (200, 100)
WIDE: Size = (2000, 50)
Build = Callable[[Size, Path], Call]


@cache
def _result(size: Size) -> mfcausal.Result:
    return mfcausal.att(*block(size))


def read_frame(size: Size, folder: Path) -> Call:
    return partial(read_panel, block(size).long().sample(frac=1, random_state=0), **LONG)


def read_csv(size: Size, folder: Path) -> Call:
    import pyarrow.csv

    pyarrow.csv.write_csv(pyarrow.table(block(size).long()), folder / "long.csv")
    return partial(read_panel, folder / "long.csv", **LONG)


def with_covariates(size: Size, folder: Path) -> Call:
    frame = block(size).long()
    frame["price"] = np.random.default_rng(0).normal(size=len(frame))
    frame["region"] = (frame["unit"] % 4).map("region {}".format)
    frame["y"] += 3 * frame["price"]
    return partial(mfcausal.att, frame, covariates=["price", "region"], **LONG)


def complete(size: Size, folder: Path) -> Call:
    rng = np.random.default_rng(0)
    return partial(mfcausal.complete, np.where(rng.random(size) < 0.4, np.nan, factor_outcomes(size, rng)))


def by_every_key(size: Size, folder: Path) -> Call:
    result = _result(size)
    return lambda: [result.by(key) for key in ("unit", "time", "event_time", "cohort")]


def every_plot(size: Size, folder: Path) -> Call:
    from matplotlib import pyplot

    from mfcausal.plots import KINDS

    def draw() -> None:
        for kind in KINDS:
            result.plot(kind).figure.savefig(BytesIO(), format="png")
        pyplot.close("all")

    result = _result(size)
    return draw


def report(size: Size, folder: Path) -> Call:
    data = block(size)
    return lambda: mfcausal.att(*data).report(folder / "report.html")


def diagnose(size: Size, folder: Path) -> Call:
    return partial(mfcausal.diagnose, *block(size))


def compare(size: Size, folder: Path) -> Call:
    return partial(mfcausal.compare, *block(size))


def power(size: Size, folder: Path) -> Call:
    return partial(mfcausal.power, block(size).outcome, [0, 1, 2, 3, 4], size[1] // 13)


def select(size: Size, folder: Path) -> Call:
    return partial(mfcausal.select, block(size).outcome, 5, size[1] // 13)


ENTRIES: dict[str, tuple[Build, Size, Size]] = {
    "Reading a shuffled long frame": (read_frame, PROP99, (50_000, 100)),
    "Reading a long CSV file": (read_csv, PROP99, (50_000, 100)),
    "`att` with covariates": (with_covariates, PROP99, MARKETS),
    "`complete`, 40% missing": (complete, (1024, 10), (20_000, 10)),
    "`by`, all four keys": (by_every_key, PROP99, WIDE),
    "All five plots, as PNG": (every_plot, PROP99, WIDE),
    "`att` and `report`": (report, PROP99, MEDIUM),
    "`diagnose`": (diagnose, PROP99, MEDIUM),
    "`compare`": (compare, PROP99, MEDIUM),
    "`power`, 5 units": (power, PROP99, MARKETS),
    "`select`, 5 units": (select, PROP99, MARKETS),
}


def first_call(build: Build, size: Size, folder: Path) -> Call:
    call = build(size, folder)
    call()  # loads the libraries, for the large input too
    return call


def time_entries(limits: Limits) -> pd.DataFrame:
    rows = []
    with TemporaryDirectory() as folder, Worker(limits) as worker:
        for name, (build, small, large) in ENTRIES.items():
            quick = worker.time(f"{name}, {size_text(small)}", first_call, build, small, Path(folder))
            slow = worker.time(f"{name}, {size_text(large)}", build, large, Path(folder))
            rows.append(
                [
                    name,
                    size_text(small),
                    limits.show(quick.seconds),
                    size_text(large),
                    limits.show(slow.seconds),
                ]
            )
    return pd.DataFrame(rows, columns=["Entry point", "Small input", "Time", "Large input", "Time"])
