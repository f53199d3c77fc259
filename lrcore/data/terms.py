"""The model's terms: the encoded columns, scaled, and products of the scaled numbers, scaled again.

After them come the words of any text columns, which are neither scaled nor multiplied.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from lrcore import limits
from lrcore.data.encoding import Column, width
from lrcore.data.words import Vocabulary
from lrcore.errors import DataError
from lrcore.model import Floats
from lrcore.model.rows import Matrix, dense

BLOCK_ROWS = 4096  # multiplied at a time, so that they stay in the processor's cache
LARGEST_DEVIATION = 1e120  # training squares the terms and sums them, which must not overflow
ROUNDING = 1e-12  # a spread below this share of the mean is a constant's rounding error
POWERS = {1: "", 2: "²", 3: "³", 4: "⁴", 5: "⁵", 6: "⁶"}


@dataclass(frozen=True, eq=False)
class Terms:
    columns: tuple[Column, ...]
    degree: int
    centre: Floats  # one for each term but the words
    spread: Floats
    vocabularies: tuple[Vocabulary, ...] = ()

    @cached_property
    def sources(self) -> list[str]:
        """The table's columns that the terms are made from."""
        return [column.name for column in self.columns] + [text.name for text in self.vocabularies]

    @cached_property
    def inputs(self) -> list[str]:
        """The encoded columns' names."""
        return [name for column in self.columns for name in column.names]

    @cached_property
    def owners(self) -> list[Column]:
        """The table column behind each encoded one."""
        return [column for column in self.columns for _ in column.names]

    @cached_property
    def products(self) -> list[tuple[int, ...]]:
        """Only numbers are multiplied: the square of a 0/1 column is the column itself."""
        numbers = [j for j, column in enumerate(self.owners) if not column.levels]
        return [p for power in range(2, self.degree + 1) for p in combinations_with_replacement(numbers, power)]

    @cached_property
    def names(self) -> list[str]:
        def name(product: tuple[int, ...]) -> str:
            return " × ".join(self.inputs[j] + POWERS[power] for j, power in Counter(product).items())

        words = [f"“{word}”" for text in self.vocabularies for word in text.words]
        if len(self.vocabularies) > 1:
            words = [f"“{word}” in {text.name}" for text in self.vocabularies for word in text.words]
        return self.inputs + [name(product) for product in self.products] + words

    @cached_property
    def features(self) -> list[str]:
        """For each term, the table column or columns that it is made of."""
        made_of = (dict.fromkeys(self.inputs[j] for j in product) for product in self.products)
        texts = [text.name for text in self.vocabularies for _ in text.words]
        return [column.name for column in self.owners] + [" × ".join(names) for names in made_of] + texts

    def apply(self, raw: Floats) -> Floats:
        """Terms from encoded rows in the data's own units."""
        matrix = np.empty((len(raw), len(self.centre)))
        matrix[:, : len(self.inputs)] = raw
        return self.fill(matrix)

    def fill(self, matrix: Floats, learn: str = "") -> Floats:
        """`apply` in place, on a matrix that starts with the encoded columns. `learn` first fits that scaling to it."""
        inputs = len(self.inputs)
        self.scale(matrix, slice(0, inputs), learn)
        if self.products:
            for first in range(0, len(matrix), BLOCK_ROWS):
                self._multiply(matrix[first : first + BLOCK_ROWS])
        self.scale(matrix, slice(inputs, None), learn)
        return matrix

    def raw(self, X: Matrix) -> Floats:
        """Back from terms to the encoded columns in the data's own units."""
        inputs = len(self.inputs)
        return dense(X[..., :inputs]) * self.spread[:inputs] + self.centre[:inputs]

    def _multiply(self, block: Floats) -> None:
        """Each product is a shorter one times one more column."""
        inputs = len(self.inputs)
        known: dict[tuple[int, ...], Floats] = {(j,): np.ascontiguousarray(block[:, j]) for j in range(inputs)}
        for term, product in enumerate(self.products, inputs):
            values = known[product[:-1]] * known[product[-1:]]
            block[:, term] = values
            if len(product) < self.degree:
                known[product] = values

    def scale(self, matrix: Floats, terms: slice, learn: str) -> None:
        part = matrix[:, terms]
        if not part.shape[1]:
            return
        if learn in ("zscore", "range"):
            self.centre[terms] = np.einsum("ij->j", part) / len(part)
        part -= self.centre[terms]
        if learn:
            deviation = np.sqrt(np.einsum("ij,ij->j", part, part) / len(part))
            if not (deviation < LARGEST_DEVIATION).all():
                raise DataError("These polynomial terms are too large to compute with. Scale the features.")
            if learn != "none":
                spread = np.ptp(part, axis=0) if learn == "range" else deviation
                varies = spread > ROUNDING * abs(self.centre[terms])
                self.spread[terms] = np.where(varies, spread, 1.0)
        part /= self.spread[terms]


def count_terms(columns: Sequence[Column], degree: int) -> int:
    numbers = sum(not column.levels for column in columns)
    products = comb(numbers + degree, degree) - 1 - numbers  # all up to this degree, less those of degree 0 and 1
    return width(columns) + products


def unscaled_terms(columns: tuple[Column, ...], degree: int, rows: int) -> Terms:
    """Refuses a matrix past the limits before anything is allocated."""
    count = count_terms(columns, degree)
    advice = "Choose fewer features or a lower degree." if degree > 1 else "Choose fewer features."
    limits.require(count * rows, limits.CELLS, "cells after encoding and polynomial terms", advice)
    limits.require(count, limits.TERMS, "terms after encoding and polynomial terms", advice)
    return Terms(columns, degree, np.zeros(count), np.ones(count))
