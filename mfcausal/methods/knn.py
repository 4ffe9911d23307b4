"""K nearest neighbours: scikit-learn's imputer on z-scored columns."""

from dataclasses import dataclass

from mfcausal.arrays import Floats, Mask
from mfcausal.methods.imputer import Imputer
from mfcausal.methods.settings import check_count

WORKING_MEMORY_MB = 128


@dataclass(frozen=True)
class KNN(Imputer):
    neighbours: int = 5

    name = "knn"
    label = "K-NN"

    def __post_init__(self) -> None:
        check_count(self, "neighbours")

    def impute(self, scores: Floats, target: Mask, seed: int) -> Floats:
        from sklearn import config_context
        from sklearn.impute import KNNImputer

        rows = target.any(axis=1)
        filled = scores.copy()
        with config_context(working_memory=WORKING_MEMORY_MB):
            filled[rows] = KNNImputer(n_neighbors=self.neighbours).fit(filled).transform(filled[rows])
        return filled
