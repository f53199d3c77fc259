"""What each column is for: a number, a category, the target, or something to leave out."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.levels import as_numbers, is_number, is_quantity

MOST_LEVELS = 100
_ID_NAME = re.compile(r"(?i:(^|[\s_.-])(id|key|uuid|code number)$|^id[\s_.-]|编号|序号)|[a-z]I[dD]$")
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
    if is_number(column):
        values = as_numbers(column)
        values = values[~np.isnan(values)] if np.isnan(values).any() else values
        present, constant = len(values), not len(values) or values.min() == values.max()
    else:
        present, distinct = int(column.count()), column.nunique()
        constant = distinct == 1
    if present < len(column) / 2:
        return "mostly empty" if present else "empty"
    if constant:
        return "constant"
    if column.dtype.kind == "M":
        return "a date"
    if is_number(column):
        named = bool(_ID_NAME.search(name) or _COUNTER_NAME.match(name))
        if (
            (named or present >= 20)
            and values[-1] - values[0] == present - 1
            and values[0] % 1 == 0
            and (np.diff(values) == 1).all()
        ):
            return "a row counter"
        if named and (values % 1 == 0).all() and len(np.unique(values)) >= 0.9 * present:
            long_codes = name == "column 1" and values.min() >= 5000  # a file without a header often starts with them
            if _ID_NAME.search(name) or long_codes or (np.diff(values) > 0).all():
                return "an identifier"
        return ""
    if (distinct == present >= 5) or distinct > max(20, present / 2):
        return "free text" if column.dropna().iloc[:100].astype(str).str.count(" ").mean() >= 2 else "an identifier"
    return f"{distinct:,} different values" if distinct > MOST_LEVELS else ""


def guess_target(frame: pd.DataFrame, roles: dict[str, Role]) -> str:
    """A telling name, else the last or first column, if it holds few values."""
    if frame.shape[1] < 2:
        raise DataError("The table has only one column; a target and a feature are needed. Check the separator.")
    distinct = {name: frame[name].nunique() for name in frame}
    most = min(limits.CLASSES, max(2, len(frame) / 2))

    def merit(place: int) -> tuple[bool, ...]:
        name = frame.columns[place]
        count, role, at_an_end = distinct[name], roles[name], place in (0, frame.shape[1] - 1)
        possible, named = 2 <= count <= most and not role.left_out, bool(_TARGET_NAME.match(name))
        label_like = possible and (count == 2 or not role.numeric)
        few_at_an_end = possible and at_an_end and count <= 10
        return (
            named and possible,
            named and count <= limits.CLASSES,
            at_an_end and label_like,
            few_at_an_end,
            label_like,
            possible,
        )

    return str(frame.columns[max(reversed(range(frame.shape[1])), key=merit)])
