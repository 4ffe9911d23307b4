"""From a panel's typical values to its means: Duan's smearing, on leave-one-out residuals.

The regression works on logarithms and discounts spikes, so alone it falls short of the totals of lumpy
sales, and finds a lift where there is none. This step is not learned: the loss rewards typical values, so a
network that may choose learns to skip it.
"""

from torch import Tensor

from mfcausal.model.bystanders import take
from mfcausal.model.view import TINY, View

HALF_TRUSTED = 2.0  # the evidence at which half of a gap is closed; on symmetric noise it only adds error
OWN_EVIDENCE = 2.0  # a unit's own gap, beside the panel's
HEAVIEST_CELL = 3.0  # in usual cells of its unit: one peak day must not speak for all the others
FREAKS = 2  # the panel's largest misses count no more than the next, for they may be typing errors


def total(values: Tensor, axis: int = 2) -> Tensor:
    return values.sum(axis, keepdim=True)


def evidence(gap: Tensor, variance: Tensor) -> Tensor:
    """The squared z-score beyond 1, which is what chance gives, or a lone outlier of any size."""
    return (gap.square() / (variance + TINY) - 1).clamp_min(0)


def trust(evidence: Tensor) -> Tensor:
    return 1 - 1 / (1 + (evidence / HALF_TRUSTED).square())


def smeared(view: View, places: Tensor, z: Tensor, miss: Tensor, step: Tensor) -> Tensor:
    """The step from each unit's typical `z` to its mean, which displaces the network's own `step`.

    It closes the gap between the unit's seen total and its predictions, and adds how much the other units'
    gaps grow in the periods to be predicted. Each counts as far as it is more than chance.
    """
    seen, target = take(view.seen, places), take(view.target, places)
    cells = total(seen).clamp_min(1)
    slope = seen * view.slope.abs() * view.growth(z - miss).exp()
    level = total(slope) / cells + 1e-300
    weight = (slope / level).clamp_max(HEAVIEST_CELL)
    gap = view.growth(miss).expm1() / view.bend
    limit = gap.abs().flatten(1).topk(min(FREAKS + 1, gap[0].numel())).values[:, -1, None, None]
    gap, size = weight * gap.clamp(-limit, limit), weight * miss.abs()

    # Units count as they do in a total, short of letting one giant speak for all.
    say = level / (level + 2 * level.mean(1, keepdim=True))
    copies = total(places[:, :, None] == places[:, None])  # bystanders repeat another row's misses
    period_gap, period_size, period_say = (total(say * values, 1) for values in (gap, size, weight))
    period_variance = total(copies * (say * gap).square(), 1)
    skewed = trust(
        evidence(total(period_gap), total(period_variance))
        + OWN_EVIDENCE * evidence(total(gap), total(gap.square()))
    )

    before, during = (periods / (total(periods * period_say) + TINY) for periods in (weight, target))
    change = total((during - before) * period_gap)
    changed = trust(evidence(change, total((during - before).square() * period_variance)))
    relative_size = total(size) / (total(before * period_size) + 1e-3)
    lack = (skewed * total(gap) + changed * change * relative_size) / (total(weight) + TINY)
    return (1 - skewed) * step + (view.bend * lack).clamp_min(-0.9).log1p() / view.bend
