"""A scoring function that needs nothing installed: standalone.py, with one model filled in.

Users' names and labels enter the source only through repr, so they stay text.
"""

import inspect
from pprint import pformat
from typing import Any

from lrcore.data.curves import spline
from lrcore.data.encoding import Column
from lrcore.data.terms import Terms
from lrcore.data.words import WORD
from lrcore.export import standalone
from lrcore.predictor import Predictor
from lrcore.reading import dates, numbers
from lrcore.reading.schema import Field

_PATTERNS = {
    "plain": numbers.PLAIN,
    "one_group": numbers.ONE_GROUP,
    "grouped": numbers.GROUPED,
    "tidying": numbers.TIDYING,
    "bound": numbers.BOUND,
    "percent": numbers.PERCENT,
    "longest": numbers.LONGEST,
    "dates": [spelling + dates.TIME for spelling in dates.SPELLINGS],
    "word": WORD,
}
_BLANKS = "MODEL: dict[str, Any] = {}\nPATTERNS: dict[str, Any] = {}\n"


def scoring_function(model: Predictor) -> str:
    terms = model.terms
    content = {
        "classes": list(model.classes),
        "threshold": float(model.threshold),
        "impute": model.impute,
        "columns": [_column(column, model.schema[column.name]) for column in terms.columns],
        "logs": terms.logged,
        "bends": _bends(terms),
        "products": terms.products,
        "texts": [_field(model.schema[text.name]) | {"words": list(text.words)} for text in terms.vocabularies],
        "centre": terms.centre.tolist(),
        "spread": terms.spread.tolist(),
        "weights": model.weights.tolist(),
    }
    remark = "# How numbers, dates and words may be written."
    filled = f"MODEL = {_source(content)}\n\n{remark}\nPATTERNS = {_source(_PATTERNS)}\n"
    return inspect.getsource(standalone).replace(_BLANKS, filled)


def _bends(terms: Terms) -> list[dict[str, Any]]:
    """Each with its input, its knots, and between each two knots a cubic, from the highest power down."""
    return [
        {"input": j, "knots": column.knots, "cubics": cubics}
        for j, column in enumerate(terms.owners)
        if column.knots
        for cubics in spline(column.knots).c.T.tolist()
    ]


def _column(column: Column, field: Field) -> dict[str, Any]:
    return _field(field.knowing(column.levels)) | vars(column)


def _field(field: Field) -> dict[str, Any]:
    described = dict(vars(field))
    del described["missing"], described["not_missing"]
    return described | {"missing_codes": sorted(field.missing_codes), "missing_numbers": field.missing_numbers}


def _source(value: object) -> str:
    return pformat(value, width=110, compact=True, sort_dicts=False)
