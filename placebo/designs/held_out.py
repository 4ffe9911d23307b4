"""The panels that judge final weights. No choice of model or setting may rest on a result from them."""

import numpy as np
import pandas as pd

from placebo.designs.recipe import Recipe
from placebo.designs.shaping import largest, months, totals, wide


def storms(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(totals(rows.lat // 5 * 5, months(rows.year, rows.month), "Q").loc[:, "1995Q1":], 8)


def house_turnover(rows: pd.DataFrame) -> pd.DataFrame:
    sold = months(rows.YearSold, rows.MonthSold)
    return largest(totals(rows.YearBuilt // 20 * 20, sold, "Q", rows.SalePrice), 7)


def births(rows: pd.DataFrame) -> pd.DataFrame:
    return totals(rows.wday, rows.date, "W", rows.births).loc[:, "2011-01-03":"2014-12-28"]


def respondents(rows: pd.DataFrame) -> pd.DataFrame:
    weeks = totals(rows.state, rows.enddate, "W", rows.samplesize).loc[:, "2016-08-15":"2016-11-06"]
    return largest(weeks.drop("U.S."), 50)


def force(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(totals(rows.neighborhood, rows.response_datetime, "M").iloc[:, :-1], 20)


def goals(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows.Year.between(1996, 2008)].dropna()
    home = totals(rows.HomeTeam, rows.Date, "Q", rows.HomeGoals)
    return largest(home.add(totals(rows.AwayTeam, rows.Date, "Q", rows.AwayGoals), fill_value=0), 10)


def tweets(rows: pd.DataFrame) -> pd.DataFrame:
    times = pd.to_datetime(rows.created_at, utc=True)
    return largest(totals(times.dt.hour, times, "M").loc[:, "2011-07":"2017-12"], 18)


def diagnoses(rows: pd.DataFrame) -> pd.DataFrame:
    dates = pd.to_datetime(rows.diag, unit="D", origin="1960-01-01")
    return largest(totals(_by_age(rows.state, rows.age), dates, "Q").loc[:, "1985Q1":"1991Q2"], 10)


def emissions(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows.julday.between(617, 664)]  # the longest run of days that lack no hour
    return np.exp(rows.LNOxEm).groupby([rows.groupby("julday").cumcount(), rows.julday]).sum().unstack()


def attempts(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(totals(_by_age(rows.Sex, rows.Age), months(rows.Year, rows.Month), "M"), 14)


def hits(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.year.between(1990, 1999)].groupby(["id", "year"]).h.sum().unstack()


def pass_rates(rows: pd.DataFrame) -> pd.DataFrame:
    return wide("distid", "year", "math4")(rows).iloc[:400]


def sales(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(wide("company", "year", "sales", 1992, 1999)(rows).dropna(), 300)


def _by_age(groups: pd.Series, ages: pd.Series) -> pd.Series:
    return groups + " " + (ages // 10 * 10).astype(str)


HELD_OUT = (
    # Like markets: counts and amounts by day, week, month or quarter.
    Recipe("storm_records_quarterly", "dplyr::storms", "Storm positions by band of latitude", storms),
    Recipe(
        "house_turnover_quarterly",
        "Stat2Data::GrinnellHouses",
        "Dollars of sales by age of house",
        house_turnover,
    ),
    Recipe("weekday_births_weekly", "mosaicData::BirthsSSA", "Births by day of the week", births),
    Recipe(
        "poll_respondents_weekly", "dslabs::polls_us_election_2016", "People polled by state", respondents
    ),
    Recipe(
        "police_force_monthly", "openintro::mn_police_use_of_force", "Uses of force by neighbourhood", force
    ),
    Recipe("league_goals_quarterly", "vcd::Bundesliga", "Goals by club", goals),
    Recipe("tweets_monthly", "dslabs::trump_tweets", "Tweets by hour of the day", tweets),
    Recipe("aids_diagnoses_quarterly", "MASS::Aids2", "Diagnoses by state and age", diagnoses),
    Recipe(
        "motorway_emissions_daily",
        "robustbase::NOxEmissions",
        "Cars' emissions by hour of the day",
        emissions,
    ),
    Recipe("suicide_attempts_monthly", "Stat2Data::SuicideChina", "Attempts by sex and age", attempts),
    # Other kinds.
    Recipe(
        "human_freedom", "openintro::hfi", "Freedom index by country", wide("countries", "year", "hf_score")
    ),
    Recipe("batter_hits", "plyr::baseball", "Yearly hits by player", hits),
    Recipe("school_pass_rates", "wooldridge::mathpnl", "Maths pass rate by district", pass_rates),
    Recipe("firm_employment", "plm::EmplUK", "Employees by firm", wide("firm", "year", "emp", 1977, 1982)),
    Recipe("firm_sales", "sandwich::InstInnovation", "Sales by firm", sales),
)
