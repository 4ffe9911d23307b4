"""Synthetic tables for the general expert, with cells missing at random or not."""

import numpy as np
from numpy.random import Generator

from mfcausal.arrays import Floats, Mask
from mfcausal.pretrain.series import chance, log_uniform, pick, standardise


def columnwise(values: Floats) -> Floats:
    return (values - values.mean(0)) / (values.std(0) + 1e-9)


def latent_table(rng: Generator, rows: int, columns: int) -> Floats:
    """Low rank plus noise, with clusters and curved relations."""
    rank = int(log_uniform(rng, 1, columns + 2))
    causes = rng.standard_t(log_uniform(rng, 4, 60), (rows, rank))
    if chance(rng, 0.25):
        causes[:, 0] = rng.uniform(-1.7, 1.7, rows)
    if chance(rng, 0.5):
        count = int(log_uniform(rng, 2, max(3, rows / 5)))
        cluster = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 3.0)))
        spread = np.exp(rng.normal(0, 0.35, (count, rank)))[cluster] * log_uniform(rng, 0.15, 1.5)
        causes = causes * spread + rng.standard_normal((count, rank))[cluster]
    if chance(rng, 0.15):  # skewed parts that add up
        causes = np.exp(causes.clip(-4, 4) * rng.uniform(0.2, 0.8))
    causes = standardise(causes.T).T * np.arange(1, rank + 1) ** -rng.uniform(0, 1.5)
    mixing = rng.standard_normal((rank, columns)) * (rng.random((rank, columns)) < rng.uniform(0.25, 1.3))
    mixing[0] += rng.normal() * chance(rng, 0.7)
    table = columnwise(causes @ mixing + 1e-3 * rng.standard_normal((rows, columns)))
    if chance(rng, 0.45):
        waves = np.sin(causes @ rng.normal(0, rng.uniform(0.5, 2), (rank, 12)) + rng.uniform(0, 6, 12))
        curves = np.matmul(waves, rng.standard_normal((12, columns)))
        table += columnwise(curves) * rng.exponential(rng.uniform(0.1, 1), columns)
    noise = log_uniform(rng, 0.02, 1) * np.exp(rng.uniform(0, 1.3) * rng.standard_normal(columns))
    return columnwise(table + noise * rng.standard_t(log_uniform(rng, 4, 60), (rows, columns)))


