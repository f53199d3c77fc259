"""Dates in their usual spellings."""

import pandas as pd

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\.?"
_TIME = (
    r"(?:(?:[ t]|, )(?P<time>\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|[-+]\d\d:?\d\d)?)?$"
)
_SPELLINGS = (
    r"^(?P<year>\d{4})[-/.年] ?(?P<month>\d{1,2})[-/.月] ?(?P<day>\d{1,2})日?",
    r"^(?P<first>\d{1,2})(?P<mark>[-/.]) ?(?P<second>\d{1,2})[-/.] ?(?P<year>\d{4}|\d\d)",
    rf"^(?:[a-z]+, )?(?P<day>{_DAY})[- /]?(?P<month>{_MONTH})[- /,]*(?P<year>\d{{4}}|\d\d)",
    rf"^(?:[a-z]+, )?(?P<month>{_MONTH})[- /](?P<day>{_DAY}),?[- /](?P<year>\d{{4}}|\d\d)",
)
_MONTHS = {
    name: str(n)
    for n, name in enumerate(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"], 1)
}


def looks_like_dates(texts: pd.Series) -> bool:
    sample = texts.iloc[:50].str.lower()
    return sum(int(sample.str.match(spelling + _TIME).sum()) for spelling in _SPELLINGS) > len(sample) / 2


def read_dates(texts: pd.Series, day_first: bool | None) -> tuple[pd.Series, bool | None]:
    """The dates, NaT where a text is none; and `day_first` if nothing in the texts settled the order."""
    texts, pieces, assumed = texts.str.lower(), [], None
    for spelling in _SPELLINGS:
        parts = texts[texts.str.match(spelling + _TIME)].str.extract(spelling + _TIME)
        if parts.empty:
            continue
        if "first" in parts:
            first, second = parts["first"].astype(int), parts["second"].astype(int)
            if (first > 12).any() or (second > 12).any():
                days_lead = (first > 12).sum() >= (second > 12).sum()
            else:
                assumed = days_lead = bool(parts["mark"].iloc[0] == ".") if day_first is None else day_first
            parts["day"], parts["month"] = (
                (parts["first"], parts["second"]) if days_lead else (parts["second"], parts["first"])
            )
        pieces.append(_assembled(parts))
    return pd.concat(pieces).reindex(texts.index), assumed


def _assembled(parts: pd.DataFrame) -> pd.Series:
    year = parts["year"].mask(
        parts["year"].str.len() == 2, (parts["year"] < "69").map({True: "20", False: "19"}) + parts["year"]
    )
    month = parts["month"].str[:3].replace(_MONTHS).str.zfill(2)
    day = parts["day"].str.rstrip("stndrh.").str.zfill(2)
    time = parts["time"].fillna("00:00").astype("str").str.replace(r"^(\d):", r"0\1:", regex=True)
    zone = (
        parts["zone"]
        .fillna("")
        .astype("str")
        .replace(
            {
                "z": "",
                "utc": "",
            }
        )
        .replace("", "+00:00")
    )
    moments = pd.to_datetime(
        year + "-" + month + "-" + day + "T" + time + zone, format="ISO8601", errors="coerce", utc=True
    )
    noon = time.str.startswith("12")
    shift = 12 * ((parts["half"] == "pm") & ~noon).astype(int) - 12 * ((parts["half"] == "am") & noon).astype(int)
    return (moments.dt.tz_localize(None) + pd.to_timedelta(shift, unit="h")).astype("datetime64[us]")
