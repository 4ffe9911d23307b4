"""Data that ships with the package. `data/README.md` has the sources and licences."""

from pathlib import Path

import pandas as pd


def data_path(name: str) -> Path:
    """The path of a bundled file: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "data"
    return (installed if installed.is_dir() else package.parent / "data") / name


def california() -> pd.DataFrame:
    """Cigarette packs sold per head: 39 US states (rows) by the years 1970 to 2000 (columns).

    California's Proposition 99 raised its tobacco tax from 1989. From Abadie, Diamond and Hainmueller
    (2010), Journal of the American Statistical Association 105(490), 493-505.
    """
    long = pd.read_csv(data_path("california_prop99.csv"), sep=";")
    wide = long.pivot(index="State", columns="Year", values="PacksPerCapita")
    return wide.rename_axis(index="state", columns="year")


def cps() -> pd.DataFrame:
    """Current Population Survey averages: one row for each of 50 US states and 40 years, 1979 to 2018.

    Outcomes are `log_wage`, `hours` and `urate` (the unemployment rate); `min_wage`, `open_carry` and
    `abort_ban` flag state laws. From Arkhangelsky, Athey, Hirshberg, Imbens and Wager (2021), American
    Economic Review 111(12), 4088-4118.
    """
    return pd.read_csv(data_path("cps.csv"), sep=";")
