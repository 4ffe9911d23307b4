"""Pretrain experts on synthetic data. The defaults are the shipped network, trained as in its first run.

Run the same command again to resume from its last checkpoint.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_type_hints

import torch

from mfcausal.methods.matrixformer import EXPERTS, SHIPPED_WEIGHTS
from mfcausal.pretrain.train import Recipe, train

SETTINGS = {name: parse for name, parse in get_type_hints(Recipe).items() if name != "kind"}


def shipped_recipe(kind: str) -> Recipe:
    first = shipped = json.loads((SHIPPED_WEIGHTS / f"{kind}.json").read_text())
    while "started_from" in first:
        first = first["started_from"]
    recorded = shipped["network"] | first["training"]
    return Recipe(**{name: value for name, value in recorded.items() if name in ("kind", *SETTINGS)})


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m mfcausal.pretrain", description=__doc__)
    parser.add_argument("kind", nargs="?", choices=EXPERTS, help="default: both")
    for name, parse in SETTINGS.items():
        parser.add_argument("--" + name.replace("_", "-"), type=parse, default=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, default=Path("checkpoints"), help="default: %(default)s")
    parser.add_argument(
        "--start", type=Path, metavar="FOLDER", help="begin with these weights, not random ones"
    )
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--threads", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--workers", type=int, default=0, help="more processes that make problems")
    args = parser.parse_args(argv)
    settings = {name: value for name, value in vars(args).items() if name in SETTINGS}
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    for kind in [args.kind] if args.kind else EXPERTS:
        train(replace(shipped_recipe(kind), **settings), args.out, args.device, args.workers, args.start)


if __name__ == "__main__":
    main()
