"""What SDiD, SC and cohort-wise DiD share: weights on controls and on periods, block by block."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.errors import PanelError
from mfcausal.methods.base import Fill, Method
from mfcausal.methods.blocks import Block, Controls, split_into_blocks
from mfcausal.methods.settings import check_choice
from mfcausal.text import count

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
        uses = np.zeros(len(visible), dtype=np.intp)
        notes = []  # one for each block, if only None
        for block, outcomes in self.blocks(visible, target):
            weights = self.weigh(outcomes)
            gaps = outcomes.treated_before - weights.units @ outcomes.controls_before
            predicted = (gaps @ weights.periods)[:, None] + weights.units @ outcomes.controls_after
            cells = block.treated[:, None], block.after
            wanted = target[cells]
            values[cells] = np.where(wanted, predicted, visible[cells])
            shares[block.controls] += np.count_nonzero(wanted) * weights.units
            uses[block.controls] += 1
            notes.append(weights.note)
        if not notes:
            raise PanelError(
                f"{self.label} needs at least 1 control that is observed and untreated in every period where "
                "a treated unit is, and at least 1 such period before treatment; this panel has no such "
                "control. These methods take gaps: matrixformer, did, mcnnm, softimpute, knn, hyperimpute."
            )
        left_out = ((uses < len(notes)) & ~target.any(axis=1)).nonzero()[0]
        unused = left_out[uses[left_out] == 0]
        if len(unused) < len(left_out):
            notes.append(
                f"{self.label} used {count(len(left_out) - len(unused), 'control')} with gaps for only those "
                "treated cells whose periods they cover."
            )
        return Fill(
            values,
            donor_weights=shares / shares.sum(),
            unused_units=unused if len(unused) else None,
            notes=tuple(dict.fromkeys(filter(None, notes))),
        )

    def blocks(self, visible: Floats, target: Mask) -> Iterator[tuple[Block, Outcomes]]:
        for block in split_into_blocks(~np.isnan(visible), target, self.controls):
            before, after = _columns(visible, block.before), _columns(visible, block.after)
            yield block, Outcomes(before[block.treated], before[block.controls], after[block.controls])


def _columns(matrix: Floats, periods: Ints) -> Floats:
    """A view, which saves a copy for every placebo, if the periods are consecutive."""
    first, last = periods[0], periods[-1]
    return matrix[:, first : last + 1] if last - first + 1 == len(periods) else matrix.take(periods, axis=1)


def noise_level(controls_before: Floats) -> float:
    """The standard deviation of the controls' changes from one period to the next."""
    changes = np.diff(controls_before, axis=1)
    return float(changes.std(ddof=1)) if changes.size > 1 else 0.0
