"""Random time series: the parts from which synthetic panels are built. Shapes are (series, period)."""

from collections.abc import Mapping
from math import ceil

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from mfcausal.arrays import Floats

BURN_IN = 25
WANDERING = ("walk", "momentum", "smooth", "jump", "trend")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def chance(rng: Generator, probability: float) -> bool:
    return bool(rng.random() < probability)


def pick(rng: Generator, odds: Mapping[str, float]) -> str:
    bounds = np.cumsum(list(odds.values()))
    return list(odds)[np.searchsorted(bounds, rng.random() * bounds[-1])]


def persist(shocks: Floats, memory: float) -> Floats:
    return lfilter([1], [1, -memory], shocks)


def standardise(values: Floats) -> Floats:
    values = values - values.mean(1, keepdims=True)
    return values / (np.sqrt(np.mean(values * values)) + 1e-9)


class Clock:
    """Draws series that share a length, a season, a tail and a path of volatility."""

    def __init__(self, rng: Generator, periods: int, season: int = 0, plain: bool = False) -> None:
        self.rng, self.periods, self.season, self.plain = rng, periods, season, plain
        self.freedom = 0.0 if plain or chance(rng, 0.45) else rng.uniform(2.5, 8)
        self.skew = 0.0 if plain or chance(rng, 0.75) else rng.normal(0, 0.3)
        self.spells = 0.0 if plain or chance(rng, 0.75) else rng.uniform(0.05, 0.35)
        self.fanning = rng.uniform(0.6, 1.6) if chance(rng, 0.7) else rng.uniform(-0.6, 0.6)
        self.volatility = np.ones(periods + BURN_IN)
        if not plain and chance(rng, 0.45):
            path = persist(rng.standard_normal((1, periods)), rng.choice([0.3, 0.9, 1.0]))
            path = standardise(path) + rng.normal(-0.3, 0.8) * np.linspace(-1.7, 1.7, periods)
            self.volatility[BURN_IN:] = np.exp(rng.uniform(0.05, 0.4) * path[0])

    def shocks(self, count: int) -> Floats:
        shape = (count, self.periods + BURN_IN)
        draws = self.rng.standard_t(self.freedom, shape) if self.freedom else self.rng.standard_normal(shape)
        if self.spells:  # each series has calm and wild spells of its own
            draws *= np.exp(self.spells * persist(self.rng.standard_normal(shape), 0.9))
        return (draws + self.skew * (np.abs(draws) - 0.8)) * self.volatility

    def draw(self, kind: str, count: int) -> Floats:
        """Series of one kind, with about unit variance around their own means."""
        rng, shocks = self.rng, self.shocks(count)
        match kind:
            case "white":
                return shocks[:, -self.periods :] / shocks[:, -self.periods :].std()
            case "ar":
                shocks = persist(shocks, 1 - log_uniform(rng, 0.03, 1.2))
            case "walk":
                shocks = shocks.cumsum(1)
            case "momentum":
                shocks = persist(persist(shocks, rng.uniform(0.1, 0.95)), rng.choice([1, 1, 0.93]))
            case "smooth":
                shocks = persist(persist(shocks, rng.uniform(0.7, 0.97)), rng.uniform(0.3, 0.85)).cumsum(1)
            case "cycle":
                damping, speed = rng.uniform(0.7, 0.98), 2 * np.pi / log_uniform(rng, 5, 60)
                shocks = lfilter([1], [1, -2 * damping * np.cos(speed), damping**2], shocks)
            case "jump":
                dates = (
                    shocks.shape[1:] if chance(rng, 0.3) else shocks.shape
                )  # all may jump on the same dates
                rare = rng.random(dates) < log_uniform(rng, 0.01, 0.15)
                lopsided = rng.normal(0, 1) * chance(rng, 0.5) * rare * (rng.random(shocks.shape) < 0.3)
                shocks = persist(2 * lopsided + shocks * (rare + 0.03), rng.choice([1, 1, 0.95]))
            case "spike":
                rare = rng.random(shocks.shape) < log_uniform(rng, 0.02, 0.15)
                shocks = persist(shocks * (rare + 0.04), rng.uniform(0, 0.7))
            case "trend":
                clock = np.linspace(-1, 1, self.periods)
                turn = np.tanh(rng.uniform(0.5, 4, (count, 1)) * (clock - rng.uniform(-1, 1, (count, 1))))
                shocks = shocks[:, :1] * clock + shocks[:, 1:2] * turn * max(rng.uniform(-1, 1), 0)
                if not self.plain and chance(rng, 0.7):  # few trends last
                    bends = standardise(rng.standard_normal((count, self.periods)).cumsum(1).cumsum(1))
                    shocks = shocks + rng.uniform(0.3, 2) * bends
            case "season":
                return self.seasons(count, self.season)
        series = shocks[:, -self.periods :]
        centred = series - series.mean(1, keepdims=True)
        # Left centred, a series' past would give away its future wherever units' levels are alike.
        if kind in WANDERING:
            series = centred - self.fanning * centred[:, : self.periods // 8 + 1].mean(1, keepdims=True)
        return series / (np.sqrt(np.mean(centred * centred) + 0.02 * np.mean(series * series)) + 1e-9)

    def drift(self, count: int) -> Floats:
        """Slow change in how strongly each unit feels something that they share."""
        if self.plain or chance(self.rng, 0.3):
            return np.zeros((count, 1))
        return log_uniform(self.rng, 0.1, 1) * standardise(
            self.rng.standard_normal((count, self.periods)).cumsum(1)
        )

    def seasons(self, count: int, cycle: float) -> Floats:
        """A repeating shape, smooth or jagged, that may drift from one cycle to the next."""
        rng, cycles, length = self.rng, int(self.periods / cycle) + 1, ceil(cycle)
        frequencies = length // 2 + 1
        strength = np.arange(frequencies).clip(1) ** -rng.uniform(0, 1 if length < 13 else 2)
        strength[0] = 0
        waves = rng.standard_normal((count, cycles, frequencies, 2))
        waves[:, 1:] *= log_uniform(rng, 0.02, 0.35) * chance(rng, 0.65) / (1 + cycles / 12)
        shape = np.fft.irfft(waves.cumsum(1) @ [1, 1j] * strength, length).reshape(count, -1)
        return shape[:, (np.arange(self.periods) * (length / cycle)).astype(int)] / (shape.std() + 1e-9)

    def mixture(self, count: int, odds: Mapping[str, float], variety: float = 0.0) -> Floats:
        """One to three kinds added up; `variety` lets each series have its own proportions."""
        rng = self.rng
        shares = np.exp(rng.normal(0, 0.8, rng.integers(1, 4)))
        total = np.zeros((count, self.periods))
        for share in shares / np.linalg.norm(shares):
            total += (
                share * np.exp(variety * rng.standard_normal((count, 1))) * self.draw(pick(rng, odds), count)
            )
        return total
