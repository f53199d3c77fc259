"""A logistic regression model from lrcore. It needs only Python's standard library.

A row is a dict of column name: cell. Cells may be numbers and dates, or text as in the file that was trained on.
"""

import datetime
import functools
import itertools
import math
import re
import unicodedata
from decimal import Decimal
from numbers import Real
from typing import Any

MODEL: dict[str, Any] = {}
PATTERNS: dict[str, Any] = {}


def score(row: dict[str, Any]) -> dict[str, Any]:
    """The prediction, each class's probability, and a flag that says what was wrong with the row, if anything."""
    classes = MODEL["classes"]
    by_key = {str(name).strip().lower(): cell for name, cell in row.items()}
    inputs, problems = _inputs(row, by_key)
    words = _words(row, by_key)
    p = None if inputs is None else _probabilities(inputs, words)
    if inputs is not None and not p:
        problems = ["a value is too large to score"]
    prediction = None
    if p and len(classes) == 2:
        prediction = classes[p[1] > MODEL["threshold"]]
    elif p:
        prediction = classes[p.index(max(p))]
    shares = {f"p({label})": p[k] if p else None for k, label in enumerate(classes)}
    return {"prediction": prediction, **shares, "flag": "; ".join(problems)}


def predict(row: dict[str, Any]) -> str:
    """Raises ValueError for a row that cannot be scored, as `predict_proba` does."""
    return _scored(row)["prediction"]


def predict_proba(row: dict[str, Any]) -> dict[str, float]:
    scored = _scored(row)
    return {label: scored[f"p({label})"] for label in MODEL["classes"]}


def _scored(row: dict[str, Any]) -> dict[str, Any]:
    scored = score(row)
    if scored["prediction"] is None:
        raise ValueError(scored["flag"])
    return scored


def _probabilities(inputs: list[float], words: list[int]) -> list[float] | None:
    centre, spread = MODEL["centre"], MODEL["spread"]
    shaped = [math.log(x) if j in MODEL["logs"] else x for j, x in enumerate(inputs)]
    shaped += [_bend(inputs[bend["input"]], bend["knots"], bend["cubics"]) for bend in MODEL["bends"]]
    terms = [(x - centre[j]) / spread[j] for j, x in enumerate(shaped)]
    for product in MODEL["products"]:
        terms.append((math.prod(terms[j] for j in product) - centre[len(terms)]) / spread[len(terms)])
    present = [*enumerate(terms), *((place, 1.0) for place in words)]
    scores = [w[0] + sum(w[j + 1] * x for j, x in present) for w in MODEL["weights"]]
    if not all(map(math.isfinite, scores)):
        return None
    if len(scores) == 1:  # the sigmoid is a softmax against a score of 0
        scores = [0.0, *scores]
    odds = [math.exp(z - max(scores)) for z in scores]
    return [share / sum(odds) for share in odds]


def _bend(x: float, knots: list[float], cubics: list[list[float]]) -> float:
    """A natural spline: a cubic between each two knots, and straight beyond the outer ones."""
    inside = min(max(x, knots[0]), knots[-1])
    piece = sum(knot <= inside for knot in knots[1:-1])
    (a, b, c, d), t = cubics[piece], inside - knots[piece]
    return ((a * t + b) * t + c) * t + d + (x - inside) * ((3 * a * t + 2 * b) * t + c)


def _words(row: dict[str, Any], by_key: dict[str, Any]) -> list[int]:
    """The places, among the terms, of the known words that the row's messages hold."""
    found = []
    for column, places in zip(MODEL["texts"], _word_places(), strict=True):
        message = _text(_value(_cell(row, by_key, column), column)[0])
        words = re.findall(PATTERNS["word"], unicodedata.normalize("NFKC", message).replace("’", "'").lower())
        found += sorted({places[word] for word in words if word in places})
    return found


@functools.cache
def _word_places() -> list[dict[str, int]]:
    """Each text column's words follow the other terms."""
    places = itertools.count(len(MODEL["centre"]))
    return [{word: next(places) for word in column["words"]} for column in MODEL["texts"]]


def _inputs(row: dict[str, Any], by_key: dict[str, Any]) -> tuple[list[float] | None, list[str]]:
    """The row's numbers and categories as numbers, or None if it cannot be scored; and its problems."""
    inputs, problems, scorable = [], [], True
    for column in MODEL["columns"]:
        name, levels, cell = column["name"], column["levels"], _cell(row, by_key, column)
        value, unreadable = _value(cell, column)
        if value is None:
            problem = f"{name} has the unreadable value {_text(cell)[:40]}" if unreadable else f"{name} is missing"
            problems.append(f"{problem} and was filled in" if MODEL["impute"] else problem)
            scorable = scorable and MODEL["impute"]
            value = levels[column["typical"]] if levels else column["typical"]
        if levels:
            if _text(value) not in levels:
                problems.append(f"{name} has the unseen category {_text(cell)[:40]}")
                scorable = False
            inputs += [float(_text(value) == level) for level in levels[1:]]
        elif isinstance(value, datetime.datetime):
            inputs.append((value - datetime.datetime(1970, 1, 1)) / datetime.timedelta(days=1))
        else:
            inputs.append(value)
        if column["log"] and inputs[-1] <= 0:
            problems.append(f"{name} is at or below 0, so it has no log")
            scorable = False
    return (inputs if scorable else None), problems


