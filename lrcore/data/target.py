"""The column to predict: its classes, and which of two is the positive one."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from lrcore import limits
from lrcore.errors import DataError
from lrcore.grammar import listed
from lrcore.model import Ints
from lrcore.reading.distinct import spelled
from lrcore.reading.levels import Levels, as_levels, is_number, key
from lrcore.reading.questions import AmbiguityError, Choice, Question
from lrcore.reading.table import Table, require_columns

POSITIVE = {"1", "yes", "y", "true", "t", "positive", "pos", "+", "是", "阳性", "有", "ja", "oui", "si", "sí"}
NEGATIVE = {"0", "-1", "no", "n", "false", "negative", "neg", "-", "否", "阴性", "无", "nein", "non"}
MOST_SUGGESTED = 3


def read_classes(frame: pd.DataFrame, target: str) -> Levels:
    require_columns(frame, [target])
    column = frame[target]
    distinct = column.nunique()
    if is_number(column) and distinct > max(2, min(limits.CLASSES, len(column) / 2)):
        raise DataError(
            f"The target {target} looks continuous: it holds {distinct:,} different numbers in {len(column):,} rows. "
            "Logistic regression predicts a class, so choose another target. If it counts events, the table needs a "
            'column of totals, with the role "out of".'
        )
    classes = as_levels(column)
    limits.require(len(classes.labels), limits.CLASSES, f"classes in {target}", "Choose another target.")
    return classes


def once_dropped(columns: Sequence[str]) -> str:
    return f" once rows with missing values in {listed(columns)} are dropped" if columns else ""


def present_classes(classes: Levels, rows: Ints, cases: Ints, target: str, once: str = "") -> Levels:
    """The classes of `rows` alone, if there are enough of each. Each row stands for so many `cases`.

    `once` says which rows have been dropped, if any.
    """
    counts = np.bincount(classes.codes[rows], cases, len(classes.labels))
    if not len(rows):
        raise DataError(f"No row is left{once}." if once else f"No row is left: {target} is empty, or counts no case.")
    if np.count_nonzero(counts) < 2:
        only = classes.labels[counts.argmax()] + ("," if once else "")
        raise DataError(f"{target} has only one class, {only}{once}. Two or more are needed.")
    if rare := np.flatnonzero(counts == 1).tolist():
        names = listed([classes.labels[k] for k in rare])
        raise DataError(f"Class {names} of {target} is too rare: 1 row{once}. Each class needs at least 2.")
    present = np.flatnonzero(counts)
    codes = (np.cumsum(counts > 0) - 1)[classes.codes[rows]]
    return Levels(codes, [classes.labels[k] for k in present], [classes.values[k] for k in present])


def ask_about_a_lone_row(table: Table, target: str, classes: Levels, rows: Ints) -> None:
    """A class of one row cannot be trained and tested on. In a file it is usually a slip of the finger."""
    counts = np.bincount(classes.codes[rows], minlength=len(classes.labels))
    common = [classes.labels[k] for k in np.flatnonzero(counts > 1)]
    lone = np.flatnonzero(counts == 1)
    if not table.grid or not len(lone) or len(common) < 2:
        return
    field, label = table.schema[target], classes.labels[lone[0]]
    line = table.grid.lines[rows[classes.codes[rows] == lone[0]][0]]
    choices = [
        Choice(f"{label} means {other}", {"columns": {field.source: {"merge": {label: other}}}})
        for other in get_close_matches(label, common, n=MOST_SUGGESTED, cutoff=0)
    ]
    choices.append(Choice("Drop that row", {"columns": {field.source: {"missing": [*field.missing, label]}}}))
    cause = f"The class {label} of {target} has only one row, on line {line:,}, and each class needs at least 2."
    raise AmbiguityError([Question(cause, tuple(choices))])


def positive_last(classes: Levels, positive: Any = None, cases: Ints | None = None) -> Levels:
    """Of two classes, the positive one becomes class 1."""
    keys = [key(text) for text in classes.labels]
    if positive is not None and key(spelled(positive)) not in keys:
        raise DataError(f"There is no class {positive}. The classes are {listed(classes.labels)}.")
    if len(keys) != 2:
        return classes
    if positive is not None:
        swap = spelled(positive) != classes.labels[1] and key(spelled(positive)) == keys[0]
    elif all(type(value) in (int, float) for value in classes.values) and {*keys} == {"1", "2"}:
        swap = False  # a survey's coding: 1 is no and 2 is yes
    elif _negates(keys[0], keys[1]) or _negates(keys[1], keys[0]):
        swap = _negates(keys[1], keys[0])
    elif _leaning(keys[0]) != _leaning(keys[1]):
        swap = _leaning(keys[0]) > _leaning(keys[1])
    else:
        counts = np.bincount(classes.codes, cases, 2)
        swap = counts[0] < counts[1]  # the rarer class is usually the event
    if swap:
        return Levels(1 - classes.codes, classes.labels[::-1], classes.values[::-1])
    return classes


def _negates(text: str, other: str) -> bool:
    """As "not fire" does "fire"."""
    return bool(re.fullmatch(rf"(not|non|no|un|不|非|未|无)[\s_-]*{re.escape(other)}", text))


def _leaning(text: str) -> int:
    if text in POSITIVE:
        return 1
    if text in NEGATIVE:
        return -1
    return 0
