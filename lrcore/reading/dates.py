"""Dates in their usual spellings. Patterns cut a text into its parts, and pandas says what the parts mean.

A text's date never depends on the texts beside it. The patterns also serve the exported scoring function.
"""

import datetime
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.reading.numbers import as_mask

_MONTH = r"(?P<month>[a-z]{3})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\.?"
TIME = (
    r"(?:(?:[ t]|, )(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:\.(?P<fraction>\d{1,6})\d*)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|(?P<zone>[-+]\d\d:?\d\d))?)?$"
)
IN_NUMBERS = r"^(?P<first>\d{1,2})(?P<mark>[-/.]) ?(?P<second>\d{1,2})[-/.] ?(?P<year>\d{4}|\d\d)"
SPELLINGS = (
    r"^(?P<year>\d{4})[-/.年] ?(?P<month>\d{1,2})[-/.月] ?(?P<day>\d{1,2})日?",
    IN_NUMBERS,
    rf"^(?:[a-z]+, )?{_DAY}[- /]?{_MONTH}[- /,]*(?P<year>\d{{4}}|\d\d)",
    rf"^(?:[a-z]+, )?{_MONTH}[- /]{_DAY},?[- /](?P<year>\d{{4}}|\d\d)",
)
_ANY_SPELLING = re.sub(r"\?P<\w+>", "?:", f"({'|'.join(SPELLINGS)}){TIME}")
SAMPLE = 50  # distinct texts that decide whether a column is worth reading as dates
CENTURY = 100
MONTHS, DAYS = 12, 31
CLOCK_HOURS = 12


def looks_like_dates(texts: pa.Array) -> bool:
    """Here and below, the texts are in lower case."""
    sample = texts[:SAMPLE]
    matches = int(as_mask(pc.match_substring_regex(sample, _ANY_SPELLING)).sum())
    return matches > len(sample) / 2


def read_dates(texts: pa.Array, day_first: bool | None, latest_year: int, year_first: bool = False) -> pd.Series:
    """NaT where a text is no date, or can be read in two ways while `day_first` is None."""
    pieces = [pd.Series(dtype="datetime64[us]")]
    for spelling in SPELLINGS:
        matching = _matching(texts, spelling)
        if matching.empty:
            continue
        parts = _parts(matching, spelling + TIME)
        if "first" in parts and year_first:
            parts = parts.assign(year=parts["first"].str.zfill(2), month=parts["second"], day=parts["year"])
        elif "first" in parts:
            parts = _ordered(parts, day_first)
        if len(parts):
            pieces.append(_moments(parts, latest_year))
    dates = pd.concat(pieces).reindex(range(len(texts)))
    return dates.where(dates.dt.year.between(datetime.MINYEAR, datetime.MAXYEAR))


def order_shown(texts: pa.Array) -> bool | None:
    """Whether the day comes first, by the numbers that are too large for a month, or else by dots between them."""
    matching = _matching(texts, IN_NUMBERS)
    if matching.empty:
        return None
    parts = _parts(matching, IN_NUMBERS + TIME)
    first_is_day = (parts["first"].astype(int) > MONTHS).sum()
    second_is_day = (parts["second"].astype(int) > MONTHS).sum()
    if first_is_day or second_is_day:
        return bool(first_is_day >= second_is_day)
    return True if (parts["mark"] == ".").all() else None


def two_way_date(texts: pa.Array) -> tuple[str, pd.Timestamp, pd.Timestamp] | None:
    """A text that gives one date with the day first, and another with the month first."""
    texts = pa.array(_matching(texts, IN_NUMBERS), pa.string())
    if not len(texts):
        return None
    one, other = (read_dates(texts, day_first, 2099) for day_first in (True, False))
    differ = one.index[one.notna() & other.notna() & (one != other)]
    return (texts[differ[0]].as_py(), one[differ[0]], other[differ[0]]) if len(differ) else None


