"""The saved model: versioned JSON with the preparation, classes, weights and threshold. No pickle."""

import json
import os
from typing import Any

import numpy as np

from lrcore import limits
from lrcore.data.encoding import Column
from lrcore.data.terms import unscaled_terms
from lrcore.errors import DataError
from lrcore.experiment import SETTINGS
from lrcore.model import Floats
from lrcore.predictor import Predictor
from lrcore.reading.read import file_bytes

FORMAT, VERSION = "lrcore-model", 1


def model_to_json(model: Predictor) -> str:
    terms = model.terms
    content = {
        "format": FORMAT,
        "version": VERSION,
        "target": model.target,
        "classes": model.classes,
        "threshold": model.threshold,
        "impute": model.impute,
        "columns": [vars(column) for column in terms.columns],
        "degree": terms.degree,
        "centre": terms.centre.tolist(),
        "spread": terms.spread.tolist(),
        "weights": model.weights.tolist(),
    }
    return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1)


def load_model(source: str | os.PathLike[str] | bytes) -> Predictor:
    """From a path or the file's bytes. Raises DataError for a damaged file or one from a newer release."""
    data = file_bytes(source)
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        raise DataError("This model file is damaged: it is not complete JSON.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise DataError("This is not an lrcore model file.")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise DataError(f"This model file has format {version}, from a newer release. Upgrade lrcore to open it.")
    try:
        return _predictor(content)
    except KeyError as error:
        raise DataError(f"This model file is damaged: {error} is missing.") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"This model file is damaged: {error}") from None


def _predictor(content: dict[str, Any]) -> Predictor:
    _require(content["version"] == VERSION, "version")
    classes, columns = _texts(content["classes"], "classes"), tuple(map(_column, content["columns"]))
    _require(2 <= len(classes) <= limits.CLASSES, "classes")
    _require(0 < len(columns) == len({column.name for column in columns}), "columns")
    _require(isinstance(content["impute"], bool) and isinstance(content["target"], str), "impute or target")
    _require(0 <= _numbers(content, "threshold", ()) <= 1, "threshold")
    terms = unscaled_terms(columns, SETTINGS["degree"].check("degree", content["degree"]), 0)
    terms.centre[:], terms.spread[:] = (_numbers(content, name, terms.centre.shape) for name in ("centre", "spread"))
    _require((terms.spread > 0).all(), "spread")
    weights = _numbers(content, "weights", (1 if len(classes) == 2 else len(classes), len(terms.centre) + 1))
    return Predictor(content["target"], classes, terms, weights, content["impute"], float(content["threshold"]))


def _column(content: dict[str, Any]) -> Column:
    levels, typical = _texts(content["levels"], "levels"), float(_numbers(content, "typical", ()))
    _require(
        isinstance(content["name"], str) and (not levels or (len(levels) > 1 and typical in range(len(levels)))),
        "columns",
    )
    return Column(content["name"], levels, int(typical) if levels else typical)


def _texts(items: Any, name: str) -> tuple[str, ...]:
    _require(
        isinstance(items, list) and all(isinstance(item, str) for item in items) and len(set(items)) == len(items), name
    )
    return tuple(items)


def _numbers(content: dict[str, Any], name: str, shape: tuple[int, ...]) -> Floats:
    values = np.array(content[name])
    _require(values.dtype.kind in "if" and values.shape == shape and np.isfinite(values).all(), name)
    return values.astype(np.float64)


def _require(holds: object, name: str) -> None:
    if not holds:
        raise ValueError(f"the entry {name} does not fit the rest.")
