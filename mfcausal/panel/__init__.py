"""Every form of input, read into one validated `Panel`."""

from mfcausal.panel.panel import Panel
from mfcausal.panel.read import find_units, plain, read_history, read_panel, remaining_units
from mfcausal.panel.tables import read_table

__all__ = ["Panel", "find_units", "plain", "read_history", "read_panel", "read_table", "remaining_units"]
