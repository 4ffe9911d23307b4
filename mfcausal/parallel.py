"""Run independent tasks through joblib, so that the caller's backend, such as a Dask cluster, serves."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from mfcausal.errors import PanelError


def run_all[T](
    function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], jobs: int | None, progress: bool, unit: str
) -> list[T]:
    """`function(*task)` for each task, in order. With `jobs=None`, `joblib.parallel_config` decides."""
    if jobs is not None and (not isinstance(jobs, Integral) or jobs == 0):
        raise PanelError(f"jobs must be a number of processes, or -1 for one on each core, not {jobs!r}.")
    results = Parallel(jobs, return_as="generator")(delayed(function)(*task) for task in tasks)
    return list(tqdm(results, total=len(tasks), unit=unit, disable=not progress, leave=False, delay=1))
