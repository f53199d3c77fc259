"""What each column is for: a number, a category, the target, or something to leave out."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore import limits
from lrcore.errors import DataError
from lrcore.model import Floats
from lrcore.reading.levels import as_numbers, is_number, is_quantity

MOST_LEVELS = 100
LEAST_COUNTER_ROWS = 20  # for a run of 1, 2, 3 that is not named like a counter
LEAST_SERIAL = 100
ROW_NAME_SPREAD = 10
DISTINCT_SHARE = 0.9  # of an identifier's numbers
LONG_CODE = 5000  # the least of a column of codes, unlike ages or years
LEAST_UNIQUE_ROWS = 5  # fewer words may all differ by chance
FEW_WORDS = 20  # so few different words are a category, however short the table
FREE_TEXT_ROWS, FREE_TEXT_SPACES = 100, 2  # the rows looked at, and their mean number of spaces
FREE_TEXT_CHARACTERS = 5  # or of Chinese and Japanese characters, of which a name has fewer
FREE_TEXT = "free text"
FEW_CODES = 7
FEW_CLASSES, VERY_FEW_CLASSES = 10, 5
_THINGS = (
    "customer|cust|client|user|patient|subject|participant|respondent|student|employee|member|passenger|person|account"
    "|order|invoice|loan|policy|claim|ticket|case|record|sample|serial|transaction|product|item|phone"
)
_ID_NAME = re.compile(
    rf"(?i:(^|[\s_.-])(id|key|uuid|code[\s_]number)$|^id[\s_.-]|({_THINGS})[\s_.-]*(id|no|nr|num|number|code|#)\.?$)"
    r"|编号|序号|[a-z]I[dD]$"
)
_MEASURE_NAME = re.compile(r"(?i)\b(age|years?|months?|weeks?|days?|hours?|time|dose|score|temp\w*)\b|年龄")
_COUNTER_NAME = re.compile(
    r"(?i)^(column \d+|unnamed.*|#|i|n|nr|no\.?|num|number|obs|case|index|idx|counter|seq|serial|(row|record).*)$"
)
_TARGET_NAME = re.compile(
    r"(?i)^(y|target|labels?|class|outcome|result|response|diagnosis|species|churn(ed)?|default(ed)?|survived"
    r"|admit(ted)?|fraud|spam|exited|attrition|标签|类别|结果|目标|是否.*)$"
)


class Role(NamedTuple):
    numeric: bool
    left_out: str = ""  # why it is not a feature by default


def guess_roles(frame: pd.DataFrame) -> dict[str, Role]:
    roles = {name: Role(is_quantity(column), _why_not(str(name), column)) for name, column in frame.items()}
    if sum(not role.left_out for role in roles.values()) < 2:  # beside the target alone, 1, 2, 3 ... is the feature
        for name, role in roles.items():
            if role.left_out == "a row counter" and not (_ID_NAME.search(str(name)) or _COUNTER_NAME.match(str(name))):
                roles[name] = Role(True)
    return roles


def _why_not(name: str, column: pd.Series) -> str:
    """Why the column is no feature by default, or "" if it is one."""
    if is_number(column):
        values = as_numbers(column)
        if np.isnan(values).any():
            values = values[~np.isnan(values)]
        return _too_empty(len(values), len(column)) or _why_not_numbers(name, values)
    present = int(column.count())
    return _too_empty(present, len(column)) or _why_not_others(column, present)


def _too_empty(present: int, rows: int) -> str:
    if present >= rows / 2:
        return ""
    return "mostly empty" if present else "empty"


def _why_not_numbers(name: str, values: Floats) -> str:
    if not len(values) or values.min() == values.max():
        return "constant"
    named = bool(_ID_NAME.search(name) or _COUNTER_NAME.match(name))
    if _counts_up(values) and (named or _could_number_rows(name, values)):
        return "a row counter"
    if named and (values % 1 == 0).all() and len(np.unique(values)) >= DISTINCT_SHARE * len(values):
        long_codes = name == "column 1" and values.min() >= LONG_CODE  # a file without a header often starts with them
        if _ID_NAME.search(name) or long_codes or _shuffled_row_names(values) or (np.diff(values) > 0).all():
            return "an identifier"
    return ""


def _could_number_rows(name: str, values: Floats) -> bool:
    """Row numbers start at 0 or 1, and serial numbers high up. Sorted ages do neither."""
    if len(values) < LEAST_COUNTER_ROWS or _MEASURE_NAME.search(name.replace("_", " ")):
        return False
    return bool(values[0] in (0, 1) or values[0] >= LEAST_SERIAL)


def _shuffled_row_names(values: Floats) -> bool:
    """All differ, and they are spread no wider than a sample's row numbers would be."""
    if len(values) < LEAST_COUNTER_ROWS or len(np.unique(values)) < len(values):
        return False
    return bool(values.min() >= 0 and values.max() <= ROW_NAME_SPREAD * len(values))


