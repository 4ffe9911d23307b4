"""Time mfcausal beside its peers, at growing sizes and through every entry point."""

import os
import platform
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from placebo.command import guarded
from placebo.publish import FIGURES, publish_table, to_markdown
from placebo.speed import cold, entries, growth, peers, seam
from placebo.speed.timing import Limits


def _peers(limits: Limits, options: Namespace) -> pd.DataFrame:
    return peers.race(limits, peers.SIZES[:-1] if options.quick else peers.SIZES)


def _growth(limits: Limits, options: Namespace) -> pd.DataFrame:
    timings = growth.climb(limits)
    folder = FIGURES if options.publish else options.out
    folder.mkdir(parents=True, exist_ok=True)
    growth.plot(timings, folder / "growth.png")
    return growth.tabulate(timings, limits)


# By name: what makes the table, and on how many threads unless --threads says otherwise.
PARTS: dict[str, tuple[Callable[[Limits, Namespace], pd.DataFrame], int]] = {
    "peers": (_peers, 1),
    "growth": (_growth, 2),
    "entries": (lambda limits, _: entries.time_entries(limits), 2),
    "cold": (lambda limits, _: cold.time_commands(limits), 2),
    "seam": (lambda _, options: seam.cross_seams(options.draws), 0),
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m placebo.speed", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)} (default: all)")
    add("--threads", type=int, help="for every package (default: 1 for peers, 2 for the rest)")
    add("--timeout", type=float, default=60, help="seconds for each case (default: 60)")
    add("--quick", action="store_true", help="peers: leave out the largest size")
    add("--draws", type=int, default=20, help="seam: simulated panels of each size (default: 20)")
    add("--out", type=Path, default=Path("results"), help="the folder for the plot (default: results)")
    add("--publish", action="store_true", help="write into docs/performance.md and figures/")
    options = parser.parse_args(argv)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()!r}: choose from {', '.join(PARTS)}")
    if min(options.draws, options.timeout, 1 if options.threads is None else options.threads) <= 0:
        parser.error("--threads, --timeout and --draws must be positive")
    for part in options.parts or PARTS:
        measure, threads = PARTS[part]
        limits = Limits(options.threads or threads, options.timeout)
        table = measure(limits, options)
        caption = f"Threads: {limits.threads}. {_machine()}" if threads else f"{options.draws} draws."
        print(f"\n{table.to_string(index=False)}\n{caption}\n")
        if options.publish:
            publish_table("docs/performance.md", part, f"{to_markdown(table)}\n\n{caption}")


def _machine() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    name = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "")
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"Machine: {name or platform.machine()}, {os.cpu_count()} cores, {system}."


if __name__ == "__main__":
    guarded(main)
