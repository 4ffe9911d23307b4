"""Periods written as text. Each reader knows one family of spellings, and takes all the labels or none."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from mfcausal.arrays import Floats
from mfcausal.errors import PanelError
from mfcausal.panel.labels import quoted
from mfcausal.panel.times import (
    MONTHS_IN,
    WEEK,
    Times,
    dates_at,
    from_numbers,
    from_parts,
    parsed_dates,
    seconds,
)

_NUMBER = r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?"
_OFFSET = re.compile(r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$")
_DAY = r"\d+[-/.]\d+[-/.]\d+"
_PARTS_OF_YEARS = (
    r"(?:fy ?)?(?P<year>\d{4})[-_ /.:]*(?P<kind>[a-z]+)[-_ .]?(?P<part>\d\d?)",
    r"(?P<kind>[a-z]+)[-_ .]?(?P<part>\d\d?)[-_ /.,']+(?:fy ?)?(?P<year>\d{4}|\d\d)",
    r"(?P<part>\d)(?P<kind>[qh])[-_ ']?(?P<year>\d{4}|\d\d)",
    r"(?P<year>\d{4})(?P<kind>[-_/])(?P<part>\d\d?)",
)
# pandas guesses most formats, but none with a two-digit year and few without a day.
_SHAPES = (
    "%d/%m/%y",
    "%m/%d/%y",
    "%d/%b/%y",
    "%b/%y",
    "%b/%Y",
    "%B/%Y",
    "%Y/%b",
    "%Y/%B",
    "%m/%Y",
    "%Y/%m/%d",
)
_FORMATS = [shape.replace("/", mark) for shape in _SHAPES for mark in "/-. _"] + ["%d%b%Y", "%b%Y"]
_FORMATS += [
    f"{day} {hour}"
    for day in ("%d/%m/%y", "%m/%d/%y", "%d/%m/%Y", "%m/%d/%Y")
    for hour in ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
]


def from_text(texts: list[str]) -> Times | None:
    readers = (_numbers, _dates, _counters, _spans_of_years, _parts_of_years, _dates_among_words)
    return next(filter(None, (reader(texts) for reader in readers)), None)


def _match_all(pattern: str, texts: list[str], *constant: str) -> list[re.Match[str]]:
    """Every text's match; none unless all match, and agree on the `constant` groups."""
    compiled, found = re.compile(pattern, re.IGNORECASE), []
    for text in texts:
        if (match := compiled.fullmatch(text)) is None:
            return []
        found.append(match)
    return found if len({tuple(match[name].lower() for name in constant) for match in found}) == 1 else []


def _respelled(found: list[re.Match[str]], **numbers: int) -> str:
    """A label like those found, with other numbers in it."""
    text = found[0].string
    for name in sorted(numbers, key=found[0].start, reverse=True):
        width = min(len(match[name]) for match in found)
        number = numbers[name] % 100 if width == 2 and name in ("year", "until") else numbers[name]
        text = f"{text[: found[0].start(name)]}{number:0{width}}{text[found[0].end(name) :]}"
    return text


def _numbers(texts: list[str]) -> Times | None:
    if not _match_all(_NUMBER, texts) or _match_all(r"\d\d?\.(19|20)\d\d", texts):  # 12.2019 is a month
        return None
    times = from_numbers(np.array([float(text.replace(",", ".")) for text in texts]))
    return replace(times, spell=lambda at: [str(label) for label in times.spell(at)])


def _counters(texts: list[str]) -> Times | None:
    """One number in constant text: `t1`, `week-12`, or `t-3` beside `t+1`."""
    found = _match_all(r"(?P<before>\D*)(?P<n>\d+)(?P<after>\D*)", texts, "before", "after") or _match_all(
        r"(?P<before>\D*?)(?P<n>[+-]?\d+)(?P<after>\D*)", texts, "before", "after"
    )
    if not found:
        return None
    times = from_numbers(np.array([float(match["n"]) for match in found]))
    return replace(times, spell=lambda at: [_respelled(found, n=n) for n in times.spell(at)])


def _spans_of_years(texts: list[str]) -> Times | None:
    """`2019/20`, `1990-1994`, `1970 [YR1970]`."""
    found = _match_all(r"\D*(?P<year>\d{4})\D+(?P<until>\d{4}|\d\d)\D*", texts)
    lengths = {(int(match["until"]) - int(match["year"])) % 100 for match in found}
    if len(found) < 2 or len(lengths) > 1:
        return None
    length = lengths.pop()
    years = np.array([float(match["year"]) for match in found])
    return Times(years, lambda at: [_respelled(found, year=round(y), until=round(y) + length) for y in at])


