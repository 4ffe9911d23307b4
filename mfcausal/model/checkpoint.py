"""An expert on disk: safetensors weights, and a JSON config that says how they were made."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save

from mfcausal.errors import PanelError
from mfcausal.files import atomic_path
from mfcausal.model.network import Expert


def save_expert(expert: Expert, config: dict[str, Any], folder: Path) -> None:
    stem = folder / config["network"]["kind"]
    with atomic_path(stem.with_suffix(".safetensors")) as path:
        path.write_bytes(
            save({name: value.cpu().contiguous() for name, value in expert.state_dict().items()})
        )
    with atomic_path(stem.with_suffix(".json")) as path:
        path.write_text(json.dumps(config, indent=2) + "\n")


def load_expert(folder: Path, kind: str, device: str = "cpu") -> Expert:
    """Read once, and again if training has replaced the weights since."""
    try:
        config = (folder / f"{kind}.json").read_text()
        weights = (folder / f"{kind}.safetensors").resolve()
        status = weights.stat()
    except FileNotFoundError:
        raise PanelError(
            f"{folder} has no {kind} expert. Train one with "
            f"`python -m mfcausal.pretrain {kind} --out {folder}`."
        ) from None
    return _built(config, weights, (status.st_ino, status.st_mtime_ns), device)


@lru_cache(16)
def _built(config: str, weights: Path, version: tuple[int, int], device: str) -> Expert:
    try:
        torch.zeros(1, dtype=torch.float64, device=device).item()
    except (AssertionError, RuntimeError, TypeError, ImportError) as error:
        raise PanelError(
            f"torch cannot compute on device {device!r} here ({str(error).splitlines()[0][:80]}). "
            'Use "cpu", or "cuda" with a CUDA build of torch.'
        ) from None
    with torch.random.fork_rng(devices=[]):  # initialisation must not move the caller's random state
        expert = Expert(**json.loads(config)["network"])
    expert.load_state_dict(load_file(weights))
    return expert.to(device, torch.float32).requires_grad_(False)
