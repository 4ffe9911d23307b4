"""Before a test: how small an effect it can detect, and which units to treat."""

from mfcausal.planning.plan import Power, power
from mfcausal.planning.selection import select

__all__ = ["Power", "power", "select"]
