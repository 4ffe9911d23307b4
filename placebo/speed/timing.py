"""Timing a call in a worker process, with a fixed number of threads and a time-out."""

import os
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from math import inf, nan
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

Call = Callable[[], Any]
SetUp = Callable[..., Call]  # a module-level function that builds the data and returns the call to time

THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
REPEAT_SECONDS = 0.6
MOST_REPEATS = 25

_prepared: list[Call] = []  # in the worker


@dataclass(frozen=True)
class Limits:
    threads: int
    timeout: float

    @property
    def environment(self) -> dict[str, str]:
        names = [f"{library}_NUM_THREADS" for library in THREAD_VARIABLES] + ["POLARS_MAX_THREADS"]
        return dict.fromkeys(names, str(self.threads))

    def show(self, seconds: float) -> str:
        if seconds == inf:
            return f"over {self.timeout:g} s"
        if seconds != seconds:
            return "failed"
        return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"

    def show_with_memory(self, timing: Timing) -> str:
        return self.show(timing.seconds) + (f", {timing.megabytes:,.0f} MB" if timing.megabytes > 0 else "")


class Timing(NamedTuple):
    seconds: float  # on the clock; infinite past the time-out, NaN after a failure
    cpu_seconds: float = nan
    megabytes: float = nan  # the worker's peak, libraries and data included


class Worker:
    """A process that times calls one after another, and is replaced if one overruns or fails."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._start()

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def time(self, label: str, set_up: SetUp, *arguments: Any) -> Timing:
        try:
            self._pool.submit(_prepare, set_up, arguments).result()
            timing = self._pool.submit(_repeat).result(self.limits.timeout)
        except Exception as error:
            timing = Timing(inf if isinstance(error, TimeoutError) else nan)
            label += f" ({error!r})"
            with suppress(ProcessLookupError):
                os.kill(self._process_id, signal.SIGTERM)
            self._pool.shutdown()
            self._start()
        print(
            f"{label}: {self.limits.show_with_memory(timing)}, {timing.cpu_seconds:.3g} CPU-s",
            file=sys.stderr,
        )
        return timing

    def _start(self) -> None:
        self._pool = ProcessPoolExecutor(1, get_context("spawn"))
        with patch.dict(os.environ, self.limits.environment):  # libraries read these as they load
            self._process_id = self._pool.submit(os.getpid).result()


def time_alone(limits: Limits, label: str, set_up: SetUp, *arguments: Any) -> Timing:
    """In a fresh process, so that the peak memory is this call's."""
    with Worker(limits) as worker:
        return worker.time(label, set_up, *arguments)


def _prepare(set_up: SetUp, arguments: tuple[Any, ...]) -> None:
    _prepared[:] = [set_up(*arguments)]


def _repeat() -> Timing:
    """The median of as many runs as fit in a moment; a slow call runs once."""
    runs: list[tuple[float, float]] = []
    while len(runs) < MOST_REPEATS and sum(seconds for seconds, _ in runs) < REPEAT_SECONDS:
        clock, cpu = time.perf_counter(), time.process_time()
        _prepared[0]()
        runs.append((time.perf_counter() - clock, time.process_time() - cpu))
    return Timing(median(run[0] for run in runs), median(run[1] for run in runs), _peak_megabytes())


def _peak_megabytes() -> float:
    """Known on Linux only. `getrusage` would not do: it counts the parent's memory at the fork."""
    status = Path("/proc/self/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024 if status.exists() else nan
