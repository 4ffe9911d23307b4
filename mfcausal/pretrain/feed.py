"""Batches ready for the network. Each depends on the seed and its number alone, not on who makes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from mfcausal.model.bystanders import bystander_count
from mfcausal.model.inputs import Inputs, moved, prepare
from mfcausal.pretrain.prior import batch
from mfcausal.uncertainty.design import hide


class Lesson(NamedTuple):
    inputs: Inputs
    truth: Tensor
    target: Tensor
    is_panel: bool


@dataclass(frozen=True)
class Lessons(Dataset[Lesson]):
    kind: str
    seed: int
    batch_scale: int

    def __getitem__(self, number: int) -> Lesson:
        rng = np.random.default_rng([self.seed, number])
        (truth, hidden, target), is_panel = batch(rng, self.kind, self.batch_scale)
        visible = hide(truth, hidden)
        # A batch has one number of bystanders. The least would be none, and they would never be learned.
        spare = np.array([bystander_count(matrix) for matrix in visible])
        bystanders = int(rng.choice(spare, 2).min())
        kept = spare >= bystanders
        truth, visible, target = truth[kept], visible[kept], target[kept]
        inputs = prepare(self.kind, visible, target, is_panel, bystanders)
        return Lesson(inputs, torch.from_numpy(truth), torch.from_numpy(target.astype(float)), is_panel)

    def stream(self, numbers: range, device: str, workers: int) -> Iterator[Lesson]:
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=numbers,
            num_workers=workers,
            prefetch_factor=6 if workers else None,  # batches differ severalfold in cost
            pin_memory=device != "cpu",
            worker_init_fn=one_thread,
        )
        return (moved(lesson, device) for lesson in loader)


def one_thread(worker: int) -> None:
    threadpool_limits(1)
