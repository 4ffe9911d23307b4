"""From a panel's typical values to its means: Duan's smearing, on leave-one-out residuals.

The regression works on logarithms and discounts spikes, so alone it falls short of the totals of lumpy
sales, and finds a lift where there is none. This step is not learned: the loss rewards typical values, so a
network that may choose learns to skip it.
"""

import torch
from torch import Tensor

from mfcausal.model.bystanders import take
from mfcausal.model.view import TINY, View

HALF_TRUSTED = 2.0  # the evidence at which half of a gap is closed; on symmetric noise it only adds error
OWN_EVIDENCE = 2.0  # a unit's own gap, beside the panel's
HEAVIEST_CELL = 3.0  # in usual cells of its unit: one peak day must not speak for all the others
FREAKS = 2  # the panel's largest misses count no more than the next, for they may be typing errors
# Nor does any count more than ten times the miss that 1% of the non-zero cells reach. Zeros are left out,
# for among them a rare event is the whole total.
GROSS, RARE = 10.0, 0.01
CHANCE_FALL = 0.5  # steady noise seldom lets the squared misses fall below this share of the past's
FEWEST_WITNESSES = 10.0  # cells; fewer cannot show that misses have died down


def total(values: Tensor, axis: int = 2) -> Tensor:
    return values.sum(axis, keepdim=True)


def usual_slope(slope: Tensor, cells: Tensor) -> Tensor:
    """Each row's mean, which a period or two in the wrong unit must not set."""
    largest = slope.topk(min(FREAKS + 1, slope.shape[2])).values
    limit = largest.gather(2, (cells.long() // 4).clamp_max(largest.shape[2] - 1))
    return total(slope.minimum(limit)) / cells.clamp_min(1) + 1e-300


def evidence(gap: Tensor, variance: Tensor) -> Tensor:
    """The squared z-score beyond 1, which is what chance gives, or a lone outlier of any size."""
    return (gap.square() / (variance + TINY) - 1).clamp_min(0)


def trust(evidence: Tensor) -> Tensor:
    return 1 - 1 / (1 + (evidence / HALF_TRUSTED).square())


def ranked(values: Tensor, rank: Tensor) -> Tensor:
    """Each panel's value of that rank, counted from 0 for its largest: (batch, 1, 1)."""
    rank = rank.clamp_max(values[0].numel() - 1)[:, None]
    return values.flatten(1).topk(int(rank.max()) + 1).values.take_along_dim(rank, 1)[..., None]


def without_freaks(gap: Tensor, scale: Tensor, nonzero: Tensor) -> Tensor:
    """`scale` makes rows comparable, for a freak inflates the steps that its own row is measured in."""
    gross = GROSS * ranked(gap.abs() * scale, (RARE * nonzero).long()) / scale
    limit = ranked(gap.abs(), torch.full_like(nonzero, FREAKS)).minimum(gross)
    return gap.clamp(-limit, limit)


def run_length(gap: Tensor) -> Tensor:
    """How far each unit's autocorrelation inflates the variance of its total: a closure is one event."""
    correlation = (total(gap[..., 1:] * gap[..., :-1]) / (total(gap.square()) + TINY)).clamp(0, 0.97)
    return (1 + correlation) / (1 - correlation)


def lasting_share(fall: Tensor, witnesses: Tensor) -> Tensor:
    """How much of the past's gap to expect again. After launches or a bad export, misses die down."""
    return ((fall + FEWEST_WITNESSES / (witnesses + TINY)) / CHANCE_FALL).clamp_max(1).square()


def smeared(view: View, places: Tensor, z: Tensor, miss: Tensor, step: Tensor, nonzero: Tensor) -> Tensor:
    """The step from each unit's typical `z` to its mean, which displaces the network's own `step`.

    It closes the gap between the unit's seen total and its predictions, and adds how much the other units'
    gaps grow in the periods to be predicted. Each counts as far as it is more than chance.
    """
    seen, target, scale = (take(values, places) for values in (view.seen, view.target, view.size))
    slope = seen * view.slope.abs() * view.growth(z - miss).exp()
    level = usual_slope(slope, total(seen))
    weight = (slope / level).clamp_max(HEAVIEST_CELL)
    gap = weight * without_freaks(view.growth(miss).expm1() / view.bend, scale, nonzero)
    size, variance = weight * miss.abs(), gap.square() * run_length(gap)

    # Units count as they do in a total, short of letting one giant speak for all.
    say = level / (level + 2 * level.mean(1, keepdim=True))
    copies = total(places[:, :, None] == places[:, None])  # bystanders repeat another row's misses
    period_gap, period_size, period_say, period_squares, period_variance = (
        total(say * values, 1)
        for values in (gap, size, weight, (size * scale).square(), copies * say * variance)
    )
    before, during = (periods / (total(periods * period_say) + TINY) for periods in (weight, target))
    lasts = lasting_share(
        fall=total(during * period_squares) / (total(before * period_squares) + TINY),
        witnesses=total(target * period_say) / say.mean(1, keepdim=True),
    )
    skewed = lasts * trust(
        evidence(total(period_gap), total(period_variance))
        + OWN_EVIDENCE * evidence(total(gap), total(variance))
    )

    contrast = during - lasts * before
    change = total(contrast * period_gap)
    changed = trust(evidence(change, total(contrast.square() * period_variance)))
    relative_size = total(size) / (total(before * period_size) + 1e-3)
    lack = (skewed * total(gap) + changed * change * relative_size) / (total(weight) + TINY)
    return (1 - skewed) * step + (view.bend * lack).clamp_min(-0.9).log1p() / view.bend
