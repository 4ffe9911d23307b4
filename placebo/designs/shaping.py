"""From each data set's rows to a panel of units by periods."""

from collections.abc import Callable

import numpy as np
import pandas as pd

Build = Callable[[pd.DataFrame], pd.DataFrame]


def totals(units: pd.Series, dates: pd.Series, step: str, values: pd.Series | None = None) -> pd.DataFrame:
    """Sums of `values`, or counts of rows, for each unit and calendar step. A step with no row is zero."""
    periods = pd.to_datetime(dates, utc=True).dt.tz_localize(None).dt.to_period(step)
    sums = (pd.Series(1, units.index) if values is None else values).groupby([units, periods]).sum()
    return sums.unstack(fill_value=0).reindex(
        columns=pd.period_range(periods.min(), periods.max()), fill_value=0
    )


def months(year: pd.Series, month: pd.Series) -> pd.Series:
    return pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": 1}))


def largest(panel: pd.DataFrame, count: int) -> pd.DataFrame:
    return panel.loc[panel.sum(axis=1).sort_values(ascending=False, kind="stable").index[:count]]


def wide(unit: str, time: str, value: str, first: int | None = None, last: int | None = None) -> Build:
    return lambda rows: rows.pivot(index=unit, columns=time, values=value).loc[:, first:last]


def rides(step: str, first: str, last: str) -> Build:
    def build(rows: pd.DataFrame) -> pd.DataFrame:
        # The stations' columns are lagged by a fortnight.
        days = pd.to_datetime(rows["date"]) - pd.Timedelta(days=14)
        return rows.loc[:, "Austin":"California"].groupby(days.dt.to_period(step)).sum()[first:last].T

    return build


def births(step: str, first: str, last: str, states: int = 51) -> Build:
    return lambda rows: largest(totals(rows.state, rows.date, step, rows.births).loc[:, first:last], states)


def home_sales(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.year.between(2005, 2014)].pivot(index="city", columns="date", values="sales")


def home_turnover(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows.year.between(2003, 2014)]
    quarters = rows.year + (rows.month - 1) // 3 / 4
    return rows.volume.groupby([rows.city, quarters]).sum(min_count=3).unstack()


def calls(rows: pd.DataFrame) -> pd.DataFrame:
    times = pd.to_datetime(rows.DateTime)
    half_hours = times.dt.floor("30min").dt.strftime("%H:%M")
    return rows.Calls.groupby([half_hours, times.dt.date]).sum(min_count=6).unstack()


def hotel_revenue(rows: pd.DataFrame) -> pd.DataFrame:
    revenue = rows.avg_price_per_room * (rows.stays_in_week_nights + rows.stays_in_weekend_nights)
    return largest(totals(rows.country, rows.arrival_date, "W", revenue).iloc[:, 1:-1], 16)


def hotel_arrivals(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(totals(rows.agent, rows.arrival_date, "D").iloc[:, -150:], 12)


def tests(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(pd.crosstab(rows.clinic_name, rows.pan_day).loc[:, 20:], 15)


def pollution(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.loc[:, "ad":"zg"].groupby(pd.to_datetime(rows.date).dt.to_period("W")).mean().T


def stops(rows: pd.DataFrame) -> pd.DataFrame:
    return totals(rows.neighborhood, rows.date, "W").iloc[:, 1:-1]


def licences(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(totals(rows.zip_code, rows.license_issue_date, "W").loc[:, "2017-01-09":"2018-12-16"], 24)


def strikes(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(totals(rows.state, rows.date, "M").loc[:, "1990-01":"1998-12"], 45)


def ratings(rows: pd.DataFrame) -> pd.DataFrame:
    genres, dates = rows.genres.str.split("|").str[0], pd.to_datetime(rows.timestamp, unit="s")
    return largest(totals(genres, dates, "Q").loc[:, "2000Q1":"2016Q3"], 14)


def captures(rows: pd.DataFrame) -> pd.DataFrame:
    return totals(rows.plot_id, months(rows.year, rows.month), "Q")


def rainfall(rows: pd.DataFrame) -> pd.DataFrame:
    regions = [f"{region}Rain" for region in ("nsw", "nt", "qld", "sa", "tas", "vic", "wa")]
    return rows.set_index("Year")[regions].dropna().T


def output(rows: pd.DataFrame) -> pd.DataFrame:
    return np.exp(wide("firm", "year", "y")(rows))


def vehicles(rows: pd.DataFrame) -> pd.DataFrame:
    return wide("country", "year", "value", 2010, 2019)(rows).drop("World")
