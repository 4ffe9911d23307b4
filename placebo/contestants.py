"""The methods that the benchmarks know by name, and the line-ups in which they are ranked."""

import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from mfcausal.arrays import Floats, Mask
from mfcausal.methods import SC, DiD, MatrixFormer, Method, SDiD, resolve
from mfcausal.methods.imputer import Imputer

OURS, REFERENCE = "matrixformer", "sdid"
IMPUTERS = ("softimpute", "knn", "hyperimpute")
LINEUPS: dict[str, tuple[str, ...]] = {
    "cohort-wise": (OURS, "sdid", "sc", "did", *IMPUTERS),
    "paper": (OURS, "sdid-paper", "sc-paper", "did-paper", *IMPUTERS),
    "strongest": (OURS, "sdid-best", "sc-best", "did-best", *IMPUTERS),
}
# A "best" is never run: in each design it stands for the version that erred least there.
VERSIONS = {
    "sdid-best": ("sdid", "sdid-paper", "sdid-not-yet"),
    "sc-best": ("sc", "sc-paper", "sc-not-yet"),
    "did-best": ("did", "did-paper"),
}
UNRANKED = ("mcnnm",)
EXPERTS = {"panel-expert": "panel", "general-expert": "general"}
LABELS = {
    OURS: "MatrixFormer",
    "sdid": "SDiD",
    "sc": "SC",
    "did": "DiD",
    "softimpute": "SoftImpute",
    "knn": "K-NN",
    "hyperimpute": "HyperImpute",
    "mcnnm": "MC-NNM",
    "sdid-paper": "SDiD (paper)",
    "sc-paper": "SC (paper)",
    "did-paper": "DiD (paper)",
    "sdid-not-yet": "SDiD (not yet)",
    "sc-not-yet": "SC (not yet)",
    "sdid-best": "SDiD (best)",
    "sc-best": "SC (best)",
    "did-best": "DiD (best)",
    "panel-expert": "Panel expert",
    "general-expert": "General expert",
    "iterative": "IterativeImputer",
}
RUNNABLE = [name for name in LABELS if name not in VERSIONS]


@dataclass(frozen=True)
class Iterative(Imputer):
    """scikit-learn's IterativeImputer with its default settings, on z-scored columns."""

    name = "iterative"
    label = "IterativeImputer"

    def impute(self, scores: Floats, target: Mask, seed: int) -> Floats:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.impute import IterativeImputer

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return IterativeImputer(random_state=seed).fit_transform(scores)


VARIANTS: dict[str, Method] = {
    "sdid-paper": SDiD(controls="block"),
    "sc-paper": SC(controls="block"),
    "did-paper": DiD(controls="block"),
    "sdid-not-yet": SDiD(controls="not_yet"),
    "sc-not-yet": SC(controls="not_yet"),
    "iterative": Iterative(),
}


def contestants(names: Iterable[str]) -> dict[str, Method]:
    return {name: _contestant(name) for name in names}


def _contestant(name: str) -> Method:
    if name in EXPERTS:
        return MatrixFormer(experts=(EXPERTS[name],))
    return VARIANTS.get(name) or resolve(name)


def lineups(present: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The line-ups whose members all ran; if there is none, one of those that did."""
    whole = {name: members for name, members in LINEUPS.items() if set(members) <= set(present)}
    return whole or {"as run": tuple(name for name in present if name not in VERSIONS)}
