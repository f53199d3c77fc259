"""Dates in their usual spellings. Patterns cut a text into its parts, and pandas says what the parts mean."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_MONTH = r"(?P<month>[a-z]{3})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\.?"
_TIME = (
    r"(?:(?:[ t]|, )(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:\.(?P<fraction>\d{1,6})\d*)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|(?P<zone>[-+]\d\d:?\d\d))?)?$"
)
_SPELLINGS = (
    r"^(?P<year>\d{4})[-/.年] ?(?P<month>\d{1,2})[-/.月] ?(?P<day>\d{1,2})日?",
    r"^(?P<first>\d{1,2})(?P<mark>[-/.]) ?(?P<second>\d{1,2})[-/.] ?(?P<year>\d{4}|\d\d)",
    rf"^(?:[a-z]+, )?{_DAY}[- /]?{_MONTH}[- /,]*(?P<year>\d{{4}}|\d\d)",
    rf"^(?:[a-z]+, )?{_MONTH}[- /]{_DAY},?[- /](?P<year>\d{{4}}|\d\d)",
)
SAMPLE = 50  # distinct texts that decide whether a column is worth reading as dates
MONTHS = 12
CLOCK_HOURS = 12


def looks_like_dates(texts: pd.Series) -> bool:
    sample = texts.iloc[:SAMPLE].str.lower()
    matches = sum(int(sample.str.match(spelling + _TIME).sum()) for spelling in _SPELLINGS)
    return matches > len(sample) / 2


def read_dates(texts: pd.Series, day_first: bool | None) -> tuple[pd.Series, bool | None]:
    """The dates, NaT where a text is none; and the order that was assumed, if nothing in the texts settled it."""
    texts = texts.str.lower()
    pieces, assumed = [], None
    for spelling in _SPELLINGS:
        matching = texts[texts.str.match(spelling + _TIME)]
        if matching.empty:
            continue
        parts = _parts(matching, spelling + _TIME)
        if "first" in parts:
            days_lead = _order_shown(parts)
            if days_lead is None:
                dotted = bool(parts["mark"].iloc[0] == ".")
                days_lead = assumed = dotted if day_first is None else day_first
            if days_lead:
                parts = parts.rename(columns={"first": "day", "second": "month"})
            else:
                parts = parts.rename(columns={"first": "month", "second": "day"})
        pieces.append(_moments(parts))
    return pd.concat(pieces).reindex(texts.index), assumed


def _parts(texts: pd.Series, pattern: str) -> pd.DataFrame:
    """A column for each named group, missing where a text lacks it. Arrow cuts far faster than `str.extract`."""
    groups = pc.extract_regex(pa.array(texts), pattern)
    parts = pa.Table.from_struct_array(groups).to_pandas().set_axis(texts.index)
    return parts.mask(parts == "")


def _order_shown(parts: pd.DataFrame) -> bool | None:
    """Whether the day comes first, judged by the numbers that are too large for a month. None if there are none."""
    first_is_day = (parts["first"].astype(int) > MONTHS).sum()
    second_is_day = (parts["second"].astype(int) > MONTHS).sum()
    if not first_is_day and not second_is_day:
        return None
    return bool(first_is_day >= second_is_day)


def _moments(parts: pd.DataFrame) -> pd.Series:
    """Each row's parts are written out in one order, with the format that fits them. Zones become UTC.

    Left to work out each text's format by itself, pandas would take many times as long.
    """
    texts = parts["year"] + " " + parts["month"] + " " + parts["day"]
    formats = parts["year"].str.len().map({2: "%y", 4: "%Y"})
    formats += " %m %d" if parts["month"].iloc[0].isdigit() else " %b %d"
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
