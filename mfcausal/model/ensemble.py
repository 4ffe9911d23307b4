"""The two frozen experts, blended into one fill with one distribution of errors."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
import torch

from mfcausal.arrays import Floats, Mask
from mfcausal.model.bystanders import bystander_count
from mfcausal.model.inputs import moved, prepare
from mfcausal.model.network import Expert

BATCH_CELLS = {"cpu": 20_000, "cuda": 1_000_000}
WEIGHT_DOUBT = 12**-0.5  # the standard deviation of a weight that could be anywhere in [0, 1]
QUICK_CELLS = 10_000
HEAVIEST_TAIL = 0.35  # 1 / df; nearer a half, the variance would hang on the tail alone
# The experts' joint errors, which neither predicts. Both values damp the weight's response to noise in
# the predicted variances.
ERROR_CORRELATION = 0.5
GENERAL_PENALTY = 1.7  # on the general expert's variance: it is the further from its training on a panel


class Cells(NamedTuple):
    """Predictions for a matrix's targets, in row-major order."""

    fill: Floats  # (cells,)
    loadings: Floats  # (cells, source), in the order of SOURCES; any more are shared by the panel
    tails: Floats  # (cells, 2)

    def variance(self) -> float:
        """The expected sum of squared errors. A Student t's variance is its scale squared over 1 - 2 / df."""
        return float(
            np.square(self.loadings).sum(1) @ (1 / (1 - 2 * np.minimum(self.tails.sum(1), HEAVIEST_TAIL)))
        )


def least_squares_share(own: float, other: float) -> float:
    """The w in [0, 1] that minimises the expected squared error of (1 - w) p + w g, from their variances.

    It is <p - y, p - g> / <p - g, p - g>. The truth y is hidden, so the moments are the predicted ones.
    """
    shared = ERROR_CORRELATION * np.sqrt(own) * np.sqrt(other)
    return float(np.clip((own - shared) / (own + other - 2 * shared + 1e-300), 0, 1))


def general_share(panel: Cells, general: Cells) -> float:
    return least_squares_share(panel.variance(), GENERAL_PENALTY * general.variance())


def blend(experts: Sequence[Cells]) -> Cells:
    if len(experts) == 1:
        return experts[0]
    panel, general = experts
    share = general_share(panel, general)
    # The best weight is unknown, so the experts' disagreement is one more error that the whole panel shares.
    disagreement = WEIGHT_DOUBT * (general.fill - panel.fill)
    return panel._replace(
        fill=(1 - share) * panel.fill + share * general.fill,
        loadings=np.column_stack([panel.loadings, disagreement]),
    )


def pass_shape(visible: Floats) -> tuple[int, int, int]:
    """Rows, columns and bystanders. A matrix that is quick anyway keeps tokens for every row."""
    rows, columns = visible.shape
    return rows, columns, bystander_count(visible) if visible.size > QUICK_CELLS else 0


def predict(
    experts: Sequence[Expert], problems: Iterable[tuple[Floats, Mask, Mask]], is_panel: bool
) -> Iterator[Cells]:
    """Blend the experts on each (visible, target, cells to return); neighbours of one shape share a pass."""
    device = experts[0].norm.weight.device
    limit = BATCH_CELLS.get(device.type, BATCH_CELLS["cpu"])
    for (rows, columns, bystanders), alike in groupby(problems, lambda problem: pass_shape(problem[0])):
        while batch := list(islice(alike, max(limit // (rows * columns), 1))):
            visible, target, returned = (np.stack(arrays) for arrays in zip(*batch, strict=True))
            with torch.inference_mode():
                outputs = []
                for expert in experts:
                    inputs = prepare(expert.kind, visible, target, is_panel, bystanders)
                    prediction = expert(moved(inputs, device), smear=is_panel)
                    outputs.append([field.cpu().numpy() for field in prediction])
            for number, cells in enumerate(returned):
                yield blend([Cells(*(field[number][cells] for field in output)) for output in outputs])
