"""A lasting shift in one unit's level, as when a shop grows or a rival opens beside it.

A Gaussian process can only follow a shift slowly, by taking the whole row for restless. So each row may have
one besides. Its date and size have an exact posterior, with the process as the noise.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from mfcausal.model.process import mean_square
from mfcausal.model.view import View

ODDS = 0.003  # that a row has a shift
HEED = 0.9  # of the evidence, since real noise has heavier tails than the process
SIZE_VARIANCE = 30  # in squared steps of the row
RESTLESS_SHARE, CHANCE_GAIN = 0.3, 1.1  # a chi-squared variable exceeds the second that often
FEWEST_BESIDE = 2  # seen cells on each side; a lone one is an outlier
FEWEST_SINCE = 4  # in a row that has cells to fill, where a blip that passed for a shift would cost most


def unrest(gain: Tensor, seen: Tensor) -> Tensor:
    """How far beyond chance the rows' gains are at each date. On a holiday, any unit may seem to shift."""
    spanning = seen * seen.roll(-1, 2)
    rank = (spanning.sum(1, keepdim=True) * RESTLESS_SHARE).long()
    ranked = (gain * spanning).sort(1, descending=True).values
    return (ranked.gather(1, rank) / CHANCE_GAIN).clamp_min(1)


def shift_evidence(precision: Tensor, gap: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
    """For a shift just after each cell: the log Bayes factor, and how far the earlier cells stand above."""
    pull, cells = (gap[:, :, None] @ precision)[:, :, 0], seen.sum(2, keepdim=True)
    score = pull.cumsum(2)
    sharpness = (2 * precision.tril().sum(3) - precision.diagonal(0, 2, 3)).cumsum(2) + 1 / SIZE_VARIANCE
    size = score / sharpness
    explained = size * score / (mean_square(gap, pull, seen) * (cells + 0.3))
    gain = -cells * (1 - explained).clamp_min(1e-6).log()
    evidence = gain / unrest(gain, seen) - (sharpness * SIZE_VARIANCE).log()
    return evidence.float() / 2, size.float()


@torch.no_grad()
def shift_path(view: View, precision: Tensor, gap: Tensor) -> Tensor:
    """What a shift explains of each row's `gap`. It is centred, so that the row keeps its height."""
    evidence, size = shift_evidence(precision, gap.double(), view.seen)
    before, count = view.seen.cumsum(2), view.seen.sum(2, keepdim=True).clamp_min(1)
    since = torch.where(view.target.any(2, keepdim=True), FEWEST_SINCE, FEWEST_BESIDE)
    possible = (before >= FEWEST_BESIDE) & (count - before >= since)
    logits = (HEED * evidence + (ODDS / count).log()).masked_fill(~possible, -torch.inf)
    shifts = size * pad(logits, (0, 1)).softmax(2)[..., :-1]  # the last is none
    return shifts.flip(2).cumsum(2).flip(2) - (shifts * before).sum(2, keepdim=True) / count
