"""Send joblib's work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from mfcausal.errors import PanelError


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Inside the block, parallel work runs on the scheduler at this address. None changes nothing."""
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError as error:
        raise PanelError("--scheduler needs Dask. Install it with: pip install 'mfcausal[dask]'") from error
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise PanelError(
            f"Cannot reach a Dask scheduler at {scheduler}: {error}. Check the address."
        ) from error
    with client, parallel_config("dask", n_jobs=-1):
        yield
