"""The training loop. A step's batch depends on the seed and the step alone, so resuming is exact."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from tqdm import tqdm

from mfcausal.files import atomic_path
from mfcausal.model.bystanders import bystander_count
from mfcausal.model.checkpoint import save_expert
from mfcausal.model.network import Expert
from mfcausal.pretrain.loss import loss
from mfcausal.pretrain.prior import batch

WARM_UP = 100
CHECKPOINT_EVERY = 500
BATCHES_PER_STEP = 2  # of different shapes


@dataclass(frozen=True)
class Recipe:
    kind: str
    steps: int
    seed: int = 0
    width: int = 32
    row_width: int = 64
    blocks: int = 4
    regressions: int = 3
    learning_rate: float = 3e-3


class Run:
    """An expert in training, with all that a checkpoint must hold."""

    def __init__(self, recipe: Recipe, device: str) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.device = recipe, device
        self.network = {
            name: getattr(recipe, name) for name in ("kind", "width", "row_width", "blocks", "regressions")
        }
        self.expert = Expert(**self.network).to(device)
        matrices = [p for p in self.expert.parameters() if p.ndim == 2 and min(p.shape) >= 32]
        others = [p for p in self.expert.parameters() if all(p is not matrix for matrix in matrices)]
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]
        self.progress = {"steps": 0, "problems": 0, "skipped_steps": 0, "cpu_seconds": 0.0}

    def step(self) -> float:
        recipe, done, started = self.recipe, self.progress["steps"], time.process_time()
        rng, recent = np.random.default_rng([recipe.seed, int(done)]), 0.0
        self.expert.zero_grad()
        for _ in range(BATCHES_PER_STEP):
            (truth, hidden, target), is_panel = batch(rng, recipe.kind)
            visible = np.where(hidden, np.nan, truth)
            prediction = self.expert(visible, target, is_panel, min(map(bystander_count, visible)))
            losses = loss(
                prediction, *(torch.from_numpy(x).to(self.device, torch.float64) for x in (truth, target))
            )
            # Small problems come many to a batch; this keeps them from drowning the large ones.
            (losses.sum() / (8 * max(len(losses), 2)) ** 0.5).backward()
            recent += losses.mean().item() / BATCHES_PER_STEP
            self.progress["problems"] += len(losses)
        if torch.nn.utils.clip_grad_norm_(self.expert.parameters(), 1.0, foreach=True).isfinite():
            rate = recipe.learning_rate * min((done + 1) / WARM_UP, 1, (1 - done / recipe.steps) / 0.8)
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
        else:
            self.progress["skipped_steps"] += 1
        self.progress["steps"] += 1
        self.progress["cpu_seconds"] += time.process_time() - started
        return recent

    def save(self, path: Path) -> None:
        tensors = {f"expert/{name}": value for name, value in self.expert.state_dict().items()}
        for number, optimiser in enumerate(self.optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
        notes = {"recipe": json.dumps(asdict(self.recipe)), "progress": json.dumps(self.progress)}
        with atomic_path(path) as temporary:
            temporary.write_bytes(save(tensors, notes))
        training = asdict(self.recipe) | self.progress | {"cpu_seconds": round(self.progress["cpu_seconds"])}
        options = " ".join(
            f"--{name.replace('_', '-')} {value}" for name, value in list(asdict(self.recipe).items())[1:]
        )
        config = {
            "network": self.network,
            "parameters": sum(p.numel() for p in self.expert.parameters()),
            "command": f"python -m mfcausal.pretrain {self.recipe.kind} {options}",
            "training": {name: value for name, value in training.items() if name not in self.network}
            | {"data": "synthetic only", "device": self.device, "torch": torch.__version__},
        }
        save_expert(self.expert, config, path.parent)

    def resume(self, path: Path) -> None:
        with safe_open(path, "pt") as file:
            notes = file.metadata()
        if json.loads(notes["recipe"]) != asdict(self.recipe):
            raise SystemExit(
                f"{path} holds a run with other settings, {notes['recipe']}. "
                "Repeat them, or choose another --out."
            )
        self.progress, tensors = json.loads(notes["progress"]), load_file(path)
        self.expert.load_state_dict({name: tensors[f"expert/{name}"] for name in self.expert.state_dict()})
        for number, optimiser in enumerate(self.optimisers):
            saved = optimiser.state_dict()
            for key in filter(lambda key: key.startswith(f"{number}/"), tensors):
                _, index, name = key.split("/")
                saved["state"].setdefault(int(index), {})[name] = tensors[key]
            optimiser.load_state_dict(saved)


def train(recipe: Recipe, folder: Path, device: str = "cpu") -> None:
    """Train into `folder`, carrying on from its checkpoint if it has one."""
    folder.mkdir(parents=True, exist_ok=True)
    run, checkpoint = Run(recipe, device), folder / f"{recipe.kind}.checkpoint"
    if checkpoint.exists():
        run.resume(checkpoint)
    done, recent = int(run.progress["steps"]), []
    bar = tqdm(range(done + 1, recipe.steps + 1), recipe.kind, recipe.steps, initial=done, mininterval=5)
    for step in bar:
        recent.append(run.step())
        bar.set_postfix(loss=f"{np.mean(recent[-CHECKPOINT_EVERY:]):.3f}", refresh=False)
        if step % CHECKPOINT_EVERY == 0 or step == recipe.steps:
            run.save(checkpoint)
