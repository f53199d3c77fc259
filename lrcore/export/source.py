"""Python source: a scoring function that needs nothing installed, and a script that repeats a run.

Users' names and labels enter the source only through repr, so they stay text.
"""

from pprint import pformat

from lrcore.predictor import Predictor
from lrcore.reading.levels import key

_FUNCTION = '''"""A logistic regression model from lrcore. It needs only Python's standard library."""

import math

{constants}


def predict_proba(row):
    """Each class's probability for one row, a dict of column name: value in the data's own units."""
    inputs = []
    for name, levels, typical in COLUMNS:
        value = row[name]
        text = str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip().lower()
        if value is None or text in ("", "nan", "<na>"):
            if not IMPUTE:
                raise ValueError(f"{{name}} is missing")
            value = text = levels[typical] if levels else typical
        if levels and text not in levels:
            raise ValueError(f"{{name}} has the unseen category {{value}}")
        if hasattr(value, "toordinal"):  # a date counts the days since 1970
            value = (value - type(value)(1970, 1, 1)).total_seconds() / 86400
        inputs += [float(text == level) for level in levels[1:]] if levels else [float(value)]

    terms = [(x - centre) / spread for x, centre, spread in zip(inputs, CENTRE, SPREAD)]
    for product in PRODUCTS:
        terms.append((math.prod(terms[j] for j in product) - CENTRE[len(terms)]) / SPREAD[len(terms)])
    scores = [math.fsum(w * x for w, x in zip(weights, [1.0, *terms])) for weights in WEIGHTS]
    if len(scores) == 1:  # the sigmoid is a softmax against a score of 0
        scores = [0.0, *scores]
    odds = [math.exp(z - max(scores)) for z in scores]
    return {{label: share / sum(odds) for label, share in zip(CLASSES, odds)}}


def predict(row):
    p = predict_proba(row)
    return CLASSES[p[CLASSES[1]] > THRESHOLD] if len(CLASSES) == 2 else max(p, key=p.get)
'''


def scoring_function(model: Predictor) -> str:
    terms = model.terms
    constants = {
        "CLASSES": list(model.classes),
        "THRESHOLD": float(model.threshold),
        "IMPUTE": model.impute,
        "COLUMNS": [(c.name, [key(level) for level in c.levels], c.typical) for c in terms.columns],
        "PRODUCTS": terms.products,
        "CENTRE": terms.centre.tolist(),
        "SPREAD": terms.spread.tolist(),
        "WEIGHTS": model.weights.tolist(),
    }
    return _FUNCTION.format(
        constants="\n".join(f"{name} = {pformat(value, compact=True)}" for name, value in constants.items())
    )
