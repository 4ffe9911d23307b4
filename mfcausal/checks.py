"""Refuse settings that make no sense."""

from numbers import Integral, Real
from typing import Any

from mfcausal.errors import PanelError


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise PanelError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def fraction(name: str, value: Any, example: float, lowest: float = 0, highest: float = 1) -> float:
    if not (isinstance(value, Real) and lowest < float(value) <= highest):
        raise PanelError(
            f"{name} must be above {lowest:g} and at most {highest:g}, not {value!r}. "
            f"Write {100 * example:g}% as {example:g}."
        )
    return float(value)
