"""Apply a measure to every method on every draw: in parallel, resumably, and always with the same numbers."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from mfcausal.cluster import cluster
from mfcausal.methods.base import Method
from mfcausal.methods.matrixformer import SHIPPED_WEIGHTS, MatrixFormer
from mfcausal.scoring import placebo_mask
from placebo.draws import Draw, short_hash
from placebo.measures import Measure, accuracy
from placebo.store import Key, Measures, Store

Outcome = Measures | str  # the measures, or why the method failed
LABELS = ["study", "design", "draw", "method", "data_key", "method_key", "failure"]
MODEL_FOLDER = SHIPPED_WEIGHTS.parent


def run(
    draws: Iterable[Draw],
    methods: Mapping[str, Method],
    measure: Measure = accuracy,
    *,
    out: Path | None = None,
    known: Mapping[Key, Measures] | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """One row per draw and method: the `LABELS`, then the measures, which are NaN where `failure` says why.

    Results are kept in the folder `out` as they arrive. Those there or in `known` are not computed again.
    """
    problems = [(draw, draw.digest()) for draw in draws]
    keys = {name: method_key(method, measure) for name, method in methods.items()}
    with closing(Store(out and out / "store.sqlite")) as store:
        outcomes: dict[Key, Outcome] = dict(known or {})
        for key in keys.values():
            outcomes.update(store.of_method(key))
        tasks = []
        for draw, digest in problems:
            todo = {(digest, key): methods[name] for name, key in keys.items()}
            if todo := {key: method for key, method in todo.items() if key not in outcomes}:
                tasks.append(delayed(_measure_all)(measure, todo, draw))
        if tasks:
            with (
                cluster(scheduler)
                if scheduler
                else parallel_config("loky", n_jobs=jobs, inner_max_num_threads=1)
            ):
                arrivals = Parallel(return_as="generator_unordered", batch_size=1)(tasks)
                for done in tqdm(arrivals, total=len(tasks), unit="draw", disable=not progress, smoothing=0):
                    store.add((key, found) for key, found in done.items() if not isinstance(found, str))
                    outcomes.update(done)
    return pd.DataFrame(
        _row((draw.study, draw.design, draw.number, name, digest, key), outcomes[digest, key])
        for draw, digest in problems
        for name, key in keys.items()
    )


def method_key(method: Method, measure: Measure = accuracy) -> str:
    """Names a method by its settings, its weights, and what the measure finds on three small problems.

    The problems stand for the code: a change in behaviour gives a new name, and a change in layout does not.
    No few problems reach all of MatrixFormer's cases, so its name follows its source as well.
    """
    found = [_attempt(measure, method, probe, digits=4) for probe in _probes()]
    behaviour = repr((method, getattr(measure, "__name__", measure), found))
    source = _model_source() if isinstance(method, MatrixFormer) else b""
    return weights_key(method) + short_hash(behaviour.encode() + source)


def weights_key(method: Method) -> str:
    return short_hash(method.fingerprint().encode()) if hasattr(method, "fingerprint") else ""


def _model_source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(MODEL_FOLDER.glob("*.py")))


def _probes() -> Iterator[Draw]:
    rng = np.random.default_rng(0)
    shape = units, periods = 14, 12
    truth = np.exp(
        0.1 * (rng.normal(size=(units, 3)) @ rng.normal(size=(3, periods)) + rng.normal(size=shape))
    )
    for turn in range(3):
        yield Draw("probe", "probe", turn, truth, placebo_mask(shape, turn, rng))


def _measure_all(measure: Measure, methods: Mapping[Key, Method], draw: Draw) -> dict[Key, Outcome]:
    return {key: _attempt(measure, method, draw) for key, method in methods.items()}


def _attempt(measure: Measure, method: Method, draw: Draw, digits: int = 6) -> Outcome:
    try:
        # Threads change the order of sums, and so the last digits.
        with _thread_pools(len(sys.modules)).limit(limits=1):
            return {name: float(f"{value:.{digits}g}") for name, value in measure(method, draw).items()}
    except Exception as error:  # one method's failure is a result, and must not end the run
        return f"{type(error).__name__}: {error}"


@cache
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """The scan for pools is slow, so it is repeated only after an import, which may have added one."""
    return ThreadpoolController()


def _row(labels: tuple[object, ...], outcome: Outcome) -> dict[str, object]:
    failure, measures = (outcome, {}) if isinstance(outcome, str) else ("", outcome)
    return dict(zip(LABELS, (*labels, failure), strict=True)) | measures
