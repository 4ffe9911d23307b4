"""One expert: blocks of attention with a regression step between them, and a predictive head."""

from itertools import zip_longest
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mfcausal.model import panel_view, table_view
from mfcausal.model.attention import Block, mlp
from mfcausal.model.bystanders import take
from mfcausal.model.heights import raised
from mfcausal.model.inputs import Inputs
from mfcausal.model.kernels import CALENDAR_KERNELS
from mfcausal.model.regression import Regression
from mfcausal.model.smearing import smeared

LAYOUTS = {"panel": panel_view.LAYOUT, "general": table_view.LAYOUT}
# How many independent sources of error a cell has to itself, and shares with its unit, period and panel.
SOURCES = {"cell": 1, "unit": 3, "period": 1, "panel": 2}
STARTING_LOADINGS = (0.7, 0.5, 0.1, 0.1, 0.1, 0.1, 0.05)


class Prediction(NamedTuple):
    """In the outcome's units, for every cell: (batch, unit, time)."""

    fill: Tensor
    loadings: Tensor  # (..., source), in the order of SOURCES
    tails: Tensor  # (..., 2): the shared and own parts of 1 / degrees of freedom


class Expert(nn.Module):
    def __init__(
        self,
        kind: str,
        width: int,
        row_width: int,
        blocks: int,
        regressions: int,
        clue_steps: int = 0,
        denoising_steps: int = 0,
        contrasts: int = 0,
        slow_donors: int = 0,
        heights: int = 0,
        calendar: int = 0,
        lasting: int = 0,
    ) -> None:
        """The first few regressions give clues to missingness, and the last few denoise their donors.

        The last five are 0 or 1: whether donors' weights sum to zero, and their slow paths have weights of
        their own; whether the panel expert matches them on their levels too, and has kernels for the year and
        its months; and whether the last regression tells how much of each error lasts.
        """
        super().__init__()
        self.kind, self.slow_donors = kind, bool(slow_donors)
        layout = LAYOUTS[kind]
        if layout.ordered and not calendar:
            layout = layout._replace(kernel_priors=layout.kernel_priors[:-CALENDAR_KERNELS])
        self.layout = layout
        self.heights = bool(heights) and layout.ordered  # the general view takes no level out
        self.embed = mlp(layout.cell_features, width, width)
        self.embed_rows = mlp(layout.unit_features, row_width, row_width)
        self.blocks = nn.ModuleList(Block(layout, width, row_width) for _ in range(blocks))
        self.regressions = nn.ModuleList(
            Regression(
                layout,
                width,
                row_width,
                gives_clues=step < clue_steps,
                denoises=step >= regressions - denoising_steps,
                contrasts=bool(contrasts),
                slow_donors=self.slow_donors,
                heights=self.heights,
                tells_lasting=bool(lasting) and step == regressions - 1,
                seeks_kin=layout.ordered and step == regressions - 1,
            )
            for step in range(regressions)
        )
        self.norm, self.from_row = nn.LayerNorm(width), nn.Linear(row_width, width)
        self.head = mlp(width, width, 4 + len(STARTING_LOADINGS))
        with torch.no_grad():
            self.head.get_parameter("2.weight").mul_(0.1)
            self.head.get_parameter("2.bias").copy_(torch.tensor([0, 0, -1, -1, *STARTING_LOADINGS]))

    def forward(self, inputs: Inputs, smear: bool = False) -> Prediction:
        view, donors, places, nonzero = inputs
        view = view._replace(kernels=view.kernels[:, : len(self.layout.kernel_priors)])
        cells, rows = self.embed(view.cell_features), self.embed_rows(view.unit_features)
        if self.heights:
            view, donors = raised(view, donors)
        state = Regression.start(view, self.layout, self.slow_donors, self.heights)
        for block, regression in zip_longest(self.blocks, self.regressions):
            cells, rows = block(cells, rows, view)
            if regression is not None:
                cells, rows, state = regression(cells, rows, view, donors, state)

        out = self.head(self.norm(cells + self.from_row(rows)[:, :, None]))
        z = state.z - view.height if self.heights else state.z
        out, z, sd = (take(x, places) for x in (out, z, state.log_sd.exp()))
        step = 0.5 * sd * out[..., 0]
        if smear:
            step = smeared(view, places, z, take(state.miss, places), step, nonzero)
        growth = view.growth(z + step).expm1()
        sd = view.slope.abs() * (1 + growth) * sd * out[..., 1].clamp(-6, 6).exp()
        return Prediction(
            fill=view.origin + view.slope * growth / view.bend,
            loadings=sd[..., None] * out[..., 4:],
            tails=0.005 + 0.22 * out[..., 2:4].sigmoid().double(),
        )
