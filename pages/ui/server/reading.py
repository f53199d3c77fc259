"""What a visitor has chosen about how a file is read, in a form that a link can hold.

A link holds nothing from the file, so a column is given by its place and a text by its digest.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from lrcore import limits
from lrcore.reading.delimited import ENCODINGS, SEPARATORS
from lrcore.reading.distinct import Distinct
from lrcore.settings import setting

_TRUTH = {"true": True, "false": False}
_MARKS = {"point": ".", "comma": ","}
MOST_KEPT = 500

# For each option of `read_table`, and then of one column, its values by their names in a link.
OPTIONS: dict[str, dict[str, Any]] = {
    "header": _TRUTH,
    "separator": {name: mark for mark, name in SEPARATORS.items()},
    "quotes": _TRUTH,
    "decimal": _MARKS,
    "day_first": _TRUTH,
    "encoding": {name: name for name in ENCODINGS if name != "ascii"},
}
_COLUMN_OPTIONS: dict[str, dict[str, Any]] = {
    "kind": {kind: kind for kind in ("number", "date", "text")},
    "decimal": _MARKS,
    "percent": {way: way for way in ("fraction", "number")},
    "bounds": _TRUTH,
    "day_first": _TRUTH,
    "year_first": _TRUTH,
    "match_case": _TRUTH,
}
_LISTS = ("missing", "not_missing")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8] if text else ""


@dataclass(frozen=True)
class Reading:
    """Whatever is not chosen here is worked out from the file."""

    sheet: int = setting(0, 1, 10_000)  # counted from 1, as its name is part of the file
    header: str = setting("", choices=tuple(OPTIONS["header"]))
    separator: str = setting("", choices=tuple(OPTIONS["separator"]))
    quotes: str = setting("", choices=tuple(OPTIONS["quotes"]))
    decimal: str = setting("", choices=tuple(OPTIONS["decimal"]))
    day_first: str = setting("", choices=tuple(OPTIONS["day_first"]))
    encoding: str = setting("", choices=tuple(OPTIONS["encoding"]))
    keep: tuple[int, ...] = setting((), high=MOST_KEPT, item=int)
    columns: tuple[str, ...] = setting((), high=limits.COLUMNS, item=str)  # place:option:value, such as 3:kind:text

    def options(self, *names: str) -> dict[str, Any]:
        return {option: OPTIONS[option].get(getattr(self, option)) for option in names}

    def grid_options(self) -> dict[str, Any]:
        options = self.options("header", "separator", "quotes", "encoding")
        return options | {"sheet": self.sheet - 1 if self.sheet else None, "keep": self.keep}

    def answered(self, options: Mapping[str, Any], names: list[str], words: dict[str, str]) -> "Reading":
        """With these options of `read_table`. `names` are the file's columns; `words` learns the texts by digest."""
        changes: dict[str, Any] = {}
        for option, value in options.items():
            if option == "columns":
                changes[option] = self._corrected(value, names, words)
            elif option == "keep":
                changes[option] = tuple(sorted(value))[:MOST_KEPT]
            else:
                changes[option] = _name(value, OPTIONS[option])
        return replace(self, **changes)

    def _corrected(self, columns: Mapping[str, Any], names: list[str], words: dict[str, str]) -> tuple[str, ...]:
        items = {item.rpartition(":")[0]: item.rpartition(":")[2] for item in self.columns}
        for name, correction in columns.items():
            for option, value in correction.items():
                key = f"{names.index(name) + 1}:{option}"
                if option in _COLUMN_OPTIONS:
                    items[key] = _name(value, _COLUMN_OPTIONS[option])
                elif option == "merge":  # merges add up, until none is given
                    pairs = _digests((text for pair in value.items() for text in pair), words)
                    items[key] = f"{items.get(key, '')}.{pairs}".strip(".") if value else ""
                else:
                    items[key] = _digests(value if option in _LISTS else [value], words)
        return tuple(f"{key}:{value}" for key, value in items.items())

    def corrections(self, cells: pd.DataFrame, words: dict[str, str]) -> dict[str, dict[str, Any]]:
        """`columns` for `read_table`. A text that this visitor did not type is looked up among the column's cells."""
        corrections: dict[str, dict[str, Any]] = {}
        for place, option, value in self._items(cells.shape[1]):
            correction = corrections.setdefault(cells.columns[place], {})
            if value in _COLUMN_OPTIONS.get(option, ()):
                correction[option] = _COLUMN_OPTIONS[option][value]
                continue
            digests = list(filter(None, value.split(".")))
            known = words
            if option != "name" and not words.keys() >= set(digests):
                known = {digest(text): text for text in Distinct.of(cells.iloc[:, place]).texts.to_pylist()} | words
            if option in _LISTS:
                correction[option] = [known[one] for one in digests if one in known]
            elif option == "merge":
                pairs = zip(digests[::2], digests[1::2], strict=False)
                correction[option] = {known[a]: known[b] for a, b in pairs if a in known and b in known}
            elif option == "name" and value in known:
                correction[option] = known[value]
        return {name: correction for name, correction in corrections.items() if correction}

    def new_names(self, names: list[str]) -> dict[str, str]:
        """For the digest of each name that a column was given, the name that it has among `names`."""
        return {value: names[place] for place, option, value in self._items(len(names)) if option == "name"}

    def _items(self, width: int) -> Iterable[tuple[int, str, str]]:
        for item in self.columns:
            place, option, value = [*item.split(":"), "", ""][:3]
            if place in map(str, range(1, width + 1)):
                yield int(place) - 1, option, value


def _name(value: object, values: dict[str, Any]) -> str:
    return next((name for name, other in values.items() if other == value), "")


def _digests(texts: Iterable[str], words: dict[str, str]) -> str:
    given = list(texts)
    words.update({digest(text): text for text in given})
    return ".".join(map(digest, given))
