"""Every picture of the product. Importing this loads matplotlib."""

from mfcausal.plots.choices import plot_comparison, plot_power
from mfcausal.plots.diagnosis import plot_diagnosis
from mfcausal.plots.kinds import KINDS, plot_result
from mfcausal.plots.saving import save

__all__ = ["KINDS", "plot_comparison", "plot_diagnosis", "plot_power", "plot_result", "save"]
