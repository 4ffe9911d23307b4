"""The panels on which models and settings may be tried and chosen."""

from placebo.designs import shaping
from placebo.designs.recipe import Recipe

DEVELOPMENT = (
    # Like markets: sales, visits and trips, with seasons.
    Recipe(
        "station_rides_daily",
        "modeldata::Chicago",
        "Entries by station",
        shaping.rides("D", "2015-08-01", "2016-01-31"),
    ),
    Recipe(
        "station_rides_weekly",
        "modeldata::Chicago",
        "Entries by station",
        shaping.rides("W", "2011-01-03", "2013-12-29"),
    ),
    Recipe(
        "station_rides_long",
        "modeldata::Chicago",
        "Daily entries by station",
        shaping.rides("D", "2007-01-01", "2008-12-31"),
    ),
    Recipe("home_sales_monthly", "ggplot2::txhousing", "Homes sold by city", shaping.home_sales),
    Recipe(
        "home_turnover_quarterly", "ggplot2::txhousing", "Dollars of sales by city", shaping.home_turnover
    ),
    Recipe(
        "births_daily",
        "mosaicData::Birthdays",
        "Births by state",
        shaping.births("D", "1987-09-01", "1988-01-15"),
    ),
    Recipe(
        "births_monthly",
        "mosaicData::Birthdays",
        "Births by state",
        shaping.births("M", "1969-01", "1976-12"),
    ),
    Recipe(
        "births_long",
        "mosaicData::Birthdays",
        "Weekly births by state",
        shaping.births("W", "1978-01-02", "1986-12-28", 30),
    ),
    Recipe(
        "visitor_nights_quarterly", "fpp2::visnights", "Nights by region", lambda rows: rows.iloc[:, 1:].T
    ),
    Recipe(
        "hotel_takings_quarterly",
        "fpp3::aus_accommodation",
        "Takings by state",
        shaping.wide("State", "Date", "Takings"),
    ),
    Recipe("bank_calls_daily", "fpp3::bank_calls", "Calls by half hour of the day", shaping.calls),
    Recipe(
        "hotel_revenue_weekly", "modeldata::hotel_rates", "Revenue by guests' country", shaping.hotel_revenue
    ),
    Recipe("hotel_arrivals_daily", "modeldata::hotel_rates", "Bookings by agent", shaping.hotel_arrivals),
    Recipe("clinic_tests_daily", "medicaldata::covid_testing", "Tests by clinic", shaping.tests),
    Recipe("air_pollution_weekly", "robustbase::ambientNOxCH", "Nitrogen oxides by site", shaping.pollution),
    Recipe("police_stops_weekly", "carData::MplsStops", "Stops by neighbourhood", shaping.stops),
    Recipe("pet_licences_weekly", "openintro::seattlepets", "Licences by postal code", shaping.licences),
    Recipe("bird_strikes_monthly", "openintro::birds", "Aircraft strikes by state", shaping.strikes),
    Recipe("film_ratings_quarterly", "dslabs::movielens", "Ratings given by genre", shaping.ratings),
    Recipe("rodent_captures_quarterly", "ratdat::surveys", "Captures by plot", shaping.captures),
    # Other kinds.
    Recipe(
        "exchange_rates",
        "plm::Parity",
        "Quarterly log rate by country",
        shaping.wide("country", "time", "ls"),
    ),
    Recipe(
        "route_passengers",
        "wooldridge::airfare",
        "Passengers by air route",
        shaping.wide("id", "year", "passen"),
    ),
    Recipe(
        "state_prisoners",
        "causaldata::texas",
        "Black male prisoners by state",
        shaping.wide("state", "year", "bmprison"),
    ),
    Recipe("vehicle_production", "stevedata::mvprod", "Vehicles by country", shaping.vehicles),
    Recipe(
        "county_crime", "plm::Crime", "Crimes per head by county", shaping.wide("county", "year", "crmrte")
    ),
    Recipe("firm_output", "plm::Snmesp", "Real output by firm", shaping.output),
    Recipe(
        "vote_share",
        "pscl::presidentialElections",
        "Democratic share by state",
        shaping.wide("state", "year", "demVote"),
    ),
    Recipe(
        "infant_mortality",
        "dslabs::gapminder",
        "Deaths per 1,000 by country",
        shaping.wide("country", "year", "infant_mortality", 1975, 2015),
    ),
    Recipe(
        "milk_protein",
        "nlme::Milk",
        "Weekly protein content by cow",
        shaping.wide("Cow", "Time", "protein", 1, 14),
    ),
    Recipe("state_rainfall", "DAAG::bomregions2021", "Yearly rainfall by state", shaping.rainfall),
)
