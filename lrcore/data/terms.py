"""The model's terms, in order: the encoded columns or their logs, the bends of curves, and products of all those.

The factors of a product are scaled first, and the product is scaled again. Last come the words of any text columns,
which are neither scaled nor multiplied.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement, product
from math import comb

import numpy as np

from lrcore import limits
from lrcore.data.curves import bends
from lrcore.data.encoding import Column, width
from lrcore.data.words import Vocabulary
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.model import Floats, Ints
from lrcore.model.rows import Matrix, dense
from lrcore.notation import INTERACTION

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
    interactions: tuple[tuple[str, str], ...] = ()  # pairs of columns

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
    def factors(self) -> list[Column]:
        """The table column behind each term before the products: the inputs, and then the bends."""
        return self.owners + [column for column in self.columns for _ in range(column.bends)]

    @cached_property
    def logged(self) -> list[int]:
        """The inputs that the model sees as their logs."""
        return [j for j, column in enumerate(self.owners) if column.log]

    @cached_property
    def powers(self) -> list[tuple[int, ...]]:
        """The polynomial's products. Only numbers are multiplied: the square of a 0/1 column is the column itself."""
        numbers = [j for j, column in enumerate(self.owners) if not column.levels]
        return [p for power in range(2, self.degree + 1) for p in combinations_with_replacement(numbers, power)]

    @cached_property
    def products(self) -> list[tuple[int, ...]]:
        """The places of each one's factors: the polynomial's first, and then the interactions'."""
        pairs = [pair for a, b in self.interactions for pair in product(self.places(a), self.places(b))]
        known = set(self.powers)
        return self.powers + [pair for pair in pairs if tuple(sorted(pair)) not in known]

    @property
    def spare(self) -> int:
        """How many terms follow the inputs, apart from words."""
        return len(self.centre) - len(self.inputs)

    @cached_property
    def names(self) -> list[str]:
        factors = [_as_term(name, column) for name, column in zip(self.inputs, self.owners, strict=True)]
        factors += [f"curve({column.name}) bend {k + 1}" for column in self.columns for k in range(column.bends)]
        plain = [name if self.factors[j].log else self.inputs[j] for j, name in enumerate(factors[: len(self.inputs)])]
        powers = [" × ".join(plain[j] + POWERS[n] for j, n in Counter(places).items()) for places in self.powers]
        interactions = [f"{factors[a]}:{factors[b]}" for a, b in self.products[len(powers) :]]
        words = [f"“{word}”" for text in self.vocabularies for word in text.words]
        if len(self.vocabularies) > 1:
            words = [f"“{word}” in {text.name}" for text in self.vocabularies for word in text.words]
        return factors + powers + interactions + words

    @cached_property
    def made_of(self) -> list[tuple[str, ...]]:
        """For each term, the table column or columns that it is made of."""
        products = [tuple(dict.fromkeys(self.factors[j].name for j in places)) for places in self.products]
        words = [(text.name,) for text in self.vocabularies for _ in text.words]
        return [(column.name,) for column in self.factors] + products + words

    @cached_property
    def features(self) -> list[str]:
        """`made_of`, each as one name."""
        return [" × ".join(names) for names in self.made_of]

    def places(self, name: str) -> list[int]:
        """Of a table column's own terms."""
        return [j for j, column in enumerate(self.factors) if column.name == name]

    def touching(self, name: str) -> tuple["Terms", Ints]:
        """The terms of a column and of those that it is multiplied by, with their places among all the terms."""
        names = {other for made_of in self.made_of if name in made_of for other in made_of}
        places = np.flatnonzero([names.issuperset(made_of) for made_of in self.made_of])
        columns = tuple(column for column in self.columns if column.name in names)
        pairs = tuple(pair for pair in self.interactions if names.issuperset(pair))
        return Terms(columns, self.degree, self.centre[places], self.spread[places], interactions=pairs), places

    def apply(self, raw: Floats, learn: str = "", counts: Floats | None = None) -> Floats:
        """Terms from encoded rows in the data's own units. `learn` first fits that scaling to the rows."""
        matrix = np.empty((len(raw), len(self.centre)))
        matrix[:, : len(self.inputs)] = raw
        return self.fill(matrix, learn, counts)

    def fill(self, matrix: Floats, learn: str = "", counts: Floats | None = None) -> Floats:
        """`apply` in place, on a matrix that starts with the encoded columns."""
        factors = len(self.factors)
        self.shape(matrix)
        self.scale(matrix, slice(0, factors), learn, counts)
        if self.products:
            for first in range(0, len(matrix), BLOCK_ROWS):
                self._multiply(matrix[first : first + BLOCK_ROWS])
        self.scale(matrix, slice(factors, None), learn, counts)
        return matrix

    def raw(self, X: Matrix) -> Floats:
        """Back from terms to the encoded columns in the data's own units."""
        inputs = len(self.inputs)
        raw = dense(X[..., :inputs]) * self.spread[:inputs] + self.centre[:inputs]
        raw[..., self.logged] = np.exp(raw[..., self.logged])
        return raw

    def shape(self, matrix: Floats) -> None:
        """Take the logs, and work out the curves' bends."""
        for j in self.logged:
            matrix[:, j] = np.log(matrix[:, j])
        for column in self.columns:
            if column.knots:
                line, *places = self.places(column.name)
                matrix[:, places] = bends(matrix[:, line], column.knots)

    def _multiply(self, block: Floats) -> None:
        """Each product is a shorter one times one more column."""
        factors = len(self.factors)
        known: dict[tuple[int, ...], Floats] = {(j,): np.ascontiguousarray(block[:, j]) for j in range(factors)}
        for term, places in enumerate(self.products, factors):
            values = known[places[:-1]] * known[places[-1:]]
            block[:, term] = values
            if len(places) < self.degree:
                known[places] = values

    def scale(self, matrix: Floats, terms: slice, learn: str, counts: Floats | None = None) -> None:
        part = matrix[:, terms]
        if not part.shape[1]:
            return
        if learn in ("zscore", "range"):
            self.centre[terms] = mean_row(part, counts)
        part -= self.centre[terms]
        if learn:
            deviation = np.sqrt(_mean_square(part, counts))
            if not (deviation < LARGEST_DEVIATION).all():
                raise DataError("These products of features are too large to compute with. Scale the features.")
            if learn != "none":
                spread = np.ptp(part, axis=0) if learn == "range" else deviation
                varies = spread > ROUNDING * abs(self.centre[terms])
                self.spread[terms] = np.where(varies, spread, 1.0)
        part /= self.spread[terms]