def _counts_up(values: Floats) -> bool:
    ends_fit = values[0] % 1 == 0 and values[-1] - values[0] == len(values) - 1  # settles most columns at once
    return bool(ends_fit and (np.diff(values) == 1).all())


def _why_not_others(column: pd.Series, present: int) -> str:
    distinct = column.nunique()
    if distinct == 1:
        return "constant"
    if column.dtype.kind == "M":
        return "a date"
    all_differ = distinct == present and present >= LEAST_UNIQUE_ROWS
    if all_differ or distinct > max(FEW_WORDS, present / 2):
        return FREE_TEXT if _is_prose(column) else "an identifier"
    if distinct > MOST_LEVELS:
        return FREE_TEXT if _is_prose(column) else f"{distinct:,} different values"
    return ""


def numbers_the_rows(role: Role) -> bool:
    return role.left_out in ("a row counter", "an identifier")


def is_named_like_a_target(name: str) -> bool:
    return bool(_TARGET_NAME.match(name))


def has_few_whole_values(column: pd.Series) -> bool:
    """Such a number may be a category's code. With two values it is the same either way."""
    if not is_number(column):
        return False
    values = column.dropna().unique()
    return 2 < len(values) <= min(FEW_CODES, len(column) / 2) and bool((values % 1 == 0).all())


def is_free_text(column: pd.Series) -> bool:
    return not is_number(column) and _why_not_others(column, int(column.count())) == FREE_TEXT


def _is_prose(column: pd.Series) -> bool:
    texts = column.dropna().iloc[:FREE_TEXT_ROWS].astype(str).str
    return texts.count(" ").mean() >= FREE_TEXT_SPACES or texts.count("[ぁ-ヿ一-鿿]").mean() >= FREE_TEXT_CHARACTERS


def guess_target(frame: pd.DataFrame, roles: dict[str, Role]) -> str:
    """A telling name, else the last or first column, if it holds few values."""
    if frame.shape[1] < 2:
        raise DataError("The table has only one column; a target and a feature are needed. Check the separator.")
    distinct = {name: frame[name].nunique() for name in frame}
    most = min(limits.CLASSES, max(2, len(frame) / 2))

    def merit(place: int) -> tuple[bool, ...]:
        name = frame.columns[place]
        count, role = distinct[name], roles[name]
        at_an_end = place in (0, frame.shape[1] - 1)
        possible = 2 <= count <= most and not role.left_out
        named = is_named_like_a_target(name)
        label_like = possible and (count == 2 or not role.numeric)
        few_at_an_end = possible and at_an_end and count <= FEW_CLASSES
        return (
            named and possible,
            named and count <= limits.CLASSES,
            at_an_end and label_like and count <= VERY_FEW_CLASSES,
            at_an_end and label_like,
            few_at_an_end,
            label_like,
            possible,
        )

    best = max(reversed(range(frame.shape[1])), key=merit)  # among equals, the last column
    return str(frame.columns[best])
