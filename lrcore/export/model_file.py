"""The saved model: versioned JSON with the preparation, classes, weights and threshold. No pickle."""

import json
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lrcore import limits
from lrcore.data.curves import KNOT_SHARES
from lrcore.data.encoding import LARGEST, Column
from lrcore.data.terms import count_terms, unscaled_terms
from lrcore.data.words import WORD, Vocabulary
from lrcore.errors import DataError
from lrcore.experiment import SETTINGS
from lrcore.predictor import Predictor
from lrcore.reading.grid import file_bytes
from lrcore.reading.schema import MISSING, Field

FORMAT, VERSION = "lrcore-model", 4

Finite = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)]
Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]
Degree = Annotated[int, msgspec.Meta(ge=int(SETTINGS["degree"].low), le=int(SETTINGS["degree"].high))]


class SavedColumn(msgspec.Struct):
    name: str
    levels: tuple[str, ...]
    typical: Finite
    log: bool = False
    knots: Annotated[tuple[Finite, ...], msgspec.Meta(max_length=len(KNOT_SHARES))] = ()

    def __post_init__(self) -> None:
        if sum(map(bool, (self.levels, self.log, self.knots))) > 1:
            raise ValueError("A column can have only one of `levels`, `log` and `knots`")
        if self.knots and (len(self.knots) < 3 or not all(0 < b - a < 2 * LARGEST for a, b in pairwise(self.knots))):
            raise ValueError("A curve needs three or more knots, in rising order")
        if self.log and self.typical <= 0:
            raise ValueError("`typical` has no log")
        if not self.levels:
            return
        if len(self.levels) < 2 or _has_repeats(self.levels):
            raise ValueError("A category needs two or more levels, all different")
        if self.typical not in range(len(self.levels)):
            raise ValueError("`typical` is not the place of a level")

    def column(self) -> Column:
        typical = int(self.typical) if self.levels else self.typical
        return Column(self.name, self.levels, typical, self.log, self.knots)


class SavedVocabulary(msgspec.Struct):
    name: str
    words: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]

    def __post_init__(self) -> None:
        if _has_repeats(self.words):
            raise ValueError("A vocabulary holds a word twice")
        if not all(re.fullmatch(WORD, word) for word in self.words):
            raise ValueError("A vocabulary holds something that is not one word")


class SavedModel(msgspec.Struct):
    """Format 4. msgspec checks each entry, and `__post_init__` that the entries agree."""

    version: Literal[4]
    target: str
    classes: Annotated[tuple[str, ...], msgspec.Meta(min_length=2, max_length=limits.CLASSES)]
    threshold: Probability
    impute: bool
    columns: list[SavedColumn]
    vocabularies: list[SavedVocabulary]
    schema: list[Field]
    degree: Degree
    interactions: tuple[tuple[str, str], ...]
    centre: list[Finite]
    spread: list[Positive]
    weights: list[list[Finite]]

    def __post_init__(self) -> None:
        if _has_repeats(self.classes):
            raise ValueError("`classes` names a class twice")
        sources = [saved.name for saved in self.columns] + [saved.name for saved in self.vocabularies]
        if not sources:
            raise ValueError("`columns` and `vocabularies` are both empty")
        if _has_repeats(sources):
            raise ValueError("`columns` and `vocabularies` name a column twice")
        if [field.name for field in self.schema] != sources:
            raise ValueError("`schema` needs an entry for each of `columns` and `vocabularies`, in the same order")
        pairs, names = {frozenset(pair) for pair in self.interactions}, {saved.name for saved in self.columns}
        if len(pairs) < len(self.interactions) or not all(len(pair & names) == 2 for pair in pairs):
            raise ValueError("`interactions` needs pairs of `columns`, each pair once")
        terms = count_terms([saved.column() for saved in self.columns], self.degree, self.interactions)
        if len(self.centre) != terms or len(self.spread) != terms:
            raise ValueError("`centre` and `spread` need one number for each term")
        scores = 1 if len(self.classes) == 2 else len(self.classes)
        if len(self.weights) != scores:
            raise ValueError("`weights` needs one row for two classes, and otherwise a row for each class")
        words = sum(len(saved.words) for saved in self.vocabularies)
        if any(len(row) != 1 + terms + words for row in self.weights):
            raise ValueError("Each row of `weights` needs an intercept and one number for each term and each word")

    def predictor(self) -> Predictor:
        terms = unscaled_terms(tuple(saved.column() for saved in self.columns), self.degree, 0, self.interactions)
        terms.centre[:] = self.centre
        terms.spread[:] = self.spread
        terms = replace(terms, vocabularies=tuple(Vocabulary(saved.name, saved.words) for saved in self.vocabularies))
        schema = {field.name: field for field in self.schema}
        return Predictor(self.target, self.classes, schema, terms, np.array(self.weights), self.impute, self.threshold)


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
        "vocabularies": [{"name": text.name, "words": text.words} for text in terms.vocabularies],
        "schema": [vars(model.schema[name]) for name in terms.sources],
        "degree": terms.degree,
        "interactions": terms.interactions,
        "centre": terms.centre.tolist(),
        "spread": terms.spread.tolist(),
        "weights": model.weights.tolist(),
    }
    return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1)


def load_model(source: str | os.PathLike[str] | bytes) -> Predictor:
    """From a path or the file's bytes. Raises DataError for a damaged file or one from a newer release."""
    data = file_bytes(source)
    try:
        content = json.loads(data)  # unlike msgspec's parser, it takes the byte order mark that an editor may add
    except (ValueError, RecursionError):
        raise DataError("This model file is damaged: it is not complete JSON.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise DataError("This is not an lrcore model file.")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise DataError(f"This model file has format {version}, from a newer release. Upgrade lrcore to open it.")
    try:
        if version == 1:
            content = _from_format_1(content)
        if version in (1, 2):  # they have no text columns
            content = content | {"vocabularies": []}
        if version in (1, 2, 3):  # nor interactions
            content = content | {"version": 4, "interactions": []}
        saved = msgspec.convert(content, SavedModel)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise DataError(f"This model file is damaged. {error}.") from None
    return saved.predictor()


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """It has no schema, and does not say which of its numbers were dates."""
    schema = []
    for column in msgspec.convert(content.get("columns"), list[SavedColumn]):
        if column.levels:
            values = tuple(level for level in column.levels if level.lower() in MISSING)
            field = Field(column.name, column.name, "text", not_missing=values)
        else:
            field = Field(column.name, column.name, "quantity")
        schema.append(vars(field))
    return content | {"schema": schema}


def _has_repeats(names: Sequence[str]) -> bool:
    return len(set(names)) < len(names)