def _as_term(name: str, column: Column) -> str:
    if column.log:
        return f"log({name})"
    return f"curve({name}) line" if column.knots else name


def mean_row(matrix: Floats, counts: Floats | None) -> Floats:
    if counts is None:
        return np.einsum("ij->j", matrix) / len(matrix)
    return counts @ matrix / counts.sum()


def _mean_square(matrix: Floats, counts: Floats | None) -> Floats:
    if counts is None:
        return np.einsum("ij,ij->j", matrix, matrix) / len(matrix)
    return np.einsum("i,ij,ij->j", counts, matrix, matrix) / counts.sum()


def interactions_among(columns: Sequence[Column], preparation: Preparation) -> tuple[tuple[str, str], ...]:
    """A constant column is left out, and so are its interactions."""
    names = {column.name for column in columns}
    pairs = (term.columns for term in preparation.parsed_terms if term.kind == INTERACTION)
    return tuple((a, b) for a, b in pairs if a in names and b in names)


def count_terms(columns: Sequence[Column], degree: int, interactions: Sequence[tuple[str, str]] = ()) -> int:
    numbers = {column.name for column in columns if not column.levels}
    sizes = {column.name: width([column]) + column.bends for column in columns}
    powers = comb(len(numbers) + degree, degree) - 1 - len(numbers)  # all up to this degree, less degrees 0 and 1
    pairs = sum(sizes[a] * sizes[b] for a, b in interactions)
    among_the_powers = sum(degree > 1 and numbers.issuperset(pair) for pair in interactions)
    return sum(sizes.values()) + powers + pairs - among_the_powers


def unscaled_terms(
    columns: tuple[Column, ...], degree: int, rows: int, interactions: tuple[tuple[str, str], ...] = ()
) -> Terms:
    """Refuses a matrix past the limits before anything is allocated."""
    count = count_terms(columns, degree, interactions)
    fewer = "features or interactions" if interactions else "features"
    advice = f"Choose fewer {fewer} or a lower degree." if degree > 1 else f"Choose fewer {fewer}."
    limits.require(count * rows, limits.CELLS, "cells after encoding and polynomial terms", advice)
    limits.require(count, limits.TERMS, "terms after encoding and polynomial terms", advice)
    return Terms(columns, degree, np.zeros(count), np.ones(count), interactions=interactions)
