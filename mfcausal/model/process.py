"""The linear algebra of one Gaussian process for each row."""

from typing import NamedTuple

import torch
from torch import Tensor

UNSEEN_NOISE = 1e8  # a cell this noisy is as good as missing, so one inverse serves every pattern of gaps
REMOVED_SHARE = 0.999  # rounding must not take more than is there
CACHED_VALUES = 50_000  # inverting this many at a time keeps the work in the processor's cache


class Process(NamedTuple):
    """Row i has the covariance

    sum_k weights_ik kernel_k + sum_j donors_ij path_j path_j' - removed_i removed_i' + diag(noise_i).
    """

    kernels: Tensor  # (batch, kernel, time, time)
    weights: Tensor  # (batch, unit, kernel)
    paths: Tensor  # (batch, donor, time)
    donors: Tensor  # (batch, unit, donor)
    noise: Tensor  # (batch, unit, time)
    removed: Tensor | None = None  # (batch, unit, time)

    def precision(self) -> Tensor:
        """(batch, unit, time, time)."""
        batch, rows, periods = self.noise.shape
        covariance = self.weights @ self.kernels.flatten(2)
        # The same sum either way; each order keeps the intermediate array small for its own shapes.
        if rows < periods:
            weighted = self.donors[:, :, None] * self.paths.mT.contiguous()[:, None]
            covariance.view(batch, -1, periods).baddbmm_(weighted.flatten(1, 2), self.paths)
        else:
            covariance.baddbmm_(self.donors, outer_squares(self.paths))
        covariance = covariance.view(batch, rows, periods, periods)
        if self.removed is not None:
            covariance.addcmul_(self.removed[..., None], self.removed[..., None, :], value=-1)
        covariance.diagonal(0, 2, 3).add_(self.noise)
        matrices = covariance.flatten(0, 1).mT  # column-major, as LAPACK wants them
        invert_in_place(matrices)
        return covariance

    def by_kernel(self, vectors: Tensor) -> Tensor:
        """Each kernel times each row's vector: (batch, unit, kernel, time)."""
        return (vectors @ self.kernels.flatten(1, 2).mT).unflatten(2, self.kernels.shape[1:3])

    def times(self, vectors: Tensor) -> Tensor:
        structured = (self.weights[:, :, None] @ self.by_kernel(vectors))[:, :, 0]
        if self.removed is not None:
            structured = structured - self.removed * (self.removed * vectors).sum(2, keepdim=True)
        return structured + (vectors @ self.paths.mT * self.donors) @ self.paths + self.noise * vectors


def invert_in_place(matrices: Tensor) -> None:
    """For a stack of positive definite matrices."""
    if matrices.is_cpu:
        for some in matrices.split(CACHED_VALUES // matrices[0].numel() + 1):
            some.copy_(torch.cholesky_inverse(torch.linalg.cholesky(some)))
    else:  # a GPU wants the whole stack in each call
        identity = torch.eye(matrices.shape[1], dtype=matrices.dtype, device=matrices.device)
        root = torch.linalg.solve_triangular(torch.linalg.cholesky(matrices), identity, upper=False)
        matrices.copy_(root.mT @ root)


def mean_square(gap: Tensor, pull: Tensor, seen: Tensor) -> Tensor:
    """The factor on each row's covariance that fits its `gap` best, where `pull` is precision times gap."""
    return ((gap * pull).sum(2, keepdim=True) + 0.3) / (seen.sum(2, keepdim=True) + 0.3)


def quadratic_forms(precision: Tensor, paths: Tensor) -> Tensor:
    """path_j' precision_i path_j: (batch, unit, donor). The order of work is chosen as for the covariance."""
    rows, periods = precision.shape[1:3]
    if rows < periods:
        return (
            (precision.flatten(1, 2) @ paths.mT).unflatten(1, (rows, periods)).mul_(paths.mT[:, None]).sum(2)
        )
    return precision.flatten(2) @ outer_squares(paths).mT


def outer_squares(paths: Tensor) -> Tensor:
    return (paths[..., None] * paths[..., None, :]).flatten(2)


def sum_direction(paths: Tensor, donors: Tensor, size: Tensor) -> Tensor:
    """What to remove so that each row's donor weights sum to zero, for paths in steps of `size`.

    Only differences between donors are then left, and an error in the common path cancels in those.
    """
    return REMOVED_SHARE * (donors @ (paths / size)) * (donors @ size.square().reciprocal() + 1e-20).rsqrt()


def lasting_loadings(precision: Tensor, target: Tensor) -> Tensor:
    """Each target's posterior covariance with the sum of its row's targets, over that sum's deviation."""
    covariance = UNSEEN_NOISE * target * (1 - UNSEEN_NOISE * (target[:, :, None] @ precision)[:, :, 0])
    return covariance * covariance.sum(2, keepdim=True).clamp_min(1e-4).rsqrt()


def missing_covariance(precision: Tensor, fit: Tensor, seen: Tensor) -> Tensor:
    """The mean posterior covariance of unseen cells, as in the EM algorithm."""
    unseen = (1 - seen) * fit.clamp_max(4).sqrt()
    shortfall = (precision * unseen[..., None]).mul_(unseen[..., None, :]).mean(1, keepdim=True)
    ceiling = torch.diag_embed(unseen.square().mean(1, keepdim=True))
    return UNSEEN_NOISE * (ceiling - UNSEEN_NOISE * shortfall)
