"""The default method: a pretrained ensemble that fills a matrix, and predicts its errors, in one pass."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.methods.base import Fill, Method

EXPERTS = ("panel", "general")
SHIPPED_WEIGHTS = Path(__file__).parents[1] / "model" / "weights"


@dataclass(frozen=True)
class MatrixFormer(Method):
    """`ordered=False` reads the matrix as a table of unlike columns, which the general expert fills alone.

    `weights` is a folder that `python -m mfcausal.pretrain` wrote; the default is the shipped one.
    """

    name: ClassVar[str] = "matrixformer"
    label: ClassVar[str] = "MatrixFormer"

    device: str = "cpu"
    experts: tuple[str, ...] = EXPERTS
    ordered: bool = True
    weights: str | Path | None = None

    def __post_init__(self) -> None:
        if not self.experts or not set(self.experts) <= set(EXPERTS):
            raise PanelError(
                f"experts={self.experts!r} is not known. Give a tuple with one or both of {EXPERTS}."
            )

    def fill(self, visible: Floats, target: Mask, seed: int = 0) -> Fill:
        return next(self.fill_many([(visible, target)]))

    def fill_many(self, problems: Iterable[tuple[Floats, Mask]], seed: int = 0) -> Iterator[Fill]:
        from mfcausal.model.checkpoint import load_expert  # torch takes a second to load
        from mfcausal.model.filling import fill_matrices

        kinds = [kind for kind in EXPERTS if kind in self.experts] if self.ordered else ["general"]
        experts = [load_expert(self.folder, kind, self.device) for kind in kinds]
        return (Fill(values, errors) for values, errors in fill_matrices(experts, problems, self.ordered))

    def stand_in(self) -> Method:
        return replace(self, experts=("panel",)) if "panel" in self.experts else self

    @property
    def folder(self) -> Path:
        return Path(self.weights or SHIPPED_WEIGHTS)

    def fingerprint(self) -> str:
        """A digest of the weights."""
        files = sorted(self.folder.glob("*.safetensors"))
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
