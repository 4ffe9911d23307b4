"""A sign of life during work that has no steps to count."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

TERMINAL_SECONDS, LOG_SECONDS = 2, 20


@contextmanager
def heartbeat(activity: str, show: bool) -> Iterator[None]:
    """Show the elapsed time on standard error: in place on a terminal, else a line now and then."""
    terminal, started, done = sys.stderr.isatty(), time.monotonic(), threading.Event()

    def beat() -> None:
        line = ""
        while not done.wait(TERMINAL_SECONDS if terminal else LOG_SECONDS):
            line = f"{activity}: {time.monotonic() - started:.0f} s"
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)
        if terminal and line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)

    thread = threading.Thread(target=beat if show else None, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
