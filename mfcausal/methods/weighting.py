"""What SDiD, SC and cohort-wise DiD share: weights on controls and on periods, block by block."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.methods.base import Fill, Method
from mfcausal.methods.blocks import Block, Controls, split_into_blocks
from mfcausal.methods.settings import check_choice

TIE_BREAK = 1e-6  # times the noise level: R synthdid's regularisation where it wants next to none


class Outcomes(NamedTuple):
    """A block's visible values."""

    treated_before: Floats
    controls_before: Floats
    controls_after: Floats


class Weights(NamedTuple):
    units: Floats  # on the controls
    periods: Floats  # on the periods before; all zero for a method with no intercept
    note: str | None = None


@dataclass(frozen=True)
class Weighting(Method):
    controls: Controls = "never"

    def __post_init__(self) -> None:
        check_choice(self, "controls", get_args(Controls))

    @abstractmethod
    def weigh(self, outcomes: Outcomes) -> Weights: ...

    def fill(self, visible: Floats, target: Mask, seed: int = 0) -> Fill:
        values = visible.copy()
        shares = np.zeros(len(visible))
        used = np.zeros(len(visible), dtype=bool)
        notes = set()
        for block, outcomes in self.blocks(visible, target):
            weights = self.weigh(outcomes)
            gaps = outcomes.treated_before - weights.units @ outcomes.controls_before
            predicted = (gaps @ weights.periods)[:, None] + weights.units @ outcomes.controls_after
            cells = block.treated[:, None], block.after
            wanted = target[cells]
            values[cells] = np.where(wanted, predicted, visible[cells])
            shares[block.controls] += np.count_nonzero(wanted) * weights.units
            used[block.controls] = True
            notes.add(weights.note)
        if not used.any():
            raise PanelError(
                f"{self.label} needs at least 1 control that is observed and untreated in every period where "
                "a treated unit is, and at least 1 such period before treatment; this panel has no such "
                "control. These methods take gaps: matrixformer, did, mcnnm, softimpute, knn, hyperimpute."
            )
        unused = (~(used | target.any(axis=1))).nonzero()[0]
        return Fill(
            values,
            donor_weights=shares / shares.sum(),
            unused_units=unused if len(unused) else None,
            notes=tuple(sorted(filter(None, notes))),
        )

    def blocks(self, visible: Floats, target: Mask) -> Iterator[tuple[Block, Outcomes]]:
        for block in split_into_blocks(~np.isnan(visible), target, self.controls):
            controls = visible[block.controls]
            treated_before = visible[block.treated][:, block.before]
            yield block, Outcomes(treated_before, controls[:, block.before], controls[:, block.after])


def noise_level(controls_before: Floats) -> float:
    """The standard deviation of the controls' changes from one period to the next."""
    changes = np.diff(controls_before, axis=1)
    return float(changes.std(ddof=1)) if changes.size > 1 else 0.0
