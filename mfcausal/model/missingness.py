"""Evidence on why a table's cells are missing, from all its rows together.

Attention could pool it too, but learns to very slowly. Shapes are (batch, row, column).
"""

import torch
from torch import Tensor

from mfcausal.model.view import squash

CLUES = 6


def missingness_clues(expected: Tensor, sd: Tensor, seen: Tensor) -> Tensor:
    """(batch, row, column, clue), from each cell's mean and spread as the rest of its row predicts them.

    Cells that go missing for their own value do so in step with their expected value, and with nothing else.
    """
    expected = 3 * squash(expected / 3)
    expected = expected - expected.mean(1, keepdim=True)
    rows, columns = seen.shape[1:]
    share = 1 - seen.mean(1, keepdim=True)
    information = rows * share * (1 - share) + 1e-3
    variance = expected.square().mean(1, keepdim=True) + 0.02
    lean = (expected * (1 - seen)).sum(1, keepdim=True)
    slope = lean / (information * variance + 3)  # of the log odds of being missing
    own = lean * (information * variance).rsqrt()
    unexplained = 1 - seen - share - expected * lean / (rows * variance)
    others = ((unexplained.mT @ expected).square() / (information.mT * variance)).mean(2)[:, None]
    others = (others + 0.3).log()
    incomplete = (share > 0).float()
    count = incomplete.sum(2, keepdim=True) + 1e-3
    clues = [
        3 * slope * sd,  # under logistic selection, a missing cell is slope * sd deviations above expectation
        squash(own),
        others,
        ((own.square() * incomplete).sum(2, keepdim=True) / count + 0.3).log(),
        (others * incomplete).sum(2, keepdim=True) / count,
        3 * (1 - count / columns),
    ]
    return torch.stack(torch.broadcast_tensors(*clues), -1)
