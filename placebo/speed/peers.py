"""mfcausal beside panelkit, diff-diff and pyfector, on the same data and threads."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from math import inf
from typing import NamedTuple

import pandas as pd

import mfcausal
from placebo.speed.panels import PROP99, WARM_UP, Block, Size, block, size_text
from placebo.speed.timing import Call, Limits, Timing, time_alone

SIZES = (PROP99, (200, 100), (2000, 200))


def ours(method: str, level: float | None, data: Block) -> Call:
    return partial(mfcausal.att, *data, method=method, level=level)


def panelkit_sdid(data: Block) -> Call:
    from panelkit import SyntheticDiD

    return partial(SyntheticDiD(inference="placebo").fit, *data)


def diff_diff_sdid(data: Block) -> Call:
    from diff_diff import SyntheticDiD

    post = list(range(data.start, data.outcome.shape[1]))
    return partial(SyntheticDiD(seed=0).fit, data.long(), "y", "ever", "unit", "time", post)


def panelkit_mcnnm(data: Block) -> Call:
    from panelkit import MCNNM

    return partial(MCNNM().fit, *data)


def pyfector_mcnnm(data: Block) -> Call:
    from pyfector import fect

    return partial(fect, data.long(), "y", "on", ("unit", "time"), method="mc", n_jobs=1, seed=0)


class Entrant(NamedTuple):
    package: str
    label: str
    build: Callable[[Block], Call]


RACES = {
    "with interval": (
        Entrant("mfcausal", "MatrixFormer", partial(ours, "matrixformer", 0.95)),
        Entrant("mfcausal", "SDiD", partial(ours, "sdid", 0.95)),
        Entrant("panelkit", "SDiD", panelkit_sdid),
        Entrant("diff_diff", "SDiD", diff_diff_sdid),
    ),
    "estimate only": (
        Entrant("mfcausal", "MC-NNM", partial(ours, "mcnnm", None)),
        Entrant("panelkit", "MC-NNM", panelkit_mcnnm),
        Entrant("pyfector", "MC-NNM", pyfector_mcnnm),
    ),
}


def warmed_up(build: Callable[[Block], Call], size: Size) -> Call:
    """After a run on a tiny panel, so that imports and loading are not timed."""
    build(block(WARM_UP))()
    return build(block(size))


def race(limits: Limits, sizes: Sequence[Size] = SIZES) -> pd.DataFrame:
    rows: list[dict[str, str]] = []
    for kind, entrants in RACES.items():
        present = {_name(entrant, kind): entrant for entrant in entrants if find_spec(entrant.package)}
        if len(present) < len(entrants):
            print("Some peers are not installed: pip install 'mfcausal[peers]'", file=sys.stderr)
        table: dict[str, dict[str, str]] = {name: {"Call": name} for name in present}
        for size in sizes:
            timings = {
                name: time_alone(limits, f"{name}, {size_text(size)}", warmed_up, entrant.build, size)
                for name, entrant in present.items()
            }
            peers = [
                t.seconds for n, t in timings.items() if present[n].package != "mfcausal" and t.seconds > 0
            ]
            for name, timing in timings.items():
                rival = min(peers) if peers and present[name].package == "mfcausal" else None
                table[name][size_text(size)] = _cell(timing, rival, limits)
        rows += table.values()
    return pd.DataFrame(rows)


def _name(entrant: Entrant, kind: str) -> str:
    package = entrant.package.replace("_", "-")
    if entrant.package != "mfcausal" and find_spec(entrant.package):
        package += f" {version(package)}"
    return f"{package} {entrant.label}, {kind}"


def _cell(timing: Timing, rival: float | None, limits: Limits) -> str:
    text = limits.show_with_memory(timing)
    if rival is None or not timing.seconds < inf:
        return text
    ratio = min(rival, limits.timeout) / timing.seconds
    return f"{text} ({'over ' if rival == inf else ''}{ratio:.{2 if ratio < 2 else 1}f}x)"
