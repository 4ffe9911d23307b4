"""Commands from a cold start: a new interpreter each time, with the files in the system's cache."""

import os
import subprocess
import sys
import time
from math import inf, nan
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from placebo.publish import ROOT
from placebo.speed.panels import PROP99, block
from placebo.speed.timing import Limits

ATT = "mfcausal att prop99.csv --unit unit --time time --outcome y --treated on"
# Each is run as `python -m`, this many times; the best counts.
COMMANDS = {
    "mfcausal --help": 3,
    ATT: 2,
    f"{ATT} --method sdid": 3,
    f"{ATT} --method did": 3,
    **{f"placebo.{study} --draws 1 --jobs 1": 1 for study in ("california", "cps", "kansas")},
}


def time_commands(limits: Limits) -> pd.DataFrame:
    rows = []
    for command, runs in COMMANDS.items():
        seconds = limits.show(min(_run(command, limits) for _ in range(runs)))
        shown = command.replace(ATT, "mfcausal att prop99.csv ...")
        rows.append({"Command": f"`python -m {shown}`", "Time": seconds})
    return pd.DataFrame(rows)


def _run(command: str, limits: Limits) -> float:
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = os.environ | limits.environment | {"PYTHONPATH": search_path}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with TemporaryDirectory() as folder:  # so that no stored result is reused
        block(PROP99).long().to_csv(Path(folder) / "prop99.csv", index=False)
        words, start = [sys.executable, "-m", *command.split()], time.perf_counter()
        try:
            done = subprocess.run(
                words, cwd=folder, env=environment, capture_output=True, timeout=limits.timeout
            )
        except subprocess.TimeoutExpired:
            return inf
        seconds = time.perf_counter() - start
    if done.returncode:
        print(f"{command}: {done.stderr.decode(errors='replace')}", file=sys.stderr)
        return nan
    return seconds
