"""Complete rows that serve as donors without tokens or a regression of their own.

On a panel with many controls, nearly all the work would go into rows that nobody asked about. A sample of
them tells the network what the panel is like; the rest lend their paths, and borrow the tokens of the
sampled row that is most like them.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mfcausal.arrays import Floats
from mfcausal.model.view import View

FEWEST_SAMPLED = 32
SAMPLED_CELLS = 2500
ROW_FIELDS = ("z", "seen", "target", "cell_features", "unit_features", "pools", "size", "height", "leads")


class Donors(NamedTuple):
    """Rows with tokens come first, then the bystanders."""

    pairs: Tensor  # (batch, unit, feature, donor)
    size: Tensor  # (batch, donor, 1)
    height: Tensor  # (batch, donor, 1)
    likeness: Tensor  # (batch, donor): the row whose tokens stand for each donor
    bystanders: Tensor  # (batch, bystander, time): their standardised values


def take(values: Tensor, rows: Tensor) -> Tensor:
    """`values[b, rows[b]]` for each b in the batch."""
    return values[torch.arange(len(rows), device=rows.device)[:, None], rows]


def bystander_count(matrix: Floats) -> int:
    complete = int(np.isfinite(matrix).all(1).sum())
    spare = complete - max(FEWEST_SAMPLED, SAMPLED_CELLS // matrix.shape[1])
    return spare if spare > len(matrix) / 4 else 0  # a few are not worth the bookkeeping


def set_aside(view: View, units: int, count: int) -> tuple[View, Donors, Tensor]:
    """The view without `count` bystanders, every donor, and where to find each original row's tokens."""
    batch, rows, _ = view.z.shape
    everyone = torch.arange(rows).repeat(batch, 1)
    if not count:
        return view, Donors(view.unit_pairs, view.size, view.height, everyone, view.z[:, :0]), everyone
    # The complete rows, from least to most varied; an evenly spaced sample of them keeps its tokens.
    complete = view.seen[:, :units].bool().all(2)
    available = int(complete.sum(1).min())
    variation = (view.z * view.size)[:, :units].square().mean(2)
    ranked = variation.masked_fill(~complete, torch.inf).argsort(dim=1, stable=True)
    left_out = ranked[:, (torch.arange(count) * 2 + 1) * available // (2 * count)]
    order = torch.zeros_like(everyone).scatter(1, left_out, 1).argsort(dim=1, stable=True)
    kept, others = order.split([rows - count, count], 1)

    traits = view.unit_features - view.unit_features[:, :units].mean(1, keepdim=True)
    apart = torch.cdist(take(traits, others), take(traits, kept))
    unfit = ~take(torch.nn.functional.pad(complete, (0, rows - units)), kept)
    likeness = torch.cat(
        [everyone[:, : rows - count], apart.masked_fill(unfit[:, None], torch.inf).argmin(2)], 1
    )
    pairs = take(view.unit_pairs, kept).take_along_dim(order[:, None, None], 3)
    narrow = view._replace(
        **{name: take(getattr(view, name), kept) for name in ROW_FIELDS},
        unit_pairs=pairs[..., : rows - count],
    )
    return (
        narrow,
        Donors(pairs, take(view.size, order), take(view.height, order), likeness, take(view.z, others)),
        take(likeness, order.argsort(1)),
    )
