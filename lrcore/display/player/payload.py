"""What static/model.js needs to score a row from given weights, and to name what goes into the score."""

import base64
import math
from collections import Counter
from typing import Any

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.data.terms import POWERS
from lrcore.display import formats
from lrcore.model import Floats
from lrcore.model.rows import Matrix, dense

MOST_TERMS = 100  # that the equation spells out
USUAL_DIGITS, MOST_DIGITS = 3, 12


def packed(values: Floats, layout: str = "<f8") -> str:
    """By default every bit of each number, so that the browser makes the same mistakes as Python."""
    return base64.b64encode(np.ascontiguousarray(values, layout).tobytes()).decode()


def model(dataset: Dataset, X: Matrix, weights: Floats) -> dict[str, Any]:
    """`X` has the terms of the drawn rows, and `weights` a matrix for each frame."""
    terms, others = dataset.terms, len(dataset.terms.centre)
    return {
        "classes": len(dataset.classes),
        "weights": packed(weights, "<f4" if terms.vocabularies else "<f8"),
        "rows": packed(dense(X[:, :others])),
        "vocabularies": [vars(vocabulary) for vocabulary in terms.vocabularies],
        "present": X[:, others:].tolil().rows.tolist() if terms.vocabularies else [],
        "centre": terms.centre,
        "spread": terms.spread,
        "products": terms.products,
        "columns": [
            {"name": column.name, "levels": column.levels, "date": _is_date(dataset, column.name)}
            for column in terms.columns
        ],
    }


def equation(dataset: Dataset, X: Floats, weights: Floats, products: bool = True) -> dict[str, Any]:
    """For each score, its terms from the one that matters most under `weights` to the one that matters least."""
    digits = _digits(dataset, X)
    names = _term_names(dataset, digits)[: None if products else len(dataset.terms.inputs)]
    sizes = abs(weights[:, 1:]) * X.std(axis=0)
    order = np.argsort(-sizes[:, : len(names)], kind="stable")[:, :MOST_TERMS]
    return {"names": names, "order": order.tolist(), "digits": digits}


def _is_date(dataset: Dataset, name: str) -> bool:
    return dataset.schema[name].kind == "date"


def _digits(dataset: Dataset, X: Floats) -> int:
    """A column that lies far from 0, like a year, nearly cancels the intercept. Both then need more digits."""
    raw = dataset.terms.raw(X)
    varies = np.ptp(raw, axis=0) > 0
    distance = np.max(abs(raw.mean(axis=0))[varies] / raw.std(axis=0)[varies], initial=1.0)
    return min(MOST_DIGITS, USUAL_DIGITS + round(math.log10(distance)))


def _term_names(dataset: Dataset, digits: int) -> list[str]:
    """Products are of the distances from the mean. Multiplied out, they would be huge terms that nearly cancel."""
    terms, names = dataset.terms, []
    for name, column in zip(terms.inputs, terms.owners, strict=True):
        if column.levels:
            names.append(f"[{name}]")
        elif _is_date(dataset, name):
            names.append(f"{name} (days since 1970)")
        else:
            names.append(name)

    def factor(j: int) -> str:
        centre = terms.centre[j]
        if not centre:
            return names[j]
        return f"({names[j]} {'−' if centre > 0 else '+'} {formats.number(abs(centre), digits)})"

    factors = [factor(j) for j in range(len(names))]
    for product in terms.products:
        names.append(" × ".join(factors[j] + POWERS[power] for j, power in Counter(product).items()))
    return names
