"""The few factors that matter most, each with a plain sentence."""

from itertools import product
from typing import NamedTuple

import numpy as np

from lrcore.analysis.importance import by_swing, evidence
from lrcore.analysis.summary import Summary
from lrcore.data.encoding import Column
from lrcore.data.prepare import Dataset
from lrcore.data.terms import Terms
from lrcore.display import formats, word_weights
from lrcore.display.meaning.sentences import SIGNIFICANT, Part, Reader
from lrcore.grammar import listed
from lrcore.model import Floats
from lrcore.run import Run

MOST = 3
MOST_WORDS = 5
CURVED = "it acts along a curve."


class Highlights(NamedTuple):
    lines: list[tuple[str, str]]  # a factor, and the rest of its sentence
    basis: str


def of_fit(fit: Summary) -> Highlights:
    """By the strength of the evidence. The fit must have standard errors."""
    tests = evidence(fit.estimate)
    names = tests.index[tests["p_value"] < SIGNIFICANT][:MOST]
    if names.empty:
        return Highlights([], "With the others held fixed, no single factor stands out from chance.")
    lines = [(name, _size(fit, fit.design.column(name))) for name in names]
    basis = "The strongest evidence first, with the other factors held fixed." if len(tests) > 1 else ""
    # An entangled term brings another factor's effect into the test.
    mixed = {name for place in np.flatnonzero(fit.estimate.entangled) for name in fit.design.terms.made_of[place]}
    if unclear := [name for name in tests.index[tests["p_value"] >= SIGNIFICANT] if name not in mixed]:
        basis += f" No clear effect in this model: {listed(unclear)}."
    return Highlights(lines, basis)


def of_words(run: Run) -> Highlights:
    telling = {name: words["Word"].head(MOST_WORDS) for name, words in word_weights.most_telling(run).items()}
    lines = [(name, listed([f"“{word}”" for word in words], MOST_WORDS)) for name, words in telling.items()]
    return Highlights([line for line in lines if line[1]][:MOST], "The words that speak most for a class.")


def of_weights(dataset: Dataset, weights: Floats, whose: str) -> Highlights:
    """For a model without standard errors. `whose` names the fit that the weights come from."""
    columns = {column.name: column for column in dataset.terms.columns}
    with np.errstate(over="ignore", invalid="ignore"):  # a run may have diverged
        names = by_swing(dataset.terms, np.asarray(dataset.train.X), dataset.train.cases, weights)[:MOST]
    if not names:
        return Highlights([], f"No factor moves the scores of {whose}.")
    lines = [(name, _direction(dataset, weights, columns[name])) for name in names]
    return Highlights(lines, f"By how much each moves the scores of {whose}.")


def _partners(terms: Terms, column: Column) -> str:
    pairs = (pair for pair in terms.interactions if column.name in pair)
    return listed([name for pair in pairs for name in pair if name != column.name])


def _size(fit: Summary, column: Column) -> str:
    """For the level and the class with the strongest evidence."""
    terms = fit.design.terms
    readers = [Reader(fit, k) for k in range(1, len(fit.design.classes.labels))]
    if readers[0].is_curved(column):
        return CURVED
    if partners := _partners(terms, column):  # then no one odds ratio holds
        changes = readers[0].average_changes(column)[0][:, 1:]
        if np.isnan(changes).all():
            return f"its effect depends on {partners}."
        nth, k = divmod(int(np.nanargmax(abs(changes))), len(readers))
        (part,) = readers[k].parts(terms.places(column.name)[nth])
        return (
            f"{_cause(part)} changes the probability of {readers[k].subject} by {formats.points(changes[nth, k])} "
            f"points on average, depending on {partners}."
        )
    places = [place for place in terms.places(column.name) if fit.design.kept[place]]
    choices = sorted(product(readers, places), key=lambda choice: -abs(choice[0].line(choice[1])["z"]))
    for nth, (reader, place) in enumerate(choices):
        if not reader.is_entangled(place) and (nth == 0 or reader.log_ratio(place).excludes_zero):
            (part,) = reader.parts(place)
            return f"{_cause(part)} multiplies {reader.odds} by {reader.factor(place, with_ends=False)}."
    return "it matters, but cannot be told apart from a redundant term."


def _cause(part: Part) -> str:
    """As a subject, after the column's name."""
    return f"each {part.step.alone}" if part.step else f"“{part.level}”, compared with “{part.reference}”,"


def _direction(dataset: Dataset, weights: Floats, column: Column) -> str:
    terms, classes = dataset.terms, dataset.class_names
    if column.knots or (terms.powers and not column.levels):
        return CURVED
    if partners := _partners(terms, column):
        return f"its effect depends on {partners}."
    places = terms.places(column.name)
    weights = weights[:, 1:][:, places]
    if len(classes) == 2:
        weights = np.vstack([np.zeros(len(places)), weights])
    strongest = int(np.ptp(weights, axis=0).argmax())
    up, down = classes[weights[:, strongest].argmax()], classes[weights[:, strongest].argmin()]
    if column.levels:
        return f"“{column.levels[1 + strongest]}”, compared with “{column.levels[0]}”, points to {up}."
    return f"higher values point to {up}, and lower ones to {down}."
