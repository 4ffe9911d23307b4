"""The methods, each a way to fill a matrix's hidden cells, and the table of their names."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from mfcausal.errors import PanelError
from mfcausal.methods.base import Fill, Method
from mfcausal.methods.did import DiD
from mfcausal.methods.function import Function
from mfcausal.methods.hyperimpute import HyperImpute
from mfcausal.methods.knn import KNN
from mfcausal.methods.matrixformer import MatrixFormer
from mfcausal.methods.mcnnm import MCNNM
from mfcausal.methods.sc import SC
from mfcausal.methods.sdid import SDiD
from mfcausal.methods.softimpute import SoftImpute

__all__ = [
    "KNN",
    "MCNNM",
    "METHODS",
    "SC",
    "DiD",
    "Fill",
    "HyperImpute",
    "MatrixFormer",
    "Method",
    "MethodLike",
    "SDiD",
    "SoftImpute",
    "resolve",
]

MethodLike = str | Method | Callable[..., Any]

METHODS: dict[str, Method] = {
    method.name: method
    for method in (MatrixFormer(), SDiD(), SC(), DiD(), SoftImpute(), KNN(), HyperImpute(), MCNNM())
}


def resolve(method: MethodLike) -> Method:
    """The method that a name, a method object or class, or a function stands for."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str):
        return _by_name(method)
    if isinstance(method, type) and issubclass(method, Method):
        return method()
    if callable(method):
        return Function(method)
    raise PanelError(
        f"`method` cannot be of type {type(method).__name__}. Pass one of {', '.join(METHODS)}, a method "
        "object, or a function from a matrix with NaN to a filled matrix, such as an imputer's fit_transform."
    )


def _by_name(name: str) -> Method:
    key = "".join(filter(str.isalnum, name.lower()))  # so that labels such as "MC-NNM" work too
    if key in METHODS:
        return METHODS[key]
    hint = "".join(f" Did you mean {match!r}?" for match in get_close_matches(key, METHODS, n=1))
    raise PanelError(f"Unknown method {name!r}.{hint} The methods are {', '.join(METHODS)}.")
