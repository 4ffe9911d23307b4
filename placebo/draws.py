"""One placebo problem, and the seeding that makes it repeatable."""

import hashlib
import zlib
from dataclasses import dataclass

import numpy as np

from mfcausal.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Draw:
    study: str
    design: str
    number: int  # the same problem keeps its number however many draws are asked for
    truth: Floats  # (units, periods) of untreated outcomes
    hidden: Mask  # the cells that count as treated

    @property
    def visible(self) -> Floats:
        return np.where(self.hidden, np.nan, self.truth)

    def digest(self) -> str:
        """Names the problem. Single precision, so that another machine's last bits give the same name."""
        size = float(np.nanmax(np.abs(self.truth))) or 1.0
        cells = (self.truth / size).astype("<f4").tobytes()
        return short_hash(f"{self.truth.shape} {size:.6e}".encode() + cells + self.hidden.tobytes())


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def generator(design: str, number: int, seed: int) -> np.random.Generator:
    """A draw's own random stream, which no other design, draw or count of draws disturbs."""
    return np.random.default_rng([seed, zlib.crc32(design.encode()), number])
