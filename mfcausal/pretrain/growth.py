"""Fit an earlier network's weights to one with more kernels, so that its training can go on there."""

import torch
from torch import Tensor

from mfcausal.model.kernels import CALENDAR_KERNELS
from mfcausal.model.network import Expert


def grown(earlier: Expert, expert: Expert) -> dict[str, Tensor]:
    """`earlier`'s weights, with the calendar's kernels if only `expert` has them.

    The new kernels are weighted as the steady season is, and the tokens do not hear of them yet.
    """
    weights, kernels = dict(earlier.state_dict()), len(earlier.layout.kernel_priors)
    if len(expert.layout.kernel_priors) <= kernels:
        return weights
    for step in [name.removesuffix("heed") for name in weights if name.endswith("heed")]:
        settings = len(weights[step + "heed"])
        order = torch.tensor([*range(kernels), *[kernels - 2] * CALENDAR_KERNELS, *range(kernels, settings)])
        weights[step + "heed"] = weights[step + "heed"][order]
        for name in (step + "choose.2.weight", step + "choose.2.bias"):
            weights[name] = torch.cat([weights[name][:1], weights[name][1:][order]])
        *groups, fit = weights[step + "to_rows.weight"].split(settings, 1)
        groups = [group[:, order] for group in groups]
        for group in groups:
            group[:, kernels : kernels + CALENDAR_KERNELS] = 0
        weights[step + "to_rows.weight"] = torch.cat([*groups, fit], 1)
    return weights