def maybe_year_first(texts: pa.Array) -> tuple[str, pd.Timestamp] | None:
    """A text such as 24-01-15 with its date, if the first numbers look more like years than the last ones do."""
    matching = _matching(texts, IN_NUMBERS)
    if matching.empty:
        return None
    parts = _parts(matching, IN_NUMBERS + TIME)
    if (parts["first"].str.len() + parts["year"].str.len() != 4).any():
        return None
    dates = read_dates(pa.array(matching, pa.string()), None, 2068, year_first=True)
    years_vary_less = parts["first"].nunique() < parts["year"].nunique() or parts["first"].astype(int).max() > DAYS
    return (matching.iloc[0], dates[0]) if years_vary_less and dates.notna().all() else None


def _matching(texts: pa.Array, spelling: str) -> pd.Series:
    """Indexed by their places among the texts."""
    places = np.flatnonzero(as_mask(pc.match_substring_regex(texts, spelling + TIME)))
    return pd.Series(texts.take(places), places, dtype="str")


def _ordered(parts: pd.DataFrame, day_first: bool | None) -> pd.DataFrame:
    first, second = parts["first"].astype(int), parts["second"].astype(int)
    days_lead = pd.Series(bool(day_first), parts.index)
    if day_first is None:
        days_lead = (first > MONTHS) | (first == second) | ((parts["mark"] == ".") & (second <= MONTHS))
        parts = parts[days_lead | (second > MONTHS)]
        days_lead = days_lead[parts.index]
    day, month = parts["first"].where(days_lead, parts["second"]), parts["second"].where(days_lead, parts["first"])
    return parts.assign(day=day, month=month)


def _parts(texts: pd.Series, pattern: str) -> pd.DataFrame:
    """A column for each named group, missing where a text lacks it. Arrow cuts far faster than `str.extract`."""
    groups = pc.extract_regex(pa.array(texts), pattern)
    parts = pa.Table.from_struct_array(groups).to_pandas().set_axis(texts.index)
    return parts.mask(parts == "")


def _moments(parts: pd.DataFrame, latest_year: int) -> pd.Series:
    """Each row's parts are written out in one order, with the format that fits them. Zones become UTC.

    Left to work out each text's format by itself, pandas would take many times as long.
    """
    year = parts["year"].astype(int)
    year = year.where(parts["year"].str.len() > 2, latest_year - (latest_year - year) % CENTURY)
    texts = year.astype("str").str.zfill(4) + " " + parts["month"] + " " + parts["day"]
    formats = pd.Series("%Y %m %d" if parts["month"].iloc[0].isdigit() else "%Y %b %d", parts.index)
    if parts["hour"].notna().any():
        times, time_formats = _times(parts)
        texts += times
        formats += time_formats
    pieces = [
        pd.to_datetime(alike, format=pattern, errors="coerce", utc=True).dt.tz_localize(None).astype("datetime64[us]")
        for pattern, alike in texts.groupby(formats)
    ]
    return pd.concat(pieces)


def _times(parts: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each row's time of day, and its format."""
    parts = parts.fillna({"hour": "0", "minute": "0", "seconds": "0", "fraction": "0", "half": "", "zone": ""})
    hour = parts["hour"].astype(int)
    on_clock = (parts["half"] != "") & (hour <= CLOCK_HOURS)  # in 13:30 pm, the pm adds nothing
    hour = hour.mask(on_clock & (hour == 0), CLOCK_HOURS)  # 0:30 am is 12:30 am
    times = " " + hour.astype("str") + ":" + parts["minute"] + ":" + parts["seconds"] + "." + parts["fraction"]
    times += parts["half"].where(on_clock, "") + parts["zone"]
    formats = on_clock.map({True: " %I:%M:%S.%f%p", False: " %H:%M:%S.%f"})
    formats += (parts["zone"] != "").map({True: "%z", False: ""})
    return times, formats
