"""All that an expert reads. It depends on no weight, so other processes can make it during training."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from mfcausal.arrays import Floats, Mask
from mfcausal.model.bystanders import Donors, set_aside
from mfcausal.model.panel_view import panel_view
from mfcausal.model.table_view import table_view
from mfcausal.model.view import View


class Inputs(NamedTuple):
    view: View
    donors: Donors
    places: Tensor  # (batch, unit): the row of the view whose tokens stand for each unit
    nonzero: Tensor  # (batch,): how many seen cells are not zero


def prepare(kind: str, matrices: Floats, target: Mask, is_panel: bool, bystanders: int) -> Inputs:
    """`matrices` (batch, unit, time) are NaN wherever a cell is not seen."""
    units = matrices.shape[1]
    view = panel_view(matrices, target) if kind == "panel" else table_view(matrices, target, is_panel)
    view, donors, places = set_aside(view, units, bystanders)
    return Inputs(view, donors, places[:, :units], torch.from_numpy(abs(matrices) > 0).sum((1, 2)))


def moved(tensors: Any, device: torch.device | str) -> Any:
    """A tensor, or all those in nested named tuples, on `device`."""
    if isinstance(tensors, Tensor):
        return tensors.to(device, non_blocking=True)
    if isinstance(tensors, tuple):
        return type(tensors)(*(moved(each, device) for each in tensors))
    return tensors
