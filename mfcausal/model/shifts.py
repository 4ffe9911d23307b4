"""A lasting shift in one unit's level, as when a shop grows or a rival opens beside it.

A Gaussian process can only follow a shift slowly, by taking the whole row for restless. So each row may have
one besides. Its date and size have an exact posterior, with the process as the noise.
"""

from math import log

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from mfcausal.model.process import mean_square
from mfcausal.model.view import View, squash

ODDS = 0.003  # that a row has a shift, before the network has its say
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


@torch.no_grad()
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


class Shift(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.judge, self.tell = nn.Linear(width, 3), nn.Linear(3, width, bias=False)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(
        self, cells: Tensor, view: View, precision: Tensor, gap: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each row's expected shift as a centred path, the part that is its own, and news for the cells."""
        seen = view.seen
        evidence, size = shift_evidence(precision, gap.detach().double(), seen)
        odds, heed, own = (4 * self.judge(cells)).unbind(-1)
        before, count = seen.cumsum(2), seen.sum(2, keepdim=True).clamp_min(1)
        # The first cell after a shift is the one that shows it.
        odds = pad(odds[..., 1:], (0, 1)) + log(ODDS) - count.log()
        since = torch.where(view.target.any(2, keepdim=True), FEWEST_SINCE, FEWEST_BESIDE)
        possible = (seen > 0) & (before >= FEWEST_BESIDE) & (count - before >= since)
        logits = odds + evidence * (heed.mean(2, keepdim=True) + 2).sigmoid()
        chances = pad(logits.masked_fill(~possible, -1e4), (0, 1)).softmax(2)[..., :-1]  # the last is none
        moves = size * chances
        path = (moves * before).sum(2, keepdim=True) / count
        path = moves.flip(2).cumsum(2).flip(2) - path
        doubt = ((size * moves).sum(2, keepdim=True) - moves.sum(2, keepdim=True).square()).clamp_min(0)
        news = torch.stack(torch.broadcast_tensors(squash(path), chances.cumsum(2), doubt.log1p()), -1)
        return path, path * (own.mean(2, keepdim=True) + 2).sigmoid(), 2 * self.tell(news.detach())
