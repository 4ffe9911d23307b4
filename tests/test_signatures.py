import inspect
import pkgutil
from importlib import import_module

import mfcausal


def functions(owner):
    for value in vars(owner).values():
        if getattr(value, "__module__", "").startswith("mfcausal"):
            if inspect.isfunction(value):
                yield value
            elif inspect.isclass(value):
                yield from functions(value)


def test_every_signature_can_be_read_as_notebooks_and_editors_read_it():
    """A module that imports names for type checkers alone needs `from __future__ import annotations`."""
    names = [module.name for module in pkgutil.walk_packages(mfcausal.__path__, "mfcausal.")]
    modules = [import_module(name) for name in names if not name.endswith("__main__")]
    signatures = {found: inspect.signature(found) for module in modules for found in functions(module)}
    assert list(signatures[mfcausal.Result.plot].parameters) == ["self", "kind", "ax"]
