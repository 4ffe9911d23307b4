"""Attention along rows and along columns of cell tokens.

One attention map serves a whole axis: which units resemble each other does not depend on the period, and
sharing the map turns the work into a few large matrix products.
"""

import torch
from torch import Tensor, nn

from mfcausal.model.bystanders import take
from mfcausal.model.view import Layout, View

HEADS = 2
KEY_WIDTH = 8


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


class Affinity(nn.Module):
    """Attention logits from queries and keys, plus the view's features of each pair."""

    def __init__(self, width: int, pair_features: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, HEADS * (2 * KEY_WIDTH + pair_features))
        self.sizes = [KEY_WIDTH, KEY_WIDTH, pair_features]
        with torch.no_grad():
            self.project.weight *= 0.5
            self.project.bias.view(HEADS, -1)[0, 2 * KEY_WIDTH :] = (
                1.5 / pair_features
            )  # one head starts local

    def forward(self, tokens: Tensor, pairs: Tensor, keys_from: Tensor | None = None) -> Tensor:
        """(batch, i, width) and (batch, i, feature, j) -> (batch, head, i, j)."""
        query, key, slopes = self.project(tokens).unflatten(-1, (HEADS, -1)).split(self.sizes, -1)
        key = key if keys_from is None else take(key, keys_from)
        logits = query.transpose(1, 2) @ key.permute(0, 2, 3, 1)
        return logits + (slopes @ pairs).transpose(1, 2)


class Block(nn.Module):
    """Updates cells (batch, unit, time, width) and the wider tokens that summarise rows."""

    def __init__(self, layout: Layout, width: int, row_width: int) -> None:
        super().__init__()
        self.norm, self.row_norm = nn.LayerNorm(width), nn.LayerNorm(row_width)
        self.over_time = Affinity(width, layout.time_pairs)
        self.over_units = Affinity(row_width, layout.unit_pairs)
        self.time_out, self.units_out = nn.Linear(width, width), nn.Linear(width, width)
        self.from_row = nn.Linear(row_width, width)
        self.cell_mlp = mlp(width, 2 * width, width)
        self.row_mlp = mlp((1 + HEADS) * row_width + layout.pools * width, row_width, row_width)
        self.mixed_norm = nn.LayerNorm(width)

    def forward(self, cells: Tensor, rows: Tensor, view: View) -> tuple[Tensor, Tensor]:
        batch, units, periods, _ = cells.shape
        normal, normal_rows = self.norm(cells), self.row_norm(rows)
        time_map = self.over_time(normal.mean(1), view.time_pairs).softmax(-1)
        values = normal.view(batch, units, periods, HEADS, -1).permute(0, 3, 2, 1, 4).flatten(3)
        mixed = (time_map @ values).view(batch, HEADS, periods, units, -1).permute(0, 3, 2, 1, 4)
        cells = cells + self.time_out(mixed.flatten(3)) + self.from_row(normal_rows)[:, :, None]

        normal = self.mixed_norm(cells)
        unit_map = self.over_units(normal_rows, view.unit_pairs).softmax(-1)
        values = normal.view(batch, units, periods, HEADS, -1).permute(0, 3, 1, 2, 4).flatten(3)
        mixed = (unit_map @ values).view(batch, HEADS, units, periods, -1).permute(0, 2, 3, 1, 4)
        update = self.units_out(mixed.flatten(3))
        update = update + self.cell_mlp(normal + update)

        peers = (unit_map.flatten(1, 2) @ normal_rows).unflatten(1, (HEADS, units)).transpose(1, 2)
        summary = view.pools @ (normal + update)
        return cells + update, rows + self.row_mlp(
            torch.cat([normal_rows, peers.flatten(2), summary.flatten(2)], -1)
        )
