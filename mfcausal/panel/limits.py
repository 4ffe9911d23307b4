"""The sizes past which input is refused, before memory is spent on it."""

from mfcausal.errors import PanelError
from mfcausal.text import count

MAX_UNITS = 2_000_000
MAX_PERIODS = 100_000
MAX_CELLS = 50_000_000
MAX_SPARSE_CELLS = 5_000_000  # for long data that fills under 1% of its grid
MAX_COVARIATE_COLUMNS = 500
MAX_COVARIATE_VALUES = 250_000_000
MAX_FILE_BYTES = 2_000_000_000


def check_grid(units: int, periods: int, rows: int | None = None) -> None:
    cells = units * periods
    if units > MAX_UNITS or periods > MAX_PERIODS or cells > MAX_CELLS:
        limit = f"{MAX_CELLS:,} cells, {MAX_UNITS:,} units and {MAX_PERIODS:,} periods"
    elif rows is not None and cells > max(MAX_SPARSE_CELLS, 100 * rows):
        limit = f"{MAX_SPARSE_CELLS:,} cells when the rows fill under 1% of them"
    else:
        return
    raise PanelError(
        f"The panel is too large: {count(units, 'unit')} by {count(periods, 'period')} make {cells:,} cells, "
        f"and the limit is {limit}. If each row has its own timestamp, aggregate to days or weeks."
    )


def check_covariates(cells: int, columns: int) -> None:
    if columns > MAX_COVARIATE_COLUMNS or cells * columns > MAX_COVARIATE_VALUES:
        raise PanelError(
            f"The covariates are too large: {count(columns, 'column')} (one for each category) by "
            f"{count(cells, 'cell')}, and the limit is {MAX_COVARIATE_COLUMNS} columns and "
            f"{MAX_COVARIATE_VALUES:,} values. Merge rare categories, or use fewer covariates."
        )


def check_file(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise PanelError(
            f"{name} is too large: it holds at least {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}. "
            "Keep only the columns that you need, or save it as Parquet."
        )
