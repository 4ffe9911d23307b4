"""Write a plot to a file."""

from os import PathLike
from pathlib import Path
from typing import Any

from mfcausal.errors import PanelError
from mfcausal.files import atomic_path

FORMATS = ("png", "pdf", "svg", "eps", "jpg", "jpeg", "tif", "tiff", "webp")


def save(plot: Any, path: str | PathLike[str]) -> None:
    """Write an Axes' or a Figure's picture atomically, in the format that the path's suffix names."""
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in FORMATS:
        raise PanelError(
            f"Cannot tell a picture format from {str(path)!r}. End the name in .png, .pdf or .svg."
        )
    with atomic_path(path) as draft:
        plot.figure.savefig(draft, format=suffix, dpi=200)
