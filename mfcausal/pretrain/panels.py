"""Synthetic panels of economies and people. No real data, and nothing fitted to real data, enters them.

Each family returns outcomes (unit, period) and the hidden traits (trait, unit) on which treatment may be
selected.
"""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import expit

from mfcausal.arrays import Floats, Ints
from mfcausal.pretrain.series import Clock, chance, log_uniform, persist, pick, standardise

World = tuple[Floats, Floats]

OWN = {
    "white": 1.5,
    "ar": 3,
    "walk": 3,
    "momentum": 2.5,
    "smooth": 0.4,
    "cycle": 0.5,
    "jump": 0.7,
    "trend": 1,
    "spike": 0.3,
}
SHARED = {
    "white": 0.7,
    "ar": 2,
    "walk": 3,
    "momentum": 3,
    "smooth": 0.7,
    "cycle": 1.3,
    "jump": 0.6,
    "trend": 2,
    "spike": 0.4,
}
SLOW = {"walk": 1, "momentum": 2, "trend": 2}


def loadings(rng: Generator, level: Floats, groups: Ints) -> Floats:
    """One factor's pull on each unit: plain, by group or heavy-tailed, and often tied to the unit's level."""
    pull = rng.standard_normal(len(level))
    match pick(rng, {"plain": 6, "group": 2.5, "heavy": 1.5}):
        case "group":
            pull = rng.standard_normal(12)[groups] + rng.uniform(0, 0.6) * pull
        case "heavy":
            pull = rng.standard_t(3, len(level)) / 1.5
    if chance(rng, 0.3):
        tie = rng.uniform(-0.9, 0.9)
        shape = level if chance(rng, 0.7) else 1.4 * np.sin(level * rng.uniform(0.7, 2) + rng.uniform(0, 6))
        pull = tie * shape + np.sqrt(1 - tie**2) * pull
    return pull


def waking(rng: Generator, paths: Floats) -> Floats:
    """Some factors are quiet until a late boom or crisis, so the past hardly shows who feels them."""
    rank, periods = paths.shape
    dates = (periods * rng.uniform(0.5, 1, (rank, 1))).astype(int)
    since = (paths - np.take_along_axis(paths, dates, 1)) * (np.arange(periods) > dates)
    woken = log_uniform(rng, 0.05, 0.7) * paths + rng.uniform(1, 3) * since
    return np.where(rng.random((rank, 1)) < 0.5, woken, paths)


def factors(clock: Clock, level: Floats, rank: int, odds: dict[str, float]) -> World:
    rng = clock.rng
    groups, decay = rng.integers(0, rng.integers(2, 13), len(level)), rng.uniform(0.4, 0.95)
    traits = np.array([level, *(loadings(rng, level, groups) for _ in range(rank))])
    paths = np.array([decay**k * clock.mixture(1, odds)[0] for k in range(rank)]).reshape(rank, clock.periods)
    if chance(rng, 0.1):
        paths = waking(rng, paths)
    shifts = clock.drift(len(level)) * (rng.standard_normal((len(level), rank)) @ paths)
    return traits[1:].T @ paths + shifts, traits


