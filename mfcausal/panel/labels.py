"""Finding the units and columns that a caller names."""

import difflib
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool, is_hashable

from mfcausal.arrays import Ints
from mfcausal.errors import PanelError
from mfcausal.text import name_some, period_text


def as_list(labels: Any) -> list[Any]:
    """Nothing, one label or any collection of labels, as a list."""
    if labels is None:
        return []
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        return [labels]
    return list(labels.reshape(1) if isinstance(labels, np.ndarray) and labels.ndim == 0 else labels)


def tidy(label: Any) -> str:
    """A label's text without stray spaces, so that 7, 7.0 and ` 7` agree but `007` does not."""
    return " ".join(unicodedata.normalize("NFC", period_text(label)).split())


def fold(label: Any) -> str:
    return unicodedata.normalize("NFKC", tidy(label)).casefold()


def matches(index: pd.Index, labels: list[Any]) -> list[list[int]]:
    """For each label, the positions that match it exactly or, failing that, up to case and spaces."""
    known = index.tolist()
    found = _look_up(known, labels, _exact)
    if all(found):
        return found
    for at, (label, hits) in enumerate(zip(labels, _look_up(known, labels, fold), strict=True)):
        found[at] = found[at] or [hit for hit in hits if tidy(known[hit]) == tidy(label)] or hits
    return found


def _look_up(known: list[Any], labels: list[Any], key: Callable[[Any], Any]) -> list[list[int]]:
    wanted = list(map(key, labels))
    positions: dict[Any, list[int]] = {name: [] for name in wanted}
    for position, name in enumerate(map(key, known)):
        if name in positions:
            positions[name].append(position)
    return [positions[name] for name in wanted]


def _exact(label: Any) -> Any:
    # True == 1 in Python, but a boolean never names unit 1.
    usable = isinstance(label, str) or (is_hashable(label) and not is_bool(label))
    return label if usable else repr(label)


def find(index: pd.Index, labels: list[Any], noun: str) -> Ints:
    """The position of each label; an error with the nearest names unless it has exactly one."""
    found = matches(index, labels)
    for label, hits in zip(labels, found, strict=True):
        if not hits:
            raise PanelError(f"There is no {noun} {period_text(label)!r}. {suggestion(index, label, noun)}")
        if len(hits) > 1:
            raise PanelError(
                f"{period_text(label)!r} matches more than one {noun}: {quoted(index[hits])}. "
                "Spell it exactly, or give each its own name."
            )
    return np.array([hits[0] for hits in found], dtype=np.intp)


def suggestion(index: pd.Index, label: Any, noun: str) -> str:
    names = {fold(name): name for name in index[:20_000]}
    nearest = [names[key] for key in difflib.get_close_matches(fold(label), names)]
    if nearest:
        return f"Check the spelling; the nearest {'is' if len(nearest) == 1 else 'are'} {quoted(nearest)}."
    return f"Choose one of the {noun}s: {quoted(index, 12)}."


def quoted(labels: Any, most: int = 5) -> str:
    return name_some([repr(period_text(label)[:60]) for label in labels[:most]], most, len(labels))
