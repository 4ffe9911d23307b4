"""Placebo blocks on the user's own panel: problems like the real one whose answers are known."""

from dataclasses import dataclass

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.uncertainty.design import Problem, control_rows, hide, lead_cells, usual_leads

MOST_PASSES, FEWEST_PASSES = 4, 2
BUDGET_CELLS = 3300  # over all passes, on small panels
LARGEST_PASS = 3600  # cells, or a twelfth of the panel if more; a larger panel lends a sample of its units
FEWEST_UNITS, MOST_UNITS = 32, 1000
HIDDEN_SHARE = 1 / 3  # of the controls, in one pass


@dataclass(frozen=True, eq=False)
class Rehearsal:
    matrix: Floats  # the visible panel, or some of its rows
    target: Mask  # visible cells, to be hidden and predicted
    backdated: bool = (
        False  # whether they are the treated units' last periods before treatment, and no others
    )

    @property
    def problem(self) -> Problem:
        return hide(self.matrix, self.target), self.target


def rehearsals(visible: Floats, target: Mask, seed: int) -> list[Rehearsal]:
    """One pass that backdates the treatment, and a few that give its dates to controls."""
    rng = np.random.default_rng(seed)
    rows = _sample_rows(visible, target, rng)
    visible, target = visible[rows], target[rows]
    passes = int(np.clip(BUDGET_CELLS // visible.size, FEWEST_PASSES, MOST_PASSES)) - 1
    treated = rng.permutation(np.flatnonzero(target.any(axis=1)))
    controls = rng.permutation(control_rows(visible, target))
    leads = lead_cells(visible, target, usual_leads(target))
    size = max(min(round(HIDDEN_SHARE * len(controls)), len(controls) - 2), 1)
    found = [Rehearsal(visible, leads, backdated=True)]
    for turn in range(passes):
        chosen = controls[turn * size : (turn + 1) * size]
        block = np.zeros_like(target)
        block[chosen] = target[np.resize(np.roll(treated, -turn * size), len(chosen))]
        if len(controls) < len(treated):  # the treated must supply the evidence
            block[treated[turn::3]] = leads[treated[turn::3]]
        found.append(Rehearsal(visible, _answerable(visible, block)))
    return [rehearsal for rehearsal in found if rehearsal.target.any()]


def _answerable(visible: Floats, block: Mask) -> Mask:
    """The block's visible cells whose unit and period both keep another visible cell."""
    seen = ~np.isnan(visible)
    left = seen & ~block
    return block & seen & left.any(axis=0) & left.any(axis=1, keepdims=True)


def _sample_rows(visible: Floats, target: Mask, rng: np.random.Generator) -> Ints:
    """Every row, or on a large panel a sample in which neither treated nor controls crowd out the others."""
    most = int(np.clip(max(LARGEST_PASS, visible.size // 12) // visible.shape[1], FEWEST_UNITS, MOST_UNITS))
    if len(visible) <= most:
        return np.arange(len(visible))
    treated, others = (rng.permutation(np.flatnonzero(target.any(axis=1) == flag)) for flag in (True, False))
    others = others[: most - min(len(treated), most // 3)]
    return np.sort(np.concatenate([treated[: most - len(others)], others]))
