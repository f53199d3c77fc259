"""A file's Schema, guessed once. What the file does not settle becomes a Question, never an assumption."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lrcore.grammar import listed
from lrcore.reading.dates import maybe_year_first, order_shown, two_way_date
from lrcore.reading.distinct import Distinct
from lrcore.reading.kinds import TRUTHS, bounds_in, kind_of, truths_among_numbers
from lrcore.reading.numbers import BOUND, CURRENCY, PERCENT
from lrcore.reading.questions import Choice, Question
from lrcore.reading.roles import is_free_text
from lrcore.reading.schema import MISSING, Field, Kind, as_typed
from lrcore.reading.spellings import spellings

Cells: TypeAlias = pd.Series | Distinct  # a Series holds cells that came as numbers or as dates
Correction = Mapping[str, Any]  # values for some of a Field's attributes

YEARS_AHEAD = 10  # a two-digit year may lie so far in the future, unless it is a birth's
FAR_LARGER = 10
_BIRTH = re.compile(r"(?i)birth|born|\bdob\b|geburt|naissance|出生|生日")
_CODES_LIKE = {"NA": r"^[A-Z]{2,5}$", "Na": r"^[A-Z][a-z]?$"}  # North America, and sodium
_NOT_CODES = frozenset({"yes", "no", "true", "false", "male", "pos", "neg", "low", "high", "pass", "fail"})
_CURRENCY_NAMES = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "CNY": "¥", "RMB": "¥", "元": "¥"}
MOST_LEVELS = 250  # in a column with more, no question about its words is worth asking


class Guesser:
    """`decimal` and `day_first` are the owner's answers, for the columns that do not show their own."""

    def __init__(
        self,
        columns: dict[str, Cells],
        corrections: Mapping[str, Correction],
        separator: str | None,
        decimal: str | None,
        day_first: bool | None,
    ) -> None:
        self._columns, self._corrections, self._separator = columns, corrections, separator
        self._kinds = {name: self._kind(name, cells) for name, cells in columns.items()}
        self._orders = {name: order_shown(cells.lower) for name, cells in self._texts_of("date").items()}
        marks = {cells.readings.evidence() for cells in self._texts_of("number").values()}
        self._decimal = decimal or _agreed(marks - {""})
        self._day_first = _agreed(set(self._orders.values()) - {None}) if day_first is None else day_first
        self._asked: dict[str, Question] = {}

    @property
    def questions(self) -> list[Question]:
        return list(self._asked.values())

    def field(self, name: str) -> Field:
        cells, correction = self._columns[name], self._corrections.get(name, {})
        field = Field(name, name, self._kinds[name])
        if isinstance(cells, Distinct):
            guess = {"number": self._number, "date": self._date, "text": self._text}[field.kind]
            field = guess(field, cells, correction)
        return _corrected(field, correction)

    def _kind(self, name: str, cells: Cells) -> Kind:
        if kind := self._corrections.get(name, {}).get("kind"):
            return kind
        return kind_of(cells) if isinstance(cells, Distinct) else as_typed(name, cells).kind

    def _texts_of(self, kind: Kind) -> dict[str, Distinct]:
        columns = self._columns.items()
        return {name: cells for name, cells in columns if self._kinds[name] == kind and isinstance(cells, Distinct)}

    def _ask(self, field: Field, cause: str, answers: dict[str, Correction]) -> None:
        choices = (Choice(label, {"columns": {field.source: answer}}) for label, answer in answers.items())
        self._asked.setdefault(f"column {field.source}", Question(f"In {field.source}, {cause}", tuple(choices)))

    def _number(self, field: Field, cells: Distinct, correction: Correction) -> Field:
        if truths_among_numbers(cells):
            return replace(field, merge=TRUTHS)
        if "bounds" not in correction and (bounds := bounds_in(cells)).any():
            (text,) = cells.examples(bounds, 1)
            cause = f"{cells.counts[bounds].sum():,} of the cells give only a bound, such as {text}."
            answers: dict[str, Correction] = {
                f"{text} is {re.sub(BOUND, '', text)}": {"bounds": True},
                f"{text} is missing": {"bounds": False},
                "The column is text": {"kind": "text"},
            }
            self._ask(field, cause, answers)
        if "percent" not in correction:
            self._check_percentages(field, cells)
        if "kind" not in correction:
            self._check_currencies(field, cells)
        if correction.get("bounds"):
            cells = cells.without(BOUND)
        if cells.readings.shows_both():
            field = replace(field, either_mark=True)
            if "decimal" not in correction and len(two_way := np.flatnonzero(cells.readings.ambiguous())):
                text, (point, comma) = cells.texts[two_way[0]].as_py(), cells.readings
                answers = {
                    _meaning(text, point[two_way[0]]): {"decimal": "."},
                    _meaning(text, comma[two_way[0]]): {"decimal": ","},
                }
                self._ask(field, f"both decimal marks are used, so {text} can be read in two ways.", answers)
        return replace(field, decimal=correction.get("decimal") or self._mark(field, cells))  # type: ignore[arg-type]

    def _mark(self, field: Field, cells: Distinct) -> str:
        point, comma = readings = cells.readings
        if mark := readings.evidence() or self._decimal:
            return mark
        two_way = np.flatnonzero(readings.ambiguous())
        if not len(two_way):
            return "." if self._separator == "," else ""
        has_comma = abs(point[two_way]) > abs(comma[two_way])
        needs_asking = self._separator == ";" or _looks_grouped(cells, two_way[~has_comma])
        if not needs_asking and (self._separator == "," or not has_comma.any()):
            return "."
        first = two_way[0]
        text = cells.texts[first].as_py()
        choices = (
            Choice(_meaning(text, point[first]), {"decimal": "."}),
            Choice(_meaning(text, comma[first]), {"decimal": ","}),
        )
        cause = f"In {field.source}, {text} can be read in two ways, and nothing in the file shows which is meant."
        self._asked.setdefault("decimal", Question(cause, choices))
        return ""

    def _check_percentages(self, field: Field, cells: Distinct) -> None:
        marked = cells.matching(PERCENT)
        if not marked.any():
            return
        values = cells.readings.either()
        bare = ~marked & (abs(values) > 1)  # 0.5 beside 45% is a fraction
        if bare.any():
            (percentage,), (number,) = cells.examples(marked, 1), cells.examples(bare, 1)
            value = values[marked][0]
            answers: dict[str, Correction] = {
                f"{percentage} is {100 * value:.12g}": {"percent": "number"},
                f"{percentage} is {value:.12g}": {"percent": "fraction"},
            }
            self._ask(field, f"{percentage} stands beside {number}, which has no percent sign.", answers)

    def _check_currencies(self, field: Field, cells: Distinct) -> None:
        priced = pd.Series(cells.texts.filter(cells.matching(CURRENCY)), dtype="str")
        signs = priced.str.extract(f"({CURRENCY})")[0].replace(_CURRENCY_NAMES).drop_duplicates()
        if len(signs) > 1:
            one, other = priced[signs.index[:2]]
            answers: dict[str, Correction] = {
                "Ignore the currencies": {"kind": "number"},
                "The column is text": {"kind": "text"},
            }
            self._ask(field, f"{one} and {other} are in different currencies.", answers)

    def _date(self, field: Field, cells: Distinct, correction: Correction) -> Field:
        if "year_first" not in correction and (found := maybe_year_first(cells.lower)):
            text, date = found
            answers: dict[str, Correction] = {
                f"{text} is in {date.year}": {"year_first": True},
                "The year comes last": {"year_first": False},
            }
            self._ask(field, f"{text} may begin with its year.", answers)
        day_first = self._orders[field.source]
        if day_first is None:
            day_first = self._day_first
        settled = day_first is not None or "day_first" in correction or correction.get("year_first")
        if not settled and (example := two_way_date(cells.lower)):
            text, as_day_first, as_month_first = example
            choices = (
                Choice(f"{text} is {as_day_first.day} {as_day_first:%B}", {"day_first": True}),
                Choice(f"{text} is {as_month_first.day} {as_month_first:%B}", {"day_first": False}),
            )
            cause = f"In {field.source}, {text} can be read in two ways, and no date shows whether the day comes first."
            self._asked.setdefault("day_first", Question(cause, choices))
        latest_year = datetime.date.today().year
        if not _BIRTH.search(field.source):
            latest_year += YEARS_AHEAD
        return replace(field, day_first=day_first, latest_year=latest_year)

    def _text(self, field: Field, cells: Distinct, correction: Correction) -> Field:
        merge, doubtful = spellings(cells)
        few = len(cells.texts) <= MOST_LEVELS
        if few and doubtful and "match_case" not in correction and not is_free_text(field.read(cells).values):
            answers: dict[str, Correction] = {
                f"{listed(doubtful)} are different": {"match_case": True},
                "They are the same": {"match_case": False},
            }
            self._ask(field, f"{listed(doubtful)} differ only in their capitals.", answers)
        if few and not {"missing", "not_missing"} & correction.keys() and (na := self._na_as_a_code(cells)):
            others = listed(cells.examples(~cells.among(MISSING), 3))
            answers = {f"{na} is a value": {"not_missing": [na]}, f"{na} is missing": {"missing": [na]}}
            self._ask(field, f"{na} stands among codes such as {others}.", answers)
        decimal: Any = self._decimal or "."  # for the owner who makes it a number after all
        return replace(field, decimal=decimal, merge={} if correction.get("match_case") else merge)

    def _na_as_a_code(self, cells: Distinct) -> str:
        """Its spelling, if it may be one. A file with NA among its numbers has shown what it means by it."""
        words = ~cells.among(MISSING)
        if not cells.among(["na"]).any() or cells.among(_NOT_CODES).any() or not words.any():
            return ""
        for na, like in _CODES_LIKE.items():
            among_numbers = any(numbers.matching(f"^{na}$").any() for numbers in self._texts_of("number").values())
            if cells.matching(f"^{na}$").any() and cells.matching(like)[words].all() and not among_numbers:
                return na
        return ""


