"""Can this estimate be trusted? Placebos in time and across units, and which controls matter."""

from mfcausal.diagnostics.checks import Check
from mfcausal.diagnostics.diagnosis import Diagnosis, diagnose

__all__ = ["Check", "Diagnosis", "diagnose"]
