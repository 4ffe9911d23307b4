"""The few donors that a unit follows closely: a twin, or the parts of which it is a blend.

The Gaussian process spreads its weight over many donors, so it blurs such a tie. Here each of a few slots
holds at most one donor, as in the sum of single effects of Wang, Sarkar, Carbonetto and Stephens (2020),
and the process stands for the rest. A slot stays all but empty unless the likelihood singles a donor out.
"""

from math import log

import torch
from torch import Tensor
from torch.nn.functional import pad

from mfcausal.model.process import mean_square, quadratic_forms
from mfcausal.model.view import View

SLOTS, SWEEPS = 4, 2
FILLED_ODDS = 0.1  # that a slot holds a donor at all
USUAL_WEIGHT, WEIGHT_VARIANCE = 0.3, 0.16  # the normal prior on that donor's weight
ABSENCE = 20  # a donor's odds fall by this power of its seen share of the periods to be filled


def donor_odds(view: View, donors: int) -> Tensor:
    """Log prior odds, (batch, unit, donor). A donor that is hidden too could only lend its own guess."""
    wanted = view.target.sum(2, keepdim=True)
    present = view.target @ view.seen.mT / wanted.clamp_min(1)
    present[..., -1] = 0  # the treated average is no donor
    present = pad(present, (0, donors - present.shape[2]), value=1) * (wanted > 0)
    return ABSENCE * present.log() + log(FILLED_ODDS / donors)


@torch.no_grad()
def kin_path(view: View, paths: Tensor, size: Tensor, precision: Tensor, gap: Tensor) -> Tensor:
    """What its kin explain of each row's `gap`. The donors' centred `paths` are in steps of their `size`."""
    rows = view.target.any(2).any(0).nonzero()[:, 0]  # the others have nothing to fill
    paths, size = (paths * size).double(), size[:, rows].double()
    precision, seen = precision[:, rows], view.seen[:, rows]
    information, prior_score = quadratic_forms(precision, paths) / size**2, USUAL_WEIGHT / WEIGHT_VARIANCE
    odds = donor_odds(view, paths.shape[1])[:, rows] - (USUAL_WEIGHT * prior_score + log(WEIGHT_VARIANCE)) / 2

    def with_pull(path: Tensor) -> Tensor:
        """A path stacked on the precision times it, so that both are added and taken off together."""
        return torch.stack([path, (path[:, :, None] @ precision)[:, :, 0]])

    left = with_pull(gap[:, rows].double())
    slots, empty = [torch.zeros_like(left)] * SLOTS, [torch.ones_like(size)] * SLOTS
    for slot in [*range(SLOTS)] * SWEEPS:
        fit = mean_square(left[0], left[1], seen)
        left += slots[slot]
        score = left[1] / (size * fit) @ paths.mT + prior_score
        sharpness = information / fit + 1 / WEIGHT_VARIANCE
        weights = score / sharpness
        chances = pad(odds + (weights * score - sharpness.log()) / 2, (0, 1)).softmax(2)  # the last is none
        slots[slot] = with_pull(weights * chances[..., :-1] @ paths / size)
        left, empty[slot] = left - slots[slot], chances[..., -1:]
    # Without one sure donor, the slots hold only what chance put there.
    path = (1 - torch.stack(empty).amin(0)) * torch.stack(slots).sum(0)[0]
    return torch.zeros_like(gap).index_copy_(1, rows, path.float())