def causal_table(rng: Generator, rows: int, columns: int) -> Floats:
    """Each variable follows from a few earlier ones, straight or bent. Some of them go unrecorded."""
    count = columns + int(rng.integers(0, columns // 2 + 3))
    values = rng.standard_t(log_uniform(rng, 5, 60), (count, rows))
    if chance(rng, 0.3):
        values[0] = rng.integers(0, int(log_uniform(rng, 2, 50)), rows)
        values[:1] = standardise(values[:1])
    typical, bent, breadth = log_uniform(rng, 0.08, 2), rng.uniform(0, 0.7), rng.integers(2, 6)
    for number in range(1, count):
        parents = values[(number * rng.random(rng.integers(1, breadth)) ** 1.5).astype(int)]
        signal = rng.standard_normal(len(parents)) @ parents
        signal /= signal.std() + 1e-9
        if chance(rng, bent):
            turn = rng.normal(0, 0.7)
            shapes = (np.tanh(2 * (signal - turn)), np.abs(signal - turn), signal > turn, signal * parents[0])
            signal = rng.uniform(0, 0.7) * signal + shapes[rng.integers(len(shapes))]
        spread = typical * rng.lognormal(0, 0.7) * np.exp(parents[0].clip(-3, 3) * 0.4 * chance(rng, 0.2))
        values[number] = columnwise(signal / (signal.std() + 1e-9) + spread * values[number])
    return values[rng.permutation(count)[:columns]].T.copy()


def add_derived_columns(rng: Generator, values: Floats) -> None:
    """Overwrite some columns with functions of two others: powers, sums, products and indicators."""
    rows, columns = values.shape
    for column in rng.permutation(columns)[: rng.integers(1, columns // 3 + 2)]:
        first, second = values[:, (column + rng.integers(1, columns, 2)) % columns].T
        height = first - first.min() + log_uniform(rng, 0.1, 5)
        match pick(rng, {"power": 1, "sum": 1, "product": 1, "indicator": 0.7, "gate": 0.5}):
            case "power":
                derived = height ** rng.choice([-1, 0.5, 2, 2, 3])
            case "sum":
                derived = first + rng.normal() * second
            case "product":
                derived = height * (second - second.min() + log_uniform(rng, 0.1, 5)) ** rng.choice([-1, 1])
            case "indicator":
                derived = 1.0 * (first > rng.normal(0, 0.6))
            case _:
                derived = height * (second > rng.normal(0, 0.6))
        noise = log_uniform(rng, 0.01, 0.5) * chance(rng, 0.6) * rng.standard_normal(rows)
        values[:, column] = columnwise(derived) + noise


def table(rng: Generator, rows: int, columns: int) -> Floats:
    """Columns are then skewed, cut off, rounded or made binary."""
    values = (causal_table if chance(rng, 0.35) else latent_table)(rng, rows, columns)
    odds = {"plain": 0.8, "skewed": 1.0, "censored": 0.2, "binary": 0.3, "rounded": 0.4, "graded": 0.25}
    odds = {kind: weight * rng.exponential() ** 2 for kind, weight in odds.items()}
    for column in values.T:
        match pick(rng, odds):
            case "skewed":
                column[:] = np.exp(column.clip(-4, 4) * rng.uniform(0.1, 1.1)) * rng.choice([1, 1, 1, 1, -1])
            case "censored":
                column[:] = column.clip(rng.normal(-0.3, 0.6), rng.choice([1.2, 9]))
            case "binary":
                column[:] = column > rng.normal(0.2, 0.6)
            case "rounded":
                column[:] = np.round(column * rng.uniform(0.7, 2)).clip(-2, 3)
            case "graded":  # a scale of answers, or brackets of uneven width
                cuts = np.sort(rng.normal(0, 0.9, rng.integers(2, 9)))
                grades = rng.lognormal(0, 0.8 * chance(rng, 0.4), len(cuts) + 1).cumsum()
                column[:] = grades[np.searchsorted(cuts, column)]
    if columns >= 5 and chance(rng, 0.08):  # one category, spread over indicator columns
        group = rng.permutation(columns)[: rng.integers(2, min(columns // 2, 5) + 1)]
        utility = columnwise(values[:, group]) + rng.gumbel(size=(rows, len(group)))
        values[:, group] = utility == utility.max(1, keepdims=True)
    values = columnwise(values)
    if chance(rng, 0.35):
        add_derived_columns(rng, values)
    return columnwise(values)


def own_value_pull(rng: Generator, values: Floats) -> Floats:
    """Log odds of going missing that follow a cell's value: steadily, in one tail, or in both."""
    columns = values.shape[1]
    pull = values * rng.choice([-1, 1], columns)
    match pick(rng, {"steady": 8.8, "tail": 0.9, "tails": 0.3}):
        case "tail":
            pull = columnwise(1.0 * (pull > rng.uniform(0, 1, columns)))
        case "tails":
            pull = columnwise(np.abs(pull))
    return pull * rng.normal(rng.uniform(0.5, 1.5), 0.25, columns)


def missing_cells(rng: Generator, values: Floats) -> Mask:
    """Completely at random, by other columns' values, by the cell's own, or each column in its own way."""
    columns, share = values.shape[1], rng.uniform(0.05, 0.55)
    propensity = np.full(values.shape, np.log(share / (1 - share)))
    if chance(rng, 0.25):  # some questions go unanswered far more often than others
        propensity += rng.normal(-0.5, 1, columns)
    drivers = rng.permutation(columns)[: max(1, round(columns * rng.uniform(0.1, 0.5)))]
    by_others = columnwise(values[:, drivers] @ rng.standard_normal((len(drivers), columns)))
    match pick(rng, {"none": 3, "observed": 2.8, "hidden": 0.5, "own": 3, "mixed": 0.3, "row": 0.4}):
        case "observed":
            propensity += by_others * rng.uniform(0.5, 1.5)
            propensity[:, drivers] = -np.inf
        case "hidden":
            propensity += by_others
        case "own":
            propensity += own_value_pull(rng, values)
        case "mixed":
            propensity += np.choose(
                rng.integers(0, 4, columns), [0, -np.inf, by_others, own_value_pull(rng, values)]
            )
        case "row":  # some kinds of respondent skip many questions
            propensity += by_others[:, :1] * rng.uniform(0, 1.5) + rng.standard_normal((len(values), 1))
    hidden = rng.logistic(size=values.shape) < propensity
    hidden[:3], hidden[-1, rng.integers(columns)] = False, True
    return hidden
