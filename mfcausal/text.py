"""How labels, counts and numbers are spelled in messages and summaries."""

import datetime
import math
from collections.abc import Iterable
from typing import Any, SupportsIndex


def count(n: SupportsIndex, noun: str) -> str:
    """`1 unit`, `1,200 units`."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def period_text(label: Any) -> str:
    """A label as people write it: `1989` for 1989.0, and a date without its midnight."""
    if isinstance(label, datetime.datetime) and label == label and label.time() == datetime.time():
        return label.date().isoformat()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)


def name_some(labels: Iterable[Any], most: int = 5, total: int | None = None) -> str:
    """`A, B and C`, or the first few `and 12 more`. Give `total` if `labels` are only the first of many."""
    listed = list(labels)
    total = len(listed) if total is None else total
    names = [period_text(label) for label in listed[:most]]
    if total > len(names):
        names.append(f"{total - len(names):,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def number(x: float, digits: int = 4) -> str:
    """About `digits` significant digits, with an exponent only for the very large and the very small."""
    if math.isnan(x):
        return "n/a"
    if x == 0:
        return "0"
    if not 1e-4 <= abs(x) < 1e12:
        return f"{x:.{digits}g}"
    return f"{x:,.{max(0, digits - 1 - math.floor(math.log10(abs(x))))}f}"