def _agreed(votes: set[Any]) -> Any:
    return next(iter(votes)) if len(votes) == 1 else None


def _meaning(text: str, value: float) -> str:
    """To say that 3.262 is 3.262 would show nothing."""
    if f"{value:.12g}" == text:
        return f"{text} is about {value:.0f}"
    return f"{text} is {value:.12g}"


def _looks_grouped(cells: Distinct, pointed: np.ndarray) -> bool:
    """As 1.250 does beside 933: a program that wrote 933 would have written 1.25, and the sizes are far apart."""
    values = cells.readings.point
    whole = np.flatnonzero(cells.matching(r"^[-+]?[1-9]\d{0,2}$") & ~cells.typed)
    if not len(pointed) or not len(whole):
        return False
    padded = cells.matching(r"\.\d\d0$")[pointed].any()
    return bool(padded or np.median(abs(values[whole])) > FAR_LARGER * np.median(abs(values[pointed])))


def _corrected(field: Field, correction: Correction) -> Field:
    """The owner's merges come on top of the guessed ones."""
    changes = dict(correction)
    own = changes.pop("merge", {})
    merge = dict(field.merge)
    for spelling, meaning in own.items():
        meaning = merge.get(meaning, meaning)
        merge = {text: meaning if old == spelling else old for text, old in merge.items()} | {spelling: meaning}
    return replace(field, **changes, merge=merge)
