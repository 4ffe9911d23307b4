"""Placebo draws on real panels: each panel is a design."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from mfcausal import PanelError
from mfcausal.panel import read_history
from mfcausal.scoring import placebo_mask
from placebo.draws import Draw, generator

DRAWS = 48


def real(
    panels: Mapping[str, pd.DataFrame], draws: int = DRAWS, seed: int = 0, *, study: str = "real"
) -> Iterator[Draw]:
    for name, panel in panels.items():
        truth = panel.to_numpy(float)
        for number in range(draws):
            hidden = placebo_mask(truth.shape, number, generator(name, number, seed))
            hidden &= ~np.isnan(truth)
            if hidden.any():
                yield Draw(study, name, number, truth, hidden)


def read_folder(folder: Path) -> dict[str, pd.DataFrame]:
    """Every CSV file in the folder: a unit a row, its label first, then one column a period in time order."""
    paths = sorted(path for path in Path(folder).glob("*") if path.suffix.lower() == ".csv")
    if not paths:
        raise PanelError(f"There is no CSV file in {folder}. Name a folder of wide CSV files.")
    return {path.stem: _read(path) for path in paths}


def _read(path: Path) -> pd.DataFrame:
    try:
        panel = read_history(path)
    except PanelError as error:
        raise PanelError(f"{path.name} cannot be read as a wide panel. {error}") from error
    if min(panel.outcome.shape) < 3:
        raise PanelError(f"{path.name} needs at least 3 units and 3 periods. Move it out of the folder.")
    return pd.DataFrame(panel.outcome[panel.listing])
