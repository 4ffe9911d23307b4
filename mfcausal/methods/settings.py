"""Checks on a method's settings, made when the method object is built."""

import math
from numbers import Integral, Real
from typing import Any

from mfcausal.errors import PanelError
from mfcausal.methods.base import Method


def check_choice(method: Method, setting: str, choices: tuple[str, ...]) -> None:
    value = getattr(method, setting)
    if value not in choices:
        raise _refusal(method, setting, value, "one of " + ", ".join(map(repr, choices)))


def check_count(method: Method, setting: str) -> None:
    value = getattr(method, setting)
    if not isinstance(value, Integral) or value < 1:
        raise _refusal(method, setting, value, "a whole number, 1 or more")


def check_tunable(method: Method, setting: str) -> None:
    value = getattr(method, setting)
    if value is not None and not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise _refusal(method, setting, value, "a number, 0 or more, or None to choose it from the data")


def _refusal(method: Method, setting: str, value: Any, wanted: str) -> PanelError:
    return PanelError(f"{method.label}'s `{setting}` must be {wanted}, not {value!r}.")