def _cell(row: dict[str, Any], by_key: dict[str, Any], column: dict[str, Any]) -> Any:
    names = column["source"], column["name"]
    cells = [row[name] for name in names if name in row]
    cells += [by_key[name.lower()] for name in names if name.lower() in by_key]
    if not cells:
        raise ValueError(f"The model needs the column {column['name']}, which this row lacks.")
    return cells[0]


def _text(cell: Any) -> str:
    if cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "NaN", "NaT", "<NA>")):
        return ""
    if isinstance(cell, datetime.date):
        return cell.isoformat().removesuffix("T00:00:00")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _value(cell: Any, column: dict[str, Any]) -> tuple[Any, bool]:
    """None if it is missing, and whether that is because it could not be read."""

    def key(text: str) -> str:
        return text if column["match_case"] else unicodedata.normalize("NFKC", text).casefold()

    text = _text(cell)
    text = {key(spelling): meaning for spelling, meaning in column["merge"].items()}.get(key(text), text)
    if text.lower() in column["missing_codes"]:
        return None, False
    if column["kind"] == "text":
        return text, False
    value: Any = None
    if column["kind"] != "date":
        value = _number(text, column, typed=isinstance(cell, Real | Decimal))
    if value is None and column["kind"] != "number":
        value = _date(text.lower(), column)
    if value in column["missing_numbers"]:
        return None, False
    return value, value is None


def _number(text: str, column: dict[str, Any], typed: bool) -> float | None:
    if len(text) > PATTERNS["longest"]:
        return None
    if column["bounds"]:
        text = re.sub(PATTERNS["bound"], "", text)
    if column["percent"] == "number":
        text = re.sub(PATTERNS["percent"], "", text)
    point, comma = _readings(text)
    if typed:
        return point
    if (column["either_mark"] or not column["decimal"]) and (point is None or comma is None):
        return comma if point is None else point
    if not column["decimal"] and abs(point or 0) > abs(comma or 0):  # 1,234, which the training data did not settle
        return None
    return comma if column["decimal"] == "," else point


def _readings(text: str) -> tuple[float | None, float | None]:
    """If the decimal mark is a point, and if it is a comma."""
    if re.match(PATTERNS["plain"], text, re.ASCII):
        could_group = "." not in text or re.match(PATTERNS["one_group"], text)
        return _finite(text), _finite(text.replace(".", "")) if could_group else None
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in PATTERNS["tidying"]:
        text = re.sub(pattern, replacement, text)
    return _grouped(text, ".", ","), _grouped(text, ",", ".")


def _grouped(text: str, decimal: str, thousands: str) -> float | None:
    if not re.match(PATTERNS["grouped"].replace("T", "\\" + thousands).replace("D", "\\" + decimal), text, re.ASCII):
        return None
    for old, new in (thousands, ""), (" ", ""), ("'", ""), (decimal, "."), ("%", "e-2"):
        text = text.replace(old, new)
    return _finite(text)


def _finite(text: str) -> float | None:
    return float(text) if math.isfinite(float(text)) else None


def _date(text: str, column: dict[str, Any]) -> datetime.datetime | None:
    found = next(filter(None, (re.match(pattern, text, re.ASCII) for pattern in PATTERNS["dates"])), None)
    if not found:
        return None
    parts = {name: part for name, part in found.groupdict().items() if part}
    if "first" in parts and column["year_first"]:
        parts |= {"year": parts["first"].zfill(2), "month": parts["second"], "day": parts["year"]}
    elif "first" in parts:
        first, second, day_first = int(parts["first"]), int(parts["second"]), column["day_first"]
        if day_first is None:
            day_first = first > 12 or first == second or (parts["mark"] == "." and second <= 12)
            if not day_first and second <= 12:  # it can be read in two ways
                return None
        parts["day"], parts["month"] = (first, second) if day_first else (second, first)
    year, latest, hour = int(parts["year"]), column["latest_year"], int(parts.get("hour", 0))
    if len(parts["year"]) == 2:
        year = latest - (latest - year) % 100
    if "half" in parts and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    month = "%m" if str(parts["month"]).isdigit() else "%b"
    clock = f"{hour}:{parts.get('minute', 0)}:{parts.get('seconds', 0)}.{parts.get('fraction', 0)}"
    try:
        written = f"{year:04} {parts['month']} {parts['day']} {clock}{parts.get('zone', '+0000')}"
        moment = datetime.datetime.strptime(written, f"%Y {month} %d %H:%M:%S.%f%z")
        return moment.astimezone(datetime.timezone(datetime.timedelta(0))).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
