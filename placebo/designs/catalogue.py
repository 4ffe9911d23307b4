"""Real panels, built from public packages so that anyone can repeat the benchmark."""

import pandas as pd

from placebo.designs.development import DEVELOPMENT
from placebo.designs.held_out import HELD_OUT
from placebo.designs.seasonal import SEASONAL, SEASONAL_HELD_OUT

SETS = {
    "development": DEVELOPMENT,
    "held_out": HELD_OUT,
    "seasonal": SEASONAL,
    "seasonal_held_out": SEASONAL_HELD_OUT,
}
SOURCES = {
    "bayesm::cheese": "Boatwright, McCulloch and Rossi (1999)",
    "bayesm::detailing": "Manchanda, Chintagunta and Rossi (2004)",
    "bayesm::orangeJuice": "Montgomery (1997)",
    "bayesm::tuna": "Chevalier, Kashyap and Rossi (2003)",
    "carData::MplsStops": "City of Minneapolis open data",
    "causaldata::texas": "Cunningham and Kang (2019)",
    "DAAG::bomregions2021": "Australian Bureau of Meteorology",
    "dplyr::storms": "NOAA Atlantic hurricane database",
    "dslabs::gapminder": "Gapminder",
    "dslabs::movielens": "GroupLens; Harper and Konstan (2015)",
    "dslabs::polls_us_election_2016": "FiveThirtyEight",
    "dslabs::trump_tweets": "The Trump Twitter Archive",
    "fpp2::visnights": "Tourism Research Australia",
    "fpp3::aus_accommodation": "Australian Bureau of Statistics",
    "fpp3::aus_births": "Australian Bureau of Statistics",
    "fpp3::aus_inbound": "Tourism Research Australia",
    "fpp3::aus_migration": "Australian Bureau of Statistics",
    "fpp3::aus_mortality": "Human Mortality Database",
    "fpp3::aus_outbound": "Tourism Research Australia",
    "fpp3::aus_tobacco": "Australian Bureau of Statistics",
    "fpp3::bank_calls": "Weinberg, Brown and Stroud (2007)",
    "fpp3::nsw_offences": "NSW Bureau of Crime Statistics and Research",
    "ggplot2::txhousing": "Texas A&M Real Estate Center",
    "gstat::DE_RB_2005": "European Environment Agency, AirBase",
    "gstat::wind": "Haslett and Raftery (1989)",
    "MASS::Aids2": "P. J. Solomon; Australian National Centre in HIV Epidemiology and Clinical Research",
    "medicaldata::covid_testing": "Amrom E. Obstfeld, Children's Hospital of Pennsylvania",
    "modeldata::Chicago": "Kuhn and Johnson (2020)",
    "modeldata::hotel_rates": "Antonio, de Almeida and Nunes (2019)",
    "mosaicData::Birthdays": "US birth records, 1969 to 1988, via Project MOSAIC",
    "mosaicData::BirthsSSA": "US Social Security Administration, via FiveThirtyEight",
    "nlme::Milk": "Diggle, Liang and Zeger (1994)",
    "openintro::birds": "FAA Wildlife Strike Database",
    "openintro::hfi": "Vasquez and Porcnik (2018), The Human Freedom Index",
    "openintro::mn_police_use_of_force": "City of Minneapolis open data",
    "openintro::seattlepets": "City of Seattle open data",
    "plm::Crime": "Baltagi (2006), Journal of Applied Econometrics data archive",
    "plm::EmplUK": "Arellano and Bond (1991)",
    "plm::Parity": "Coakley, Fuertes and Smith (2006)",
    "plm::Snmesp": "Alonso-Borrego and Arellano (1999)",
    "plyr::baseball": "Baseball Databank",
    "pscl::presidentialElections": "David Leip's Atlas of U.S. Presidential Elections",
    "ratdat::surveys": "Portal Project Teaching Database",
    "robustbase::ambientNOxCH": "Swiss air monitoring: in-luft, Empa and BAFU",
    "robustbase::NOxEmissions": "René Locher, ZHAW",
    "sandwich::InstInnovation": "Aghion, Van Reenen and Zingales (2013)",
    "Stat2Data::GrinnellHouses": "Matt Karjalahti, via Lee Logan and Eric Ohrn",
    "Stat2Data::SuicideChina": "Sun, Guo, Zhang, Wang, Jia and Xu (2015)",
    "stevedata::mvprod": "Organisation Internationale des Constructeurs d'Automobiles",
    "surveillance::fluBYBW": "Robert Koch Institute, SurvStat",
    "surveillance::measlesDE": "Robert Koch Institute, SurvStat",
    "surveillance::momo": "Statens Serum Institut, for EuroMOMO",
    "surveillance::rotaBB": "Robert Koch Institute, SurvStat",
    "tsibble::pedestrian": "City of Melbourne",
    "tsibble::tourism": "Tourism Research Australia",
    "tsibbledata::ansett": "Ansett Airlines",
    "tsibbledata::aus_livestock": "Australian Bureau of Statistics",
    "tsibbledata::aus_retail": "Australian Bureau of Statistics",
    "tsibbledata::nyc_bikes": "Citi Bike NYC",
    "tsibbledata::PBS": "Medicare Australia",
    "vcd::Bundesliga": "Deutscher Fussball-Bund",
    "wooldridge::airfare": "Wooldridge, Introductory Econometrics",
    "wooldridge::mathpnl": "Leslie Papke, from the Michigan Department of Education",
}


def build_panels(name: str = "development") -> dict[str, pd.DataFrame]:
    return {recipe.name: recipe.panel() for recipe in SETS[name]}
