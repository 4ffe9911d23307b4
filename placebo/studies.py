"""The table of studies: their draws, their methods and what is measured."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from placebo.contestants import EXPERTS, IMPUTERS, OURS, UNRANKED, VERSIONS
from placebo.designs import california, catalogue, cps, kansas, real, selection, skew, stress, tables
from placebo.draws import Draw
from placebo.measures import Measure, accuracy, accuracy_and_sign, table_error

EVERY_METHOD = (OURS, *chain(*VERSIONS.values()), *IMPUTERS, *UNRANKED)
QUICK_METHODS = (OURS, "sdid", "sdid-not-yet", "sc", "did", "softimpute", "knn", "mcnnm")
PANEL_METHODS = (OURS, "sdid", "sc", "did")
TITLES = {
    "california": "California",
    "cps": "CPS",
    "kansas": "Kansas",
    "commerce_held_out": "Held-out commerce panels",
    "seasonal_held_out": "Held-out seasonal panels",
    "held_out": "Held-out panels",
    "commerce": "Commerce development panels",
    "seasonal": "Seasonal development panels",
    "development": "Development panels",
    "folder": "Panels from a folder",
    "selection": "Selection",
    "real_selection": "Selection on real panels",
    "skew": "Lumpy sales",
    "stress": "Stress",
    "tables": "Ordinary tables",
}


@dataclass(frozen=True)
class Study:
    draws: Callable[[int, int], Iterable[Draw]]  # given the number for each design, and a seed
    count: int  # the published number for each design
    methods: tuple[str, ...] = EVERY_METHOD
    measure: Measure = accuracy


def real_panels(folder: Path | None = None, *, built_in: str = "development") -> Study:
    def draws(count: int, seed: int) -> Iterator[Draw]:
        if folder is not None:
            return real.real(real.read_folder(folder), count, seed, study="folder")
        return real.real(catalogue.build_panels(built_in), count, seed, study=built_in)

    return Study(draws, real.DRAWS, QUICK_METHODS)


def ablation(folder: Path | None = None) -> Study:
    """The ensemble beside each expert alone, on the first draws of each study."""

    def draws(count: int, seed: int) -> Iterator[Draw]:
        yield from PAPER["california"].draws(2 * count, seed)
        yield from PAPER["cps"].draws(count, seed)
        yield from PAPER["kansas"].draws(5 * count, seed)
        yield from real_panels().draws(count, seed)
        if folder is not None:
            yield from real_panels(folder).draws(count, seed)

    return Study(draws, 12, (OURS, *EXPERTS, "sdid"))


def _both_california(count: int, seed: int) -> Iterator[Draw]:
    return chain(*(california.california(count, seed, staggered=staggered) for staggered in (False, True)))


def _real_selection(count: int, seed: int) -> Iterator[Draw]:
    return selection.real_selection(catalogue.build_panels(), count, seed)


PAPER = {
    "california": Study(_both_california, california.DRAWS),
    "cps": Study(cps.cps, cps.DRAWS),
    "kansas": Study(kansas.kansas, kansas.DRAWS),
}
SELECTION = Study(selection.selection, selection.DRAWS, PANEL_METHODS)
REAL_SELECTION = Study(_real_selection, selection.REAL_DRAWS, PANEL_METHODS)
SKEW = Study(skew.skew, skew.DRAWS, PANEL_METHODS)
STRESS = Study(stress.stress, stress.DRAWS, PANEL_METHODS, accuracy_and_sign)
TABLES = Study(tables.tables, tables.DRAWS, (OURS, "iterative", *IMPUTERS), table_error)
