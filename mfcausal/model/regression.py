"""The regression step: attention chooses a Gaussian process for each row, and linear algebra solves it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mfcausal.model.attention import HEADS, Affinity, mlp
from mfcausal.model.bystanders import Donors, take
from mfcausal.model.kernels import smoother
from mfcausal.model.kin import kin_path
from mfcausal.model.missingness import CLUES, missingness_clues
from mfcausal.model.process import (
    UNSEEN_NOISE,
    Process,
    lasting_loadings,
    mean_square,
    missing_covariance,
    sum_direction,
)
from mfcausal.model.shifts import shift_path
from mfcausal.model.view import TINY, Layout, View, squash

LEAST_NOISE = 2e-4
CELL_NEWS = 6


class State(NamedTuple):
    """What one regression step hands to the next."""

    z: Tensor  # observed values, and the best fill so far
    settings: (
        Tensor  # (batch, unit, setting): log weights of kernels, donors and noise, then the leads' gates
    )
    advice: Tensor  # shaped like settings: the move that the whole panel's likelihood asks for
    doubt: Tensor  # (batch, 1, time, time): what filled donors lack in covariance
    log_sd: Tensor
    miss: Tensor  # each seen cell less what the rest of its row predicts
    shift: Tensor  # the part of each row's path that is a lasting shift of its own


class Regression(nn.Module):
    def __init__(
        self,
        layout: Layout,
        width: int,
        row_width: int,
        *,
        gives_clues: bool,
        denoises: bool,
        contrasts: bool,
        slow_donors: bool,
        heights: bool,
        tells_lasting: bool,
        seeks_kin: bool,
    ) -> None:
        super().__init__()
        self.ordered, self.contrasts, self.slow_donors = layout.ordered, contrasts, slow_donors
        self.heights, self.seeks_kin = heights, seeks_kin
        self.sizes = [len(layout.kernel_priors), 1 + slow_donors, 1, layout.leads + HEADS + layout.ordered]
        settings = sum(self.sizes)
        self.norm, self.row_norm = nn.LayerNorm(width), nn.LayerNorm(row_width)
        self.choose = mlp(2 * row_width, row_width, settings + 1)
        self.heed = nn.Parameter(torch.full((settings,), 0.5))
        self.donors = Affinity(row_width, layout.unit_pairs)
        self.cell = nn.Linear(width, 2)
        self.to_cells, self.to_rows = nn.Linear(CELL_NEWS, width), nn.Linear(3 * settings + 1, row_width)
        self.from_clues = nn.Linear(CLUES, width, bias=False) if gives_clues else None
        self.denoise = nn.Linear(width, 1) if denoises else None
        self.from_lasting = nn.Linear(1, width, bias=False) if tells_lasting else None
        with torch.no_grad():
            if self.from_lasting is not None:
                self.from_lasting.weight.zero_()
            if self.denoise is not None:
                self.denoise.weight *= 0.1
                self.denoise.bias.fill_(-1)
            self.choose.get_parameter("2.weight").mul_(0.1)
            self.cell.weight *= 0.1

    @staticmethod
    def start(view: View, layout: Layout, slow_donors: bool, heights: bool) -> State:
        log_weights = [*layout.kernel_priors, -1.0, *[-2.0] * slow_donors, -1.5]
        if heights:  # the donors explain most of a level, so the intercept has less to do
            log_weights[0] = -1.0
        settings = view.z.new_tensor(log_weights + [0.0] * (layout.leads + HEADS + layout.ordered))
        advice, doubt, zeros = map(torch.zeros_like, (settings, view.kernels[:, :1], view.z))
        return State(view.z, settings, advice, doubt, log_sd=zeros, miss=zeros, shift=zeros)

    def forward(
        self, cells: Tensor, rows: Tensor, view: View, lenders: Donors, state: State
    ) -> tuple[Tensor, Tensor, State]:
        normal = self.row_norm(rows)
        choice = self.choose(torch.cat([normal, normal.mean(1, keepdim=True).expand_as(normal)], -1))
        settings = state.settings + self.heed * state.advice + 2 * choice[..., 1:]
        weights, borrowed, noise, gates = settings.split(self.sizes, -1)
        normal_cells = self.norm(cells)
        cell_noise, trust = (2 * self.cell(normal_cells)).unbind(-1)
        pools = self.donor_pools(normal, lenders)
        paths, shift = state.z - state.shift, state.shift
        if self.denoise is not None:  # a donor's own noise would blur the factors that it stands for
            paths = paths - state.miss * (2 * self.denoise(normal_cells)[..., 0]).sigmoid()
        paths = torch.cat([paths, lenders.bystanders], 1)
        trust = take((trust + 2 * view.seen).sigmoid(), lenders.likeness)
        leads = self.leads(pools, trust, view, lenders.size, paths)
        prior = 0.3 * (gates[:, :, None] @ leads)[:, :, 0]

        kernels = view.kernels
        weights, borrowed = weights.clamp(-12, 6).exp(), borrowed.clamp(-12, 6).exp()
        if not self.ordered:
            kernels = torch.cat([kernels, state.doubt], 1)
            weights = torch.cat([weights, borrowed[..., :1]], -1)
        pool = torch.lerp(pools[:, 0], pools[:, 1], (2 * choice[..., :1]).sigmoid())
        donors, paths = (pool * borrowed[..., :1]).double(), paths.double()
        removed = sum_direction(paths, donors, lenders.size.double()) if self.contrasts else None
        if self.slow_donors:  # who shares a unit's trend need not be who shares its wiggles
            paths = torch.cat([paths, paths @ paths.new_tensor(smoother(paths.shape[2]))], 1)
            donors = torch.cat([donors, pool * borrowed[..., 1:]], 2)
        noise = torch.where(
            view.seen > 0, (noise + cell_noise).clamp(-10, 8).exp() + LEAST_NOISE, UNSEEN_NOISE
        )
        process = Process(kernels, weights.double(), paths, donors, noise.double(), removed)
        with torch.no_grad():
            precision = process.precision()
        if self.ordered:
            shift = shift_path(view, precision, (view.z - prior) * view.seen)
            prior = prior + shift
        if self.seeks_kin:
            # Not denoised: that moves a donor toward the very row that is choosing among them.
            raw = torch.cat([state.z, lenders.bystanders], 1) - self.heights * lenders.height
            prior = prior + kin_path(view, raw, lenders.size, precision, (view.z - prior) * view.seen)
        gap = ((view.z - prior) * view.seen).double()
        with torch.no_grad():
            seen_leads = leads * view.seen[:, :, None]
            solved = torch.cat([gap[:, :, None], seen_leads], 2) @ precision
            pull = solved[:, :, 0]
            fit = mean_square(gap, pull, view.seen)
            diagonal = precision.diagonal(0, 2, 3)
            variance = (1 / diagonal - UNSEEN_NOISE * (1 - view.seen)).clamp_min(LEAST_NOISE) * fit
            left_out = pull / diagonal * view.seen  # leave-one-out residuals
            miss, surprise = left_out.float(), (left_out * variance.rsqrt()).float()
            log_sd = variance.log().float() / 2
            own, advice = self.evidence(process, precision, solved, seen_leads, fit, view.seen)
            doubt = state.doubt if self.ordered else missing_covariance(precision, fit, view.seen)
        if torch.is_grad_enabled():
            # Implicit differentiation: the gradient passes through the solve, not the factorisation.
            imbalance = gap - process.times(pull)
            pull = pull + ((imbalance - imbalance.detach())[:, :, None] @ precision)[:, :, 0]
        smooth = prior + (gap - process.noise * pull).float()

        if self.from_clues is not None:
            expected = torch.where(view.seen > 0, view.z - miss, smooth).detach()
            cells = cells + self.from_clues(missingness_clues(expected, log_sd.exp(), view.seen))
        if self.from_lasting is not None:
            lasting = lasting_loadings(precision, view.target.double()) * (fit / variance).sqrt()
            cells = cells + self.from_lasting(4 * lasting.float()[..., None].square())
        change = smooth.diff(dim=2, prepend=smooth[..., :1]) if self.ordered else smooth.abs()
        path, shape = (
            (smooth - view.height, prior - prior.mean(2, keepdim=True)) if self.heights else (smooth, prior)
        )
        news = [
            squash(path),
            squash(change),
            squash(surprise),
            squash(surprise).abs(),
            log_sd,
            squash(shape),
        ]
        row_news = [own, advice.expand_as(own), settings / 3, fit.log().float() / 2]
        return (
            cells + self.to_cells(torch.stack(news, -1)),
            rows + self.to_rows(torch.cat(row_news, -1)),
            State(torch.where(view.seen > 0, view.z, smooth), settings, advice, doubt, log_sd, miss, shift),
        )

    def donor_pools(self, rows: Tensor, lenders: Donors) -> Tensor:
        """Each head's weights on the other units: (batch, head, unit, donor)."""
        logits = self.donors(rows, lenders.pairs, lenders.likeness)
        logits.diagonal(0, 2, 3).fill_(-1e4)
        if self.ordered:
            logits[..., rows.shape[1] - 1] = -2e4  # the treated average is no donor
        return logits.softmax(-1)

    def leads(self, pools: Tensor, trust: Tensor, view: View, size: Tensor, paths: Tensor) -> Tensor:
        """The view's leads, the donors' means, and the treated average: (batch, unit, lead, time)."""
        rows = pools.shape[2]
        size = torch.stack([torch.ones_like(size), size], 1)  # one head averages z, the other the outcome
        weight = trust[:, None].expand(-1, HEADS, -1, -1)
        total, mass = (pools @ torch.cat([weight * size * paths[:, None], weight], -1)).chunk(2, -1)
        leads = [view.leads, (total / (size[:, :, :rows] * (mass + 1e-3))).transpose(1, 2)]
        if self.ordered:
            member = view.target.amax(2, keepdim=True)
            member[:, -1] = 0
            leads.append((member * paths[:, rows - 1 : rows])[:, :, None])
        return torch.cat(leads, 2)

    def evidence(
        self, process: Process, precision: Tensor, solved: Tensor, leads: Tensor, fit: Tensor, seen: Tensor
    ) -> tuple[Tensor, Tensor]:
        """How each row's likelihood, and the whole panel's, would move each setting."""
        pull, count = solved[:, :, 0], self.sizes[0]

        def shares(structured: Tensor, slow: Tensor, noise: Tensor, whole: Tensor) -> Tensor:
            structured = (structured * process.weights)[..., :count]
            noise = (noise * process.noise * seen).sum(2, keepdim=True)
            borrowed = whole - structured.sum(2, keepdim=True) - slow.sum(2, keepdim=True) - noise
            return torch.cat([structured, borrowed, slow, noise], -1).clamp_min(0)

        # A component should grow when it explains more of the data than it is expected to.
        cells = seen.sum(2, keepdim=True)
        slow_explained, slow_expected = self.slow_shares(process, precision, pull)
        explained = shares(
            (process.by_kernel(pull) * pull[:, :, None]).sum(-1) / fit,
            slow_explained / fit,
            pull * pull / fit,
            cells + 0.3 - 0.3 / fit,
        )
        expected = shares(
            precision.flatten(2) @ process.kernels.flatten(2).mT,
            slow_expected,
            precision.diagonal(0, 2, 3),
            cells,
        )
        score, information = (
            (leads * pull[:, :, None]).sum(-1) / fit,
            (leads * solved[:, :, 1:]).sum(-1) / fit,
        )
        own = [((explained + 0.03) / (expected + 0.03)).log(), squash(score * (information + 1).rsqrt())]
        pooled = [
            2 * ((explained.sum(1, keepdim=True) + 0.1) / (expected.sum(1, keepdim=True) + 0.1)).log(),
            squash(score.sum(1, keepdim=True) / (0.3 * information.sum(1, keepdim=True) + 2)),
        ]
        return torch.cat(own, -1).float(), torch.cat(pooled, -1).float()

    def slow_shares(self, process: Process, precision: Tensor, pull: Tensor) -> tuple[Tensor, Tensor]:
        """What the donors' slow paths explain, and are expected to if all rows chose like the average one."""
        if not self.slow_donors:
            return pull[..., :0], pull[..., :0]
        paths, donors = process.paths.chunk(2, 1)[1], process.donors.chunk(2, 2)[1]
        weight = donors.sum(2, keepdim=True)
        kernel = (paths.mT * (donors / (weight + TINY)).mean(1, keepdim=True)) @ paths
        explained = ((pull @ paths.mT).square() * donors).sum(2, keepdim=True)
        return explained, weight * (precision.flatten(2) @ kernel.flatten(1)[..., None])
