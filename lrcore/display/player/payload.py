"""What static/model.js needs to score a row from given weights, and to name what goes into the score."""

import base64
from typing import Any

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.data.terms import Terms
from lrcore.model import Floats
from lrcore.model.rows import Matrix, dense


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
        "inputs": len(terms.inputs),
        "columns": _columns(dataset),
        "productGroups": _product_groups(terms),
    }


def _columns(dataset: Dataset) -> list[dict[str, Any]]:
    """Each with the places of its own terms. The first are its inputs."""
    return [
        {
            "name": column.name,
            "levels": column.levels,
            "log": column.log,
            "date": dataset.schema[column.name].kind == "date",
            "terms": dataset.terms.places(column.name),
        }
        for column in dataset.terms.columns
    ]


def _product_groups(terms: Terms) -> list[dict[str, Any]]:
    """The polynomial's products together, and those of each interaction."""
    groups: dict[str, list[int]] = {}
    for place in range(len(terms.products)):
        j = len(terms.factors) + place
        groups.setdefault("product terms" if place < len(terms.powers) else terms.features[j], []).append(j)
    return [{"name": name, "terms": places} for name, places in groups.items()]