def own_paths(clock: Clock, level: Floats, odds: dict[str, float]) -> Floats:
    """Units' own paths, which they may share with neighbours on a map, a tight group, or a near twin."""
    rng, units = clock.rng, len(level)
    paths = clock.mixture(2 * units, odds, rng.uniform(0, 0.6))
    own, fresh = np.split(paths + 0.7 * clock.drift(2 * units), 2)
    match pick(rng, {"none": 6.2, "map": 1.8, "group": 1.5, "twin": 0.5}):
        case "map":
            place = np.column_stack([rng.standard_normal((units, 2)), level * rng.uniform(0, 1.5)])
            apart = cdist(place, place) * log_uniform(rng, 0.3, 2.5) * units ** (1 / 3)
            shared = standardise(np.exp(-apart) @ own)
        case "group":
            shared = own[rng.integers(0, int(log_uniform(rng, 1, units / 2 + 1)) + 1, units) % units]
        case "twin":
            shared = own[
                np.where(
                    rng.random(units) < rng.uniform(0.2, 0.7),
                    rng.integers(0, units // 8 + 1, units),
                    np.arange(units),
                )
            ]
        case _:
            return own
    alone = log_uniform(rng, 0.05, 1) * np.exp(rng.uniform(0, 0.8) * rng.standard_normal((units, 1)))
    return (shared + alone * fresh) / np.sqrt(1 + alone**2)


def odd_ones(clock: Clock, units: int, typical: Floats) -> Floats:
    """Extra movement for a few units, unlike the others': rougher records, shocks, a path of their own."""
    rng = clock.rng
    if chance(rng, 0.6):
        return np.zeros((units, 1))
    odd = rng.random((units, 1)) < log_uniform(rng, 0.03, 0.4)
    size = np.diff(typical - typical.mean(0)).std() * log_uniform(rng, 0.3, 4)
    return (
        odd
        * size
        * rng.exponential(1, (units, 1))
        * clock.mixture(units, OWN | {"white": 4, "jump": 2, "spike": 1})
    )


def new_era(rng: Generator, paths: Floats, probability: float) -> Floats:
    """From some date on, units may move partly as others would have: who resembles whom does not last."""
    if not chance(rng, probability):
        return paths
    start = rng.integers(paths.shape[1])
    since = (paths - paths[:, [start]]) * (np.arange(paths.shape[1]) > start)
    changes = np.diff(paths)
    pace = changes.std(1, keepdims=True) + 0.3 * changes.std() + 1e-12
    turn = rng.uniform(0.4, 2.3)  # past a right angle, the old leaders fall back
    return paths + (np.cos(turn) - 1) * since + np.sin(turn) * pace * rng.permutation(since / pace)


def unit_noise_scale(rng: Generator, level: Floats, most: float) -> Floats:
    spread = rng.uniform(0, most)
    tie = rng.normal(-0.4, 0.5) * chance(rng, 0.7)
    return np.exp(spread * (rng.standard_normal(len(level)) + tie * level))[:, None]


def amount(rng: Generator, z: Floats, spread: float) -> Floats:
    """Amounts mostly differ far more between units than over time."""
    if chance(rng, 0.3):
        return np.exp(np.clip(z * spread, -7, 7))
    movement = z.std(1).mean() + 1e-9
    logs = z * min(log_uniform(rng, 0.03, 0.7) / movement, 2.2)
    missing_spread = np.sqrt(max(rng.uniform(0.3, 2) ** 2 - logs.var(), 0))
    size = rng.standard_normal((len(z), 1))
    if chance(rng, 0.6):  # large units are calmer
        early = np.abs(np.diff(z - z.mean(0))[:, : z.shape[1] // 2]).mean(1)
        size = 0.8 * size - 0.6 * standardise(np.log(early + 1e-3)[None]).T
    return np.exp(np.clip(logs + missing_spread * size, -9, 9))


def measure(rng: Generator, latent: Floats, odds: dict[str, float]) -> Floats:
    """Report a latent panel as a level, a positive amount, a count or a share."""
    z = (latent - latent.mean()) / (latent.std() + 1e-12)
    match pick(rng, odds):
        case "positive":
            return z - z.min() + log_uniform(rng, 0.3, 50)
        case "amount" if chance(rng, 0.15):  # between sums and products
            return np.logaddexp(0, 2 * z + rng.uniform(1, 6)) ** rng.uniform(1.5, 4)
        case "amount":
            return amount(rng, z, log_uniform(rng, 0.1, 2.2))
        case "count":
            return rng.poisson(amount(rng, z, rng.uniform(0.3, 1.8)) * log_uniform(rng, 0.1, 1000)).astype(
                float
            )
        case "share":
            return expit(z * rng.uniform(0.3, 1.8) + rng.normal(0, 1.2))
    return z + rng.normal(0, 1)


def factor_panel(rng: Generator, units: int, periods: int) -> World:
    """A few factors and plain noise: the textbook model."""
    strict = chance(rng, 0.65)
    clock, level = Clock(rng, periods, plain=strict), rng.standard_normal(units)
    noise = (
        clock.mixture(units, {"white": 4, "ar": 1}) if chance(rng, 0.4) else clock.shocks(units)[:, -periods:]
    )
    shared, traits = factors(clock, level, int(rng.integers(0, 7)), SHARED)
    y = noise * (1 if strict else unit_noise_scale(rng, level, 0.6))
    y = y + shared * (log_uniform(rng, 0.2, 6) if chance(rng, 0.95) else log_uniform(rng, 6, 300))
    y = y + y.std() * (
        log_uniform(rng, 0.1, 15) * clock.mixture(1, SHARED) + log_uniform(rng, 0.1, 12) * level[:, None]
    )
    return measure(rng, y, {"level": 4.5, "positive": 4.5, "amount": 0.7, "count": 0.3}), traits


def economy_panel(rng: Generator, units: int, periods: int) -> World:
    """Regions, countries or firms: persistent paths of their own, factors, and convergence."""
    season = int(rng.choice([4, 4, 12, 12, 12, 7])) if chance(rng, 0.22) else 0
    season *= 2 * season <= periods
    clock, level = Clock(rng, periods, season), rng.standard_normal(units)
    if chance(rng, 0.3):
        level = standardise(np.exp(rng.normal(0, 0.5) * level)[None])[0]
    seasonal = {"season": 4.0 * bool(season)}
    y = own_paths(clock, level, OWN)
    if chance(rng, 0.55):
        y += log_uniform(rng, 0.03, 1) * clock.draw("white", units)
    if season:
        y += log_uniform(rng, 0.05, 2) * clock.draw("season", units) * unit_noise_scale(rng, level, 0.8)
    y *= unit_noise_scale(rng, level, 0.7)
    shared, traits = factors(clock, level, int(rng.integers(0, 9)), SHARED | seasonal)
    y += shared * log_uniform(rng, 0.15, 3)
    y = y if season else new_era(rng, new_era(rng, y, 0.6), 0.4)
    y += odd_ones(clock, units, y)
    size = y.std()
    exposure = 1 + log_uniform(rng, 0.03, 0.7) * chance(rng, 0.6) * rng.standard_normal((units, 1))
    exposure = exposure + exposure.std() * clock.drift(units)
    y += size * log_uniform(rng, 0.1, 8) * exposure * clock.mixture(1, SHARED | seasonal)
    if chance(rng, 0.12):
        y += (rng.random(y.shape) < 0.01) * rng.standard_t(3, y.shape) * 2 * size
    if chance(rng, 0.12):  # lasting differences in growth
        growth = rng.standard_normal((units, 1)) * clock.mixture(1, {"trend": 1})
        y += size * log_uniform(rng, 0.5, 5) * new_era(rng, growth, 0.5)
    y += size * log_uniform(rng, 0.3, 20) * level[:, None]
    if chance(rng, 0.3):  # units drift together, or apart
        centre = y.mean(0)
        y = centre + (y - centre) * np.exp(rng.normal(0, 0.22) * clock.mixture(1, SLOW))
    return measure(rng, y, {"level": 1.7, "positive": 2, "amount": 4.6, "count": 1, "share": 0.7}), traits


def transition_panel(rng: Generator, units: int, periods: int) -> World:
    """Units pass along one S-shaped curve, each in its own time: growth, diffusion, decline."""
    clock, head_start = Clock(rng, periods), rng.standard_normal(units)
    pace = rng.standard_normal(units)
    time = (
        np.linspace(-1, 1, periods)
        * log_uniform(rng, 0.3, 4)
        * np.exp(rng.uniform(0.05, 0.5) * pace[:, None])
    )
    time = time.mean(0) + new_era(rng, time - time.mean(0), 0.5)
    stage = time + rng.normal(0, 1) + log_uniform(rng, 0.2, 2) * head_start[:, None]
    stage += log_uniform(rng, 0.02, 0.4) * clock.mixture(units, {"momentum": 2, "smooth": 2, "walk": 1}, 0.3)
    stage += log_uniform(rng, 0.01, 0.3) * clock.mixture(1, SHARED)
    curve = expit(stage) if chance(rng, 0.7) else np.logaddexp(0, stage) / 3
    y = (curve if chance(rng, 0.5) else curve.max() - curve) + log_uniform(rng, 0.01, 1)
    y *= np.exp(log_uniform(rng, 0.03, 1) * rng.standard_normal((units, 1)))
    y *= np.exp(odd_ones(clock, units, np.log(y)).clip(-3, 3))
    y *= np.exp(log_uniform(rng, 0.003, 0.15) * clock.mixture(units, OWN | {"smooth": 3}, 0.3).clip(-6, 6))
    if chance(rng, 0.2):
        y = rng.poisson(y * log_uniform(rng, 10, 3000)) * 1.0
    return y, np.array([head_start, pace])


def people_panel(rng: Generator, units: int, periods: int) -> World:
    """People or small firms: a level, a lasting shock and much passing noise, wilder for some."""
    clock, level, slope = Clock(rng, periods), rng.standard_normal(units), rng.standard_normal(units)
    lasting = persist(clock.shocks(units), rng.uniform(0.3, 1))[:, -periods:]
    passing = clock.shocks(units)[:, -periods:]
    passing += rng.normal(-0.5, 1) * rng.exponential(3, passing.shape) * (rng.random(passing.shape) < 0.06)
    y = (lasting * log_uniform(rng, 0.15, 2) + passing) * unit_noise_scale(rng, level, 0.9)
    y += log_uniform(rng, 0.03, 1.5) * slope[:, None] * np.linspace(-1, 1, periods)
    y += y.std() * (
        log_uniform(rng, 0.2, 4) * level[:, None] + log_uniform(rng, 0.03, 1.5) * clock.mixture(1, SHARED)
    )
    if chance(rng, 0.08):
        return (y > np.quantile(y, rng.uniform(0.2, 0.9))).astype(float), np.array([level, slope])
    return measure(rng, y, {"level": 2.5, "positive": 3, "amount": 3, "count": 1.5}), np.array([level, slope])