def _parts_of_years(texts: list[str]) -> Times | None:
    """`2019Q3`, `Q3 2019`, `2019m1`, `2019-W05`, and `2019_45`, whose range says what it counts."""
    found = next(filter(None, (_match_all(pattern, texts, "kind") for pattern in _PARTS_OF_YEARS)), None)
    if not found:
        return None
    years, parts = ([int(match[name]) for match in found] for name in ("year", "part"))
    kind = found[0]["kind"].lower()
    if not kind.isalpha():
        kind = "m" if max(parts) <= 12 else "w"
    if kind not in (*WEEK, *MONTHS_IN, "p", "period"):
        return None
    if max(years) < 100:
        years = [year + (1900 if year > 68 else 2000) for year in years]
        _check_century(max(years) - min(years), texts)
    return from_parts(years, parts, kind, lambda year, part: _respelled(found, year=year, part=part))


def _dates(texts: list[str]) -> Times | None:
    if not re.search(r"\d", texts[0]):
        return None
    local = [_OFFSET.sub(r"\1", text) for text in texts]
    readings = _readings(local, _guessed_formats(local)) or _readings(local, _FORMATS)
    if not readings:
        return None
    form, dates = next(iter(readings.items()))
    if "%d" in form and any(not dates.equals(other) for other in readings.values()):
        raise PanelError(
            f"Day and month cannot be told apart in {quoted(texts, 3)}: the dates are ambiguous. Write them "
            "as year-month-day (2020-01-31), or convert them with `pd.to_datetime(..., dayfirst=...)`."
        )
    if "%y" in form:
        _check_century(dates.year.max() - dates.year.min(), texts)
        _check_year_is_no_day(form, local, (dates.max() - dates.min()).days)

    def spell(at: Floats) -> pd.Index:
        iso = "%Y-%m" if len(texts[0]) <= 7 else "%Y-%m-%d %H:%M:%S" if ":" in texts[0] else "%Y-%m-%d"
        return dates_at(at).strftime(iso if form == "ISO8601" else form)

    instants = parsed_dates(texts, "ISO8601") if local != texts else None
    if instants is None:
        return Times(seconds(dates), spell, True)
    return Times(seconds(instants), spell, True, seconds(dates))


def _readings(texts: list[str], formats: list[str]) -> dict[str, pd.DatetimeIndex]:
    likely = [form for form in formats if parsed_dates(texts[:1], form) is not None]
    return {form: dates for form in likely if (dates := parsed_dates(texts, form)) is not None}


def _guessed_formats(texts: list[str]) -> list[str]:
    if re.match(r"\d{4}-\d\d?(-|$)", texts[0]):
        return ["ISO8601"]
    # "May" is both a short and a long name, so look at another month if there is one.
    sample = next((text for text in texts if "may" not in text.lower()), texts[0])
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(sample, dayfirst=first) for first in (False, True)]
    usable = [form for form in guesses if form and "%Y" in form and not re.match("%Y.?%d", form)]
    return [form for form in dict.fromkeys(usable) if re.search("%[mbB]", form)]


def _check_century(years_spanned: int, texts: list[str]) -> None:
    if years_spanned > 80:
        raise PanelError(f"The century of {quoted(texts, 3)} is ambiguous. Write years with four digits.")


def _check_year_is_no_day(form: str, texts: list[str], days_spanned: int) -> None:
    """`Jan-05` and `20-01-05` may end in a day. Refuse them if that gives the denser calendar."""
    rival = re.sub(r"%[dm](.)%[dm].%y", r"%y\1%m\1%d", form) if "%d" in form else f"%Y {form[:-1]}d"
    dates = parsed_dates(texts if "%d" in form else [f"2000 {text}" for text in texts], rival)
    steps = days_spanned if "%d" in form else days_spanned / 30
    if dates is not None and (dates.max() - dates.min()).days < steps:
        raise PanelError(
            f"Day and year cannot be told apart in {quoted(texts, 3)}. Write years with four digits."
        )


def _dates_among_words(texts: list[str]) -> Times | None:
    """A range by its first day (`2020-01-06/2020-01-12`), or a date after fixed words (`sales_2020_01`)."""
    found = _match_all(rf"(?P<words>\D*)(?:(?P<first>{_DAY})\D+{_DAY}|(?P<rest>\d.*))", texts, "words")
    cores = [match["first"] or match["rest"] for match in found]
    times = (_dates(cores) or _parts_of_years(cores)) if found and cores != texts else None
    if times is None:
        return None
    return replace(times, spell=lambda at: [f"{found[0]['words']}{core}" for core in times.spell(at)])
