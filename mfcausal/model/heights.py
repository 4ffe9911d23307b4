"""Units' levels as evidence on their paths.

A level is measured far more exactly than any movement. Where units that stand higher also move differently,
as when they converge or feel a factor in proportion to their size, it is the best guide to a unit's future,
and what keeps a choice of high or low units from biasing the effect.
"""

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.model.bystanders import Donors
from mfcausal.model.levels import Levels
from mfcausal.model.view import STRAIGHT, TINY, View, mean

FURTHEST = 1.5  # in standard deviations of log size: what holds for towns need not go on to giants
WIDEST = 200  # in typical steps; a wider spread of levels would tell no more, and cost precision
TILT = 1  # the lead that is a regression on height


def heights(levels: Levels, seen: Mask, typical: Floats) -> Floats:
    """Each unit's level above the average one, in the residual's units."""
    height = mean(levels.height, seen, 2)
    height = height - height.mean(1, keepdims=True)
    spread = height.std(1, keepdims=True) + TINY
    limit = FURTHEST * spread
    height = np.where(levels.bend.min(1, keepdims=True) > STRAIGHT, limit * np.tanh(height / limit), height)
    return height * np.minimum(WIDEST * typical / spread, 1)


def raised(view: View, donors: Donors) -> tuple[View, Donors]:
    """Every row at its own height, so that the regression matches donors on level as well as on movement."""
    leads, kernels = view.leads.clone(), view.kernels.clone()
    leads[:, :, TILT] += view.height
    spread = (donors.height * donors.size).square().mean(1, keepdim=True).sqrt()
    kernels[:, 0] *= 1 + spread  # the intercept
    donors = donors._replace(bystanders=donors.bystanders + donors.height[:, view.z.shape[1] :])
    return view._replace(z=view.z + view.height, leads=leads, kernels=kernels), donors
