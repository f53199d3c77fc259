"""Tables whose rows seem to stand for many cases each. Only their owner can say, so they are asked."""

import re
from typing import Any

import numpy as np
import pandas as pd

from lrcore.data.target import NEGATIVE, POSITIVE, read_classes
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.model import Floats
from lrcore.reading.levels import as_levels, as_numbers, is_number, key
from lrcore.reading.questions import AmbiguityError, Choice, Question
from lrcore.reading.roles import guess_target, is_named_like_a_target, numbers_the_rows
from lrcore.reading.table import Table

FEW_VALUES = 2 / 3  # of the rows
LEAST_FILLED = 0.1  # of all combinations; in a sparser table, cases seldom repeat anyway
WELL_FILLED = 0.5  # for a name that ordinary tables have too
LARGE_SHARE = 0.25  # of its total, which some row's events reach and a class's number does not
MOST_TRIED = 5  # columns with a telling name

_COUNT = re.compile(r"n|cnt|counts?|freq(uency|uencies)?|(n |num |number of )?(cases|obs|observations)|频数|人数")
_PERHAPS_A_COUNT = re.compile(r"w|wt|f?weights?|num|number|total|people|persons|\w+ (count|freq)")
_TOTAL = re.compile(
    r"n|m|number|out of|(sample|group|batch) size|population|总数"
    r"|(n |num |no |number |number of )?(total|trials|tested|exposed|treated|at risk|attempts)"
)
_EVENTS = re.compile(
    r"r|k|y|(n |num |no |number |number of )?"
    r"(events|success(es)?|failures|killed|dead|deaths|died|damaged|cases|positives?|affected|responders|yes)"
)


class CountsError(AmbiguityError):
    """Its answers are settings of the experiment, and no options for reading the file."""

    @property
    def as_ordinary(self) -> dict[str, Any]:
        """The answer that it is no table of counts."""
        return self.questions[0].choices[-1].options


def ask_about_counts(table: Table, preparation: Preparation) -> None:
    """Unless the table knows its own roles, or has been given some that settle it."""
    if table.known_target or preparation.features or preparation.count or preparation.out_of:
        return
    in_terms = [name for term in preparation.parsed_terms for name in term.columns]
    settled = {preparation.target, *preparation.numeric, *preparation.categories, *preparation.text, *in_terms}
    named = [name for name in table.frame if _is_named(name, _COUNT, _PERHAPS_A_COUNT, _TOTAL) and name not in settled]
    for name in named[:MOST_TRIED]:
        if question := _question(table, name, preparation):
            raise CountsError([question])


def _question(table: Table, name: str, preparation: Preparation) -> Question | None:
    target, choices, cause = preparation.target, [], ""
    if _whole_numbers(table.frame[name]) is None or table.roles[name].left_out == "a row counter":
        return None

    def choice(label: str, guessed: str, **options: Any) -> Choice:
        return Choice(label, options if target else {"target": guessed} | options)

    if _is_named(name, _TOTAL) and (events := _likely_events(table, name, target)):
        cause = f"“{events}” never exceeds “{name}”, so it looks like a number of events out of so many cases."
        choices.append(choice(f"“{events}” out of “{name}”", events, out_of=name))
    if _is_named(name, _COUNT, _PERHAPS_A_COUNT) and _counts_combinations(table, name):
        cause = f"No two rows agree in the other columns, so “{name}” looks like each row's number of cases."
        outcome = target or target_beside(table, name)
        choices.insert(0, choice(f"“{name}” counts the cases, and “{outcome}” is the target", outcome, count=name))
    if not choices:
        return None
    ordinary = Choice(f"“{name}” is an ordinary feature", {"numeric": [*preparation.numeric, name]})
    return Question(cause, (*choices, ordinary))


def _is_named(name: str, *patterns: re.Pattern[str]) -> bool:
    words = re.sub(r"[\s_.-]+", " ", name.lower()).strip()
    return any(pattern.fullmatch(words) for pattern in patterns)


def _whole_numbers(column: pd.Series) -> Floats | None:
    """If it holds 0, 1, 2 and so on, and not just 0 and 1."""
    if not is_number(column):
        return None
    values = as_numbers(column).astype(np.float64)
    known = values[~np.isnan(values)]
    return values if len(known) and known.min() >= 0 and known.max() > 1 and (known % 1 == 0).all() else None


def _counts_combinations(table: Table, count: str) -> bool:
    least = LEAST_FILLED if _is_named(count, _COUNT) else WELL_FILLED
    return _lists_combinations(table, _others(table, count), least) and table.frame[count].nunique() > 1


def _others(table: Table, *names: str) -> list[str]:
    return [name for name, role in table.roles.items() if name not in names and not numbers_the_rows(role)]


def _lists_combinations(table: Table, names: list[str], least_filled: float) -> bool:
    """Have these columns few values each, and a good share of their combinations, each just once?"""
    rows, combinations = len(table.frame), 1
    for name in names:
        values = table.frame[name].nunique(dropna=False)
        combinations *= values
        if values > FEW_VALUES * rows or combinations > rows / least_filled:
            return False
    return len(names) > 1 and not table.frame.duplicated(names).any()


def target_beside(table: Table, count: str) -> str:
    """A table of counts lists its columns in any order, so a yes or no says more than the last place."""
    frame = table.frame.drop(columns=count)
    guess = guess_target(frame, table.roles)
    answers = [name for name, column in frame.items() if column.nunique() == 2 and _is_yes_or_no(column)]
    return guess if is_named_like_a_target(guess) or guess in answers or not answers else answers[-1]


def _is_yes_or_no(column: pd.Series) -> bool:
    labels = {key(label) for label in as_levels(column).labels}
    return bool(labels & POSITIVE and labels & NEGATIVE)


def largest_share(table: Table, events: str, total: str) -> float:
    """That the events reach of their total in any row. It is 0 if they cannot be events among it."""
    if events == total or events not in table.frame:
        return 0.0
    happened, cases = _whole_numbers(table.frame[events]), _whole_numbers(table.frame[total])
    if happened is None or cases is None or (happened > cases).any():
        return 0.0
    return float(np.nan_to_num(happened / np.maximum(cases, 1)).max())


def events_among(table: Table, total: str) -> str:
    """The column that is likeliest to hold them, or "" if none can."""
    shares = {name: share for name in table.frame if (share := largest_share(table, name, total))}

    def merit(name: str) -> tuple[bool, bool, float]:
        steps = np.diff(np.unique(table.frame[name].dropna()))
        is_planned = len(steps) != 1 and len(set(steps)) <= 1  # as doses of 10, 20 and 30 are
        return _is_named(name, _EVENTS), not is_planned, shares[name]

    return max(shares, key=merit, default="")


def _likely_events(table: Table, total: str, target: str) -> str:
    """Any small number stays below a large one, so the table must also lack an ordinary target."""
    guess = target or table.target
    if is_named_like_a_target(guess) and not _is_named(guess, _EVENTS) and _has_classes(table, guess):
        return ""
    events = target or events_among(table, total)
    share, others = largest_share(table, events, total), _others(table, total, events)
    if not (share and others) or (share < LARGE_SHARE and _has_classes(table, events)):
        return ""
    if guess in (events, total) or not _has_classes(table, guess):
        return events
    if is_named_like_a_target(guess):
        return ""
    return events if _is_named(events, _EVENTS) or _lists_combinations(table, others, WELL_FILLED) else ""


def _has_classes(table: Table, name: str) -> bool:
    try:
        read_classes(table.frame, name)
    except DataError:
        return False
    return True
