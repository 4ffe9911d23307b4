"""From a fill's errors to an interval for any weighted average of cells."""

from mfcausal.uncertainty.averages import CellEffects
from mfcausal.uncertainty.distribution import Errors
from mfcausal.uncertainty.estimates import Effect, Estimates, check_test
from mfcausal.uncertainty.prediction import Prediction, predict

__all__ = [
    "CellEffects",
    "Effect",
    "Errors",
    "Estimates",
    "Prediction",
    "check_test",
    "predict",
]
