"""`select`: which units to treat."""

from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.checks import fraction, whole_number
from mfcausal.errors import PanelError
from mfcausal.methods import MethodLike, resolve
from mfcausal.panel import Panel, find_units, plain, read_history, remaining_units
from mfcausal.planning.outlook import Outlook
from mfcausal.planning.plan import cautions, check_length, count_windows, is_positive, promise
from mfcausal.planning.rehearsal import Analysis, rehearse, spread_windows
from mfcausal.planning.search import Limits, finalists, fit_proxy
from mfcausal.text import count, name_some, period_text

SHORTEST_SEARCH = 3  # periods
MOST_WINDOWS = 4  # for each finalist
RANKINGS = ("mde_percent", "mde")


def select(
    panel: Any,
    size: int,
    periods: int,
    *,
    required: Any = None,
    barred: Any = None,
    max_share: float | None = None,
    top: int = 5,
    rank_by: str = "mde_percent",
    method: MethodLike = "matrixformer",
    level: float = 0.95,
    alternative: str = "two-sided",
    power: float = 0.8,
    windows: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """Rank sets of `size` units for a test of `periods` periods, by the smallest effect they would detect.

    A cheap search on the earlier history picks the finalists. The test that `att` will run is then rehearsed
    for each on the later history, which the search never saw. Notes are in the table's `attrs["notes"]`.

    Args:
        required: Units that must be treated.
        barred: Units that must not be treated, but still serve as controls. `exclude` drops units altogether.
        max_share: The most that a set may hold of the total outcome, such as 0.1.
        top: How many finalists to score and return.
        rank_by: "mde_percent", which favours large and steady units, or "mde", which favours small ones.

    The other arguments are those of `power`.
    """
    analysis = Analysis(resolve(method), level, alternative, power, seed)
    size, duration, top = (
        whole_number("size", size),
        whole_number("periods", periods),
        whole_number("top", top),
    )
    if rank_by not in RANKINGS:
        raise PanelError(f"rank_by must be 'mde_percent' or 'mde', not {rank_by!r}.")
    required, barred = plain(required), plain(barred)
    history = read_history(panel, required=required, mentioned=barred, **reading)
    check_length(history, duration, SHORTEST_SEARCH)
    end = len(history.periods)
    split = max(min(end - duration, end - end // 3), SHORTEST_SEARCH)
    limits = _limits(history, split, size, required, barred, max_share)
    positive = is_positive(history, np.arange(len(history.units)))
    rank_by = rank_by if positive else "mde"
    sets = _search(history, split, limits, duration, rank_by == "mde_percent", top)

    most = count_windows(history, analysis, windows, MOST_WINDOWS)
    planned = [window for rows in sets for window in spread_windows(rows, duration, split, end, most)]
    found = rehearse(history, planned, analysis, jobs, progress)
    groups = dict(list(found.groupby(np.arange(len(found)) * len(sets) // len(found))))
    table = pd.DataFrame.from_dict(
        {
            number: {"units": history.units[history.listing[np.isin(history.listing, rows)]].tolist()}
            | promise(Outlook.of(usable, analysis, positive), usable, analysis)
            | {"share": limits.share[rows].sum() if positive else np.nan}
            for number, rows in enumerate(sets)
            if len(usable := groups[number].dropna(subset="se"))
        },
        orient="index",
    ).sort_values(rank_by, kind="stable")
    notes = [*history.notes, *_method_notes(history, split, positive, len(sets) - len(table))]
    table.attrs["notes"] = (*notes, *cautions(groups[table.index[0]], analysis))
    return table.reset_index(drop=True)


def _search(
    history: Panel, split: int, limits: Limits, duration: int, in_percent: bool, top: int
) -> list[Ints]:
    early = history.visible[:, :split]
    weight = np.ones(len(early)) if history.weights is None else _means(history.weights[:, :split])
    return finalists(fit_proxy(early, weight, duration, in_percent), limits, top)


def _limits(history: Panel, split: int, size: int, required: Any, barred: Any, max_share: Any) -> Limits:
    must, must_not = np.unique(find_units(history, required)), np.unique(remaining_units(history, barred))
    if len(both := np.intersect1d(must, must_not)):
        raise PanelError(f"{name_some(history.units[both])} cannot be both required and barred. Choose one.")
    if len(must) > size:
        raise PanelError(f"{count(len(must), 'unit')} are required, but size is {size}. Raise `size`.")
    if size >= len(history.units):
        raise PanelError(
            f"Treating {size} of {count(len(history.units), 'unit')} leaves no controls. Lower `size`."
        )
    free = _active(history, split)
    free[np.concatenate([must, must_not]).astype(int)] = False
    if len(must) + free.sum() < size:
        raise PanelError(
            f"Only {count(len(must) + int(free.sum()), 'unit')} can be treated, and size is {size}: "
            "the others are barred, constant, or lack early or recent outcomes. Lower `size`."
        )
    cap = np.inf if max_share is None else fraction("max_share", max_share, 0.1) + 1e-12
    limits = Limits(size, must.astype(int), free, _shares(history, max_share is not None), cap)
    if (least := limits.share[limits.smallest_set()].sum()) > cap:
        raise PanelError(
            f"The smallest allowed set of {count(size, 'unit')} holds {least:.2%} of the total, above "
            f"max_share={max_share:g}. Raise `max_share`, lower `size`, or require fewer units."
        )
    return limits


def _active(history: Panel, split: int) -> Mask:
    """Units seen early and late. One that never moves, such as a closed shop, would only look predictable."""
    early = pd.DataFrame(history.visible[:, :split].T)
    moves = (early.max() > early.min()).to_numpy()
    return (moves if moves.any() else early.count().to_numpy() > 0) & history.untreated[:, split:].any(axis=1)


def _shares(history: Panel, capped: bool) -> Floats:
    totals = np.nansum(history.visible * (1 if history.weights is None else history.weights), axis=1)
    if totals.min() >= 0 and totals.sum() > 0:
        return totals / totals.sum()
    if capped:
        raise PanelError("max_share needs an outcome with positive totals, such as sales. Leave it out.")
    return np.zeros(len(totals))


def _means(values: Floats) -> Floats:
    return pd.DataFrame(values.T).mean().fillna(0).to_numpy()


def _method_notes(history: Panel, split: int, positive: bool, unscored: int) -> list[str]:
    first, last = (period_text(history.periods[place]) for place in (split, -1))
    notes = [
        f"The search used the periods before {first}; the figures come from rehearsals from then to {last}."
    ]
    if not positive:
        notes.append("Some outcomes are negative, so there are no percentages, and sets are ranked by mde.")
    if unscored:
        notes.append(f"Left out {count(unscored, 'finalist')} on which the method could not be rehearsed.")
    return notes
