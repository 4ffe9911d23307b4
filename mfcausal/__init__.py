"""What would have happened without the treatment? Start with `mfcausal.att`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mfcausal import datasets, methods, plots
    from mfcausal.comparison import compare
    from mfcausal.completion import complete
    from mfcausal.diagnostics import diagnose
    from mfcausal.errors import PanelError
    from mfcausal.estimate import att
    from mfcausal.panel import Panel
    from mfcausal.planning import power, select
    from mfcausal.result import Result

__version__ = "0.1.0"
__all__ = [
    "Panel",
    "PanelError",
    "Result",
    "att",
    "compare",
    "complete",
    "datasets",
    "diagnose",
    "methods",
    "plots",
    "power",
    "select",
]

# Names load on first use, so that `import mfcausal` and `--help` are instant.
_HOMES = {
    "Panel": "panel",
    "PanelError": "errors",
    "Result": "result",
    "att": "estimate",
    "compare": "comparison",
    "complete": "completion",
    "diagnose": "diagnostics",
    "power": "planning",
    "select": "planning",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"mfcausal.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"mfcausal.{name}")
    raise AttributeError(f"module 'mfcausal' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
