"""Pretrain an expert on synthetic data. Run the same command again to resume from its last checkpoint."""

import argparse
from dataclasses import fields
from pathlib import Path

import torch

from mfcausal.model.network import LAYOUTS
from mfcausal.pretrain.train import Recipe, train


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m mfcausal.pretrain", description=__doc__)
    parser.add_argument("kind", choices=LAYOUTS)
    parser.add_argument("--steps", type=int, default=10_000, help="default: %(default)s")
    for setting in fields(Recipe)[2:]:
        flag = "--" + setting.name.replace("_", "-")
        parser.add_argument(
            flag, type=type(setting.default), default=setting.default, help="default: %(default)s"
        )
    parser.add_argument("--out", type=Path, default=Path("checkpoints"), help="default: %(default)s")
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--threads", type=int, default=1, help="default: %(default)s")
    options = vars(parser.parse_args())
    folder, device = options.pop("out"), options.pop("device")
    torch.set_num_threads(options.pop("threads"))
    torch.set_flush_denormal(True)
    train(Recipe(**options), folder, device)


if __name__ == "__main__":
    main()
