"""The training loop. A step's batch depends on the seed and the step alone, so resuming is exact."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor
from torch.overrides import TorchFunctionMode
from tqdm import tqdm

from mfcausal.errors import PanelError
from mfcausal.files import atomic_path
from mfcausal.model.checkpoint import load_expert, save_expert
from mfcausal.model.network import Expert
from mfcausal.pretrain.feed import Lesson, Lessons
from mfcausal.pretrain.growth import grown
from mfcausal.pretrain.loss import panel_loss, table_loss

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
    clue_steps: int = 0
    denoising_steps: int = 0
    contrasts: int = 0
    slow_donors: int = 0
    heights: int = 0
    calendar: int = 0
    lasting: int = 0
    learning_rate: float = 3e-3
    batch_scale: int = 1  # 1 suits a processor core; a GPU wants more

    def options(self) -> str:
        return " ".join(
            f"--{name.replace('_', '-')} {value}" for name, value in list(asdict(self).items())[1:]
        )


class SinglePrecision(TorchFunctionMode):
    """Muon asks for bfloat16, which a processor that lacks it multiplies many times more slowly."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if kwargs and kwargs.get("dtype") is torch.bfloat16:
            kwargs = kwargs | {"dtype": torch.float32}
        return function(*args, **kwargs or {})


class Run:
    """An expert in training, with all that a checkpoint must hold."""

    def __init__(self, recipe: Recipe, device: str) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.device = recipe, device
        self.network = {name: getattr(recipe, name) for name in signature(Expert).parameters}
        self.expert = Expert(**self.network).to(device)
        matrices = [p for p in self.expert.parameters() if p.ndim == 2 and min(p.shape) >= 32]
        others = [p for p in self.expert.parameters() if all(p is not matrix for matrix in matrices)]
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]
        self.progress = {"steps": 0, "problems": 0, "skipped_steps": 0, "seconds": 0.0}
        self.earlier: dict[str, Any] = {}

    def start_from(self, folder: Path) -> None:
        """Begin with the weights of an earlier run, and keep the record of how they were made."""
        kind = self.recipe.kind
        try:  # parts that the earlier network lacks keep their random weights
            self.expert.load_state_dict(grown(load_expert(folder, kind), self.expert), strict=False)
        except PanelError as error:
            raise SystemExit(str(error)) from None
        except RuntimeError:
            raise SystemExit(
                f"{folder} holds a network of other widths or another --slow-donors or --calendar. "
                f"Repeat the settings in its {kind}.json; one that is not there is 0."
            ) from None
        self.earlier = {"started_from": json.loads((folder / f"{kind}.json").read_text())}

    def steps(self, workers: int = 0) -> Iterator[float]:
        """Take the remaining steps, and yield each one's loss."""
        recipe, done = self.recipe, int(self.progress["steps"])
        numbers = range(done * BATCHES_PER_STEP, recipe.steps * BATCHES_PER_STEP)
        lessons = Lessons(recipe.kind, recipe.seed, recipe.batch_scale).stream(numbers, self.device, workers)
        for step in range(done, recipe.steps):
            started = time.perf_counter()
            self.expert.zero_grad()
            losses = [self.learn(lesson) for lesson in islice(lessons, BATCHES_PER_STEP)]
            self.update(recipe.learning_rate * min((step + 1) / WARM_UP, 1, (1 - step / recipe.steps) / 0.8))
            self.progress["steps"] += 1
            self.progress["seconds"] += time.perf_counter() - started
            yield float(sum(losses)) / BATCHES_PER_STEP

    def learn(self, lesson: Lesson) -> Tensor:
        """Add a batch's gradient, and return its mean loss."""
        loss = panel_loss if lesson.is_panel else table_loss
        try:
            losses = loss(self.expert(lesson.inputs), lesson.truth, lesson.target)
        except torch.linalg.LinAlgError:  # one freak problem must not end a long run
            return torch.tensor(torch.nan)
        # Small problems come many to a batch; this keeps them from drowning the large ones.
        scale = self.recipe.batch_scale
        (losses.sum() / (8 * scale * max(len(losses), 2 * scale)) ** 0.5).backward()
        self.progress["problems"] += len(losses)
        return losses.detach().mean()

    def update(self, rate: float) -> None:
        if not torch.nn.utils.clip_grad_norm_(self.expert.parameters(), 1.0, foreach=True).isfinite():
            self.progress["skipped_steps"] += 1
            return
        with SinglePrecision():
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()

    def save(self, path: Path) -> None:
        tensors = {f"expert/{name}": value for name, value in self.expert.state_dict().items()}
        for number, optimiser in enumerate(self.optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
        notes = {"recipe": json.dumps(asdict(self.recipe)), "progress": json.dumps(self.progress)}
        with atomic_path(path) as temporary:
            temporary.write_bytes(save({name: value.cpu() for name, value in tensors.items()}, notes))
        training = asdict(self.recipe) | self.progress | {"seconds": round(self.progress["seconds"])}
        config = {
            "network": self.network,
            "parameters": sum(p.numel() for p in self.expert.parameters()),
            "command": f"python -m mfcausal.pretrain {self.recipe.kind} {self.recipe.options()}"
            + " --start FOLDER" * bool(self.earlier),
            "training": {name: value for name, value in training.items() if name not in self.network}
            | {"data": "synthetic only", "device": self.device, "torch": torch.__version__},
        }
        save_expert(self.expert, config | self.earlier, path.parent)

    def resume(self, path: Path) -> None:
        with safe_open(path, "pt") as file:
            notes = file.metadata()
        if (recorded := Recipe(**json.loads(notes["recipe"]))) != self.recipe:
            raise SystemExit(
                f"{path} holds a run with other settings, {recorded.options()}. "
                "Repeat them, or choose another --out."
            )
        self.progress, tensors = self.progress | json.loads(notes["progress"]), load_file(path)
        self.expert.load_state_dict({name: tensors[f"expert/{name}"] for name in self.expert.state_dict()})
        for number, optimiser in enumerate(self.optimisers):
            saved = optimiser.state_dict()
            for key in filter(lambda key: key.startswith(f"{number}/"), tensors):
                _, index, name = key.split("/")
                saved["state"].setdefault(int(index), {})[name] = tensors[key]
            optimiser.load_state_dict(saved)


def train(
    recipe: Recipe, folder: Path, device: str = "cpu", workers: int = 0, start: Path | None = None
) -> None:
    """Train into `folder`, carrying on from its checkpoint if it has one."""
    folder.mkdir(parents=True, exist_ok=True)
    run, checkpoint = Run(recipe, device), folder / f"{recipe.kind}.checkpoint"
    if start is not None:
        run.start_from(start)
    if checkpoint.exists():
        run.resume(checkpoint)
    done, recent = int(run.progress["steps"]), []
    bar = tqdm(run.steps(workers), recipe.kind, recipe.steps, initial=done, mininterval=5)
    for step, value in enumerate(bar, done + 1):
        recent.append(value)
        bar.set_postfix(loss=f"{np.nanmean(recent[-CHECKPOINT_EVERY:]):.3f}", refresh=False)
        if step % CHECKPOINT_EVERY == 0 or step == recipe.steps:
            run.save(checkpoint)
