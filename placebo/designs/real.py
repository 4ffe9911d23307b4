"""Placebo draws on real panels: each panel is a design."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from mfcausal import PanelError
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
            yield Draw(study, name, number, truth, hidden & ~np.isnan(truth))


def read_folder(folder: Path) -> dict[str, pd.DataFrame]:
    """Every CSV file in the folder: a unit a row, its label first, then one column a period in time order."""
    paths = sorted(path for path in Path(folder).glob("*") if path.suffix.lower() == ".csv")
    if not paths:
        raise PanelError(f"There is no CSV file in {folder}. Name a folder of wide CSV files.")
    return {path.stem: pd.read_csv(path, index_col=0) for path in paths}
