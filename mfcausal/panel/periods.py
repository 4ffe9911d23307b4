"""Period labels, however they are spelled, as points in time."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from mfcausal.arrays import Floats
from mfcausal.errors import PanelError
from mfcausal.panel.labels import quoted, tidy

_NUMBER = r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?"
_OFFSET = re.compile(r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$")
_DAY = r"\d+[-/.]\d+[-/.]\d+"
_DECORATED = re.compile(rf"(?P<words>\D*)(?:(?P<first>{_DAY})\D+{_DAY}|(?P<rest>\d.*))")
_PART_OF_YEAR = [
    re.compile(r"(?:fy ?)?(?P<year>\d{4})[-_ /.:]*(?P<kind>[a-z]+)[-_ .]?(?P<part>\d\d?)", re.I),
    re.compile(r"(?P<kind>[a-z]+)[-_ .]?(?P<part>\d\d?)[-_ /.,']+(?:fy ?)?(?P<year>\d{4}|\d\d)", re.I),
    re.compile(r"(?P<part>\d)(?P<kind>[qh])[-_ ']?(?P<year>\d{4}|\d\d)", re.I),
]
_MONTHS_IN = {"m": 1, "month": 1, "q": 3, "qtr": 3, "quarter": 3, "h": 6, "s": 6}
_WEEK = ("w", "wk", "week", "cw", "kw")
# pandas guesses most formats, but none with a two-digit year and few without a day.
_FORMATS = [
    form.replace("/", mark)
    for form in ("%d/%m/%y", "%m/%d/%y", "%d/%b/%y", "%b/%y", "%b/%Y", "%B/%Y", "%Y/%b", "%Y/%B", "%m/%Y")
    for mark in "/-. "
] + ["%Y/%m", "%Y.%m.%d", "%Y_%m", "%Y_%m_%d", "%d%b%Y", "%b%Y", "%d/%m/%y %H:%M", "%m/%d/%y %H:%M"]


@dataclass(frozen=True, eq=False)
class Times:
    """Where some labels lie in time, and how to spell others like them."""

    at: Floats  # seconds since 1970 for dates, else the labels' own numbers
    spell: Callable[[Floats], Sequence[Any] | pd.Index]  # from the scale of `clock`
    dated: bool = False
    local: Floats | None = None  # for zoned dates, what the clock on the wall read

    @property
    def clock(self) -> Floats:
        return self.at if self.local is None else self.local


class NoOrderError(PanelError):
    """The labels are not periods at all, as opposed to periods with two readings."""


def seconds(dates: pd.DatetimeIndex) -> Floats:
    return dates.as_unit("us").asi8 / 1e6


def dates_at(clock: Floats) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.round(clock * 1e6).astype("int64").view("datetime64[us]"))


def read_times(labels: pd.Index) -> Times:
    """Place distinct labels in time, or say why they have no order."""
    if isinstance(labels, pd.CategoricalIndex):
        return _from_categories(labels)
    if isinstance(labels, pd.PeriodIndex):
        return Times(seconds(labels.start_time), lambda at: dates_at(at).to_period(labels.freq), True)
    if labels.dtype.kind == "m":
        return Times(
            pd.TimedeltaIndex(labels).total_seconds().to_numpy(), lambda at: pd.to_timedelta(at, "s")
        )
    if labels.dtype.kind == "M":
        return _from_dates(pd.DatetimeIndex(labels))
    if labels.dtype.kind in "biuf":
        return _from_numbers(labels.to_numpy(dtype=float))
    if labels.inferred_type == "date":
        return Times(seconds(pd.DatetimeIndex(labels)), lambda at: dates_at(at).date, True)
    if labels.inferred_type == "string":
        return _from_text([tidy(label) for label in labels.tolist()])
    plain = pd.Index(labels.tolist(), tupleize_cols=False)
    return read_times(plain if plain.dtype != object else pd.Index([tidy(label) for label in plain]))


def are_periods(labels: pd.Index, dated: bool = False) -> bool:
    try:
        return read_times(labels).dated or not dated
    except PanelError as error:
        return not isinstance(error, NoOrderError)


def _from_categories(labels: pd.CategoricalIndex) -> Times:
    try:
        return read_times(labels.astype(labels.categories.dtype))
    except PanelError:
        if not labels.ordered:
            raise
    return Times(labels.codes.astype(float), lambda at: labels.categories[at.astype(int)])


def _from_dates(dates: pd.DatetimeIndex) -> Times:
    if dates.tz is None:
        return Times(seconds(dates), dates_at, True)

    def spell(clock: Floats) -> pd.Index:
        summer = np.ones(len(clock), dtype=bool)
        return dates_at(clock).tz_localize(dates.tz, ambiguous=summer, nonexistent="shift_forward")

    return Times(seconds(dates), spell, True, seconds(dates.tz_localize(None)))


def _from_numbers(numbers: Floats) -> Times:
    if not np.isfinite(numbers).all():
        raise PanelError("A period is missing or infinite. Give every period a number or a date.")
    if (numbers != np.round(numbers)).any():
        return Times(numbers, lambda at: np.round(at, 6).tolist())
    return _from_codes(numbers.astype("int64")) or Times(
        numbers, lambda at: np.round(at).astype(int).tolist()
    )


def _from_codes(codes: np.ndarray) -> Times | None:
    """Integers such as 20191231, 201912, 201952 and 20194: a year, then a day, month, week or quarter."""
    digits = len(str(codes.max())) - 4
    if digits not in (1, 2, 4):
        return None
    years, parts = np.divmod(codes, 10**digits)
    if years.min() < 1800 or years.max() > 2200:
        return None
    if digits == 4:
        dates = _parsed(codes.astype(str).tolist(), "%Y%m%d")
        if dates is None:
            return None
        return Times(seconds(dates), lambda at: dates_at(at).strftime("%Y%m%d").astype(int), True)
    kind = "q" if digits == 1 else "m" if parts.max() <= 12 else "w"
    return _from_parts(years.tolist(), parts.tolist(), kind, lambda year, part: year * 10**digits + part)


def _from_parts(
    years: list[int], parts: list[int], kind: str, label: Callable[[int, int], Any]
) -> Times | None:
    """Weeks, months, quarters or halves, each with its year."""
    if kind in _WEEK:
        try:
            days = [pd.Timestamp.fromisocalendar(*week, 1) for week in zip(years, parts, strict=True)]
        except ValueError:
            return None
        at = seconds(pd.DatetimeIndex(days))
        return Times(at, lambda at: [label(*day.isocalendar()[:2]) for day in dates_at(at)], True)
    months = _MONTHS_IN.get(kind)
    if months is None or min(parts) < 1 or max(parts) * months > 12:
        return None
    starts = ((np.array(years) - 1970) * 12 + (np.array(parts) - 1) * months).astype("datetime64[M]")
    return Times(
        starts.astype("datetime64[s]").astype(float),
        lambda at: [label(day.year, (day.month - 1) // months + 1) for day in dates_at(at)],
        True,
    )


def _from_text(texts: list[str]) -> Times:
    for reader in (_numbers_in_text, _parts_in_text, _dates_in_text, _counters_in_text, _dates_among_words):
        if times := reader(texts):
            return times
    shapes = pd.Series([re.sub(r"\d+", "0", text) for text in texts])
    examples = [texts[first] for first in shapes.drop_duplicates().index]
    raise NoOrderError(
        f"The periods have no order in time that can be read: {quoted(examples if examples[1:] else texts)}. "
        "Spell them all one way, as numbers or dates (2020-01-31, 2020-01, 2020Q1, t1), or make them an "
        "ordered categorical."
    )


def _numbers_in_text(texts: list[str]) -> Times | None:
    if not all(re.fullmatch(_NUMBER, text) for text in texts):
        return None
    if all(re.fullmatch(r"\d\d?\.(19|20)\d\d", text) for text in texts):  # 12.2019 is a month
        return None
    times = _from_numbers(np.array([float(text.replace(",", ".")) for text in texts]))
    return Times(times.at, lambda at: [str(label) for label in times.spell(at)], times.dated)


def _parts_in_text(texts: list[str]) -> Times | None:
    pattern = next((pattern for pattern in _PART_OF_YEAR if pattern.fullmatch(texts[0])), None)
    found = [match for text in texts if pattern and (match := pattern.fullmatch(text))]
    if len(found) < len(texts) or len({match["kind"].lower() for match in found}) > 1:
        return None
    years = [int(match["year"]) for match in found]
    years = [year if year > 99 else year + (1900 if year > 68 else 2000) for year in years]
    parts, kind = [int(match["part"]) for match in found], found[0]["kind"]
    if len(found[0]["year"]) == 2:
        _check_century(max(years) - min(years), texts)
    if times := _from_parts(years, parts, kind.lower(), lambda year, part: f"{year}{kind}{part}"):
        return times
    if kind.lower() not in (*_WEEK, *_MONTHS_IN, "p", "period"):
        return None
    low, cycle = min(parts), max(parts) - min(parts) + 1  # a calendar of its own, such as 13 periods a year
    at = np.array(years) * float(cycle) + parts - low
    return Times(at, lambda at: [f"{step // cycle:.0f}{kind}{step % cycle + low:.0f}" for step in at])


def _dates_in_text(texts: list[str]) -> Times | None:
    if not re.search(r"\d", texts[0]):
        return None
    local = [_OFFSET.sub(r"\1", text) for text in texts]
    readings = {form: dates for form in _formats(local) if (dates := _parsed(local, form)) is not None}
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

    def spell(at: Floats) -> pd.Index:
        iso = "%Y-%m" if len(texts[0]) <= 7 else "%Y-%m-%d %H:%M:%S" if ":" in texts[0] else "%Y-%m-%d"
        return dates_at(at).strftime(iso if form == "ISO8601" else form)

    instants = _parsed(texts, "ISO8601") if local != texts else None
    if instants is None:
        return Times(seconds(dates), spell, True)
    return Times(seconds(instants), spell, True, seconds(dates))


def _formats(texts: list[str]) -> list[str]:
    if re.match(r"\d{4}-\d\d?(-|$)", texts[0]):
        return ["ISO8601"]
    # "May" is both a short and a long name, so look at another month if there is one.
    sample = next((text for text in texts if "may" not in text.lower()), texts[0])
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(sample, dayfirst=first) for first in (False, True)]
    usable = [form for form in guesses if form and "%Y" in form and not re.match("%Y.?%d", form)]
    with_month = [form for form in usable if re.search("%[mbB]", form)]
    return list(dict.fromkeys(with_month or _FORMATS))


def _parsed(texts: list[str], form: str) -> pd.DatetimeIndex | None:
    try:
        dates = pd.to_datetime(texts, format=form, utc=True).tz_localize(None)
    except (ValueError, re.error):
        return None
    return None if dates.hasnans else dates


def _check_century(years_spanned: int, texts: list[str]) -> None:
    if years_spanned > 80:
        raise PanelError(f"The century of {quoted(texts, 3)} is ambiguous. Write years with four digits.")


def _counters_in_text(texts: list[str]) -> Times | None:
    """One number in constant text (`t1`, `week 12`, `t-3`), or a year said twice (`2019/20`)."""
    for pattern in (r"(\D*)(\d+)(\D*)", r"(\D*?)([+-]?\d+)(\D*)"):
        found = [match for text in texts if (match := re.fullmatch(pattern, text))]
        if len(found) == len(texts) and len({(m[1].lower(), m[3].lower()) for m in found}) == 1:
            before, _, after = found[0].groups()
            times = _from_numbers(np.array([float(match[2]) for match in found]))
            return Times(times.at, lambda at: [f"{before}{n}{after}" for n in times.spell(at)], times.dated)  # noqa: B023
    spans = [match for text in texts if (match := re.fullmatch(r"\D*(\d{4})\D+(\d{4}|\d\d)\D*", text))]
    if len(spans) == len(texts) and len({(int(m[2]) - int(m[1])) % 100 for m in spans}) == 1:
        return Times(np.array([float(m[1]) for m in spans]), lambda at: [f"{year:.0f}" for year in at])
    return None


def _dates_among_words(texts: list[str]) -> Times | None:
    """A range by its first day (`2020-01-06/2020-01-12`), or a date after fixed words (`sales_2020_01`)."""
    found = [match for text in texts if (match := _DECORATED.fullmatch(text))]
    cores = [match["first"] or match["rest"] for match in found]
    if len(found) < len(texts) or cores == texts or len({match["words"].lower() for match in found}) > 1:
        return None
    times = _parts_in_text(cores) or _dates_in_text(cores)
    if times is None:
        return None
    spell = times.spell
    return replace(times, spell=lambda at: [f"{found[0]['words']}{core}" for core in spell(at)])
