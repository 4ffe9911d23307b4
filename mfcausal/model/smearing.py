"""From a unit's typical value to its mean: Duan's smearing, on leave-one-out residuals.

The regression works on logarithms and discounts spikes, so alone it would fall short of the totals of
lumpy sales, and find a lift where there is none.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mfcausal.model.attention import mlp
from mfcausal.model.view import TINY, View, squash

STARTING_GATES = (2.5, 1.0, 2.0)  # logits, for the three gaps of `shortfalls`
CLUES = 6
GATE_WIDTH = 24


class Rows(NamedTuple):
    """The last regression's results for each unit: (batch, unit, time)."""

    z: Tensor
    miss: Tensor
    seen: Tensor
    target: Tensor


def mean(values: Tensor, weights: Tensor, axis: int = 2) -> Tensor:
    return (values * weights).sum(axis, keepdim=True) / (weights.sum(axis, keepdim=True) + TINY)


def shortfalls(view: View, rows: Rows) -> tuple[Tensor, Tensor]:
    """Three gaps between outcomes and their predictions, in steps of z, and clues to how far to trust them.

    The first is what all units show in the periods where this one is seen. The others are what it shows
    itself beyond that, and what the seen units show beyond it in the periods to be predicted.
    """
    z, miss, seen, target = rows
    slope = view.slope.abs() * view.growth(z - miss).exp()
    level = mean(slope, seen) + 1e-300
    weight = (seen * slope / level).float()
    gap = (view.growth(miss).expm1() / view.bend).float()
    size = mean(miss.abs(), weight) + 1e-3
    # Units count as they do in a total, short of letting one giant speak for all.
    say = weight * (level / (level + 2 * level.mean(1, keepdim=True))).float()
    period_gap, period_size, period_say = (
        mean(gap, say, 1),
        mean(miss.abs(), say, 1),
        say.sum(1, keepdim=True),
    )
    before, during = weight * period_say, target * period_say
    usual = mean(period_size, before) + 1e-3
    pooled = mean(period_gap, before) / usual
    gaps = torch.cat(
        [pooled, mean(gap, weight) / size - pooled, mean(period_gap, during) / usual - pooled], 2
    )
    wilder = mean(period_size, during) / usual + 0.1
    evidence = during.sum(2, keepdim=True).sqrt()
    clues = [squash(3 * gaps), wilder.log(), evidence.log1p() - 2, squash(gaps[..., 2:] * evidence).abs()]
    return gaps * size, torch.cat(clues, 2)


class Smearing(nn.Module):
    def __init__(self, row_width: int) -> None:
        super().__init__()
        self.norm, self.from_tokens = nn.LayerNorm(row_width), nn.Linear(row_width, GATE_WIDTH - CLUES)
        self.gates = mlp(GATE_WIDTH, GATE_WIDTH, len(STARTING_GATES))
        with torch.no_grad():
            self.gates.get_parameter("2.weight").mul_(0.1)
            self.gates.get_parameter("2.bias").copy_(torch.tensor(STARTING_GATES))

    def forward(self, tokens: Tensor, view: View, rows: Rows) -> Tensor:
        """The step in z that closes as much of each unit's gaps as its token trusts."""
        with torch.no_grad():
            gaps, clues = shortfalls(view, rows)
        gates = self.gates(torch.cat([self.from_tokens(self.norm(tokens)), clues], 2)).sigmoid()
        return (view.bend * (gates * gaps).sum(2, keepdim=True)).clamp_min(-0.9).log1p() / view.bend
