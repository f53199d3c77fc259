"""The terms that suit an experiment's columns, and the changes of settings that add and remove them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore import DataError, Experiment
from lrcore.analysis.findings import Changes
from lrcore.data.selection import feature_names, possible_features
from lrcore.display.settings import rows_in_words
from lrcore.notation import CURVE, LOG, Term
from lrcore.reading.levels import as_numbers, is_quantity
from pages.ui.session import compute


class Offers(NamedTuple):
    """The columns that can take each kind of term."""

    interaction: list[str]
    log: list[str]
    curve: list[str]
    reference: list[str]


def offers(experiment: Experiment, only_features: bool) -> Offers:
    """The features come first, and then the columns that a term would bring in."""
    return compute.cached(experiment, ("offers", only_features), lambda: _offers(experiment, only_features))


def _offers(experiment: Experiment, only_features: bool) -> Offers:
    table, preparation, used = compute.table(experiment), experiment.preparation, compute.dataset(experiment).terms
    columns = [column.name for column in used.columns]
    if not only_features:
        taken = {*feature_names(table, preparation)[0], *preparation.text, *table.known_text}
        others = [name for name in possible_features(table, preparation) if name not in taken]
        columns += [name for name in others if not table.roles[name].left_out]
    quantities = [name for name in columns if name in preparation.numeric or is_quantity(table.frame[name])]
    numbers = [name for name in quantities if name not in preparation.categories and _can_bend(table.frame[name])]
    shapes = {term.columns: term.kind for term in preparation.parsed_terms}
    paired = Counter(name for pair in shapes if len(pair) == 2 for name in pair)
    return Offers(
        interaction=[name for name in columns if paired[name] < len(columns) - 1],
        log=[name for name in numbers if shapes.get((name,)) != LOG and table.frame[name].dtype.kind != "M"],
        curve=[name for name in numbers if shapes.get((name,)) != CURVE],
        reference=[column.name for column in used.columns if column.levels],
    )


def _can_bend(column: pd.Series) -> bool:
    """Through two values, every shape is a straight line."""
    values = as_numbers(column)
    return bool(((values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))).any())


def partners(experiment: Experiment, name: str, among: Sequence[str]) -> list[str]:
    """Those with which this column has no interaction yet."""
    pairs = [term.columns for term in experiment.preparation.parsed_terms if name in term.columns]
    taken = {name}.union(*pairs)
    return [other for other in among if other not in taken]


def features_shown(experiment: Experiment) -> list[str]:
    """The chosen features with those that terms bring in. An empty list stands for all."""
    preparation = experiment.preparation
    return feature_names(compute.table(experiment), preparation)[0] if preparation.features else []


def references_in_use(experiment: Experiment) -> list[tuple[str, str]]:
    """The reference level of a column that is no feature waits for its return."""
    features = feature_names(compute.table(experiment), experiment.preparation)[0]
    return [pair for pair in experiment.preparation.reference if pair[0] in features]


def rows_left_out(experiment: Experiment) -> list[tuple[str, Changes]]:
    """One chip for all of them, if there are any: its words, and the change that brings the rows back."""
    removed = experiment.preparation.removed
    return [(f"{rows_in_words(removed)} left out", {"removed": ()})] if removed else []


def adding(experiment: Experiment, term: Term) -> Changes:
    """A log takes the place of the same column's curve, and the other way round."""
    others = [other for other in experiment.preparation.parsed_terms if other.columns != term.columns]
    return {"terms": tuple(map(str, [*others, term]))}


def removing(experiment: Experiment, terms: Collection[Term] = (), references: Collection[str] = ()) -> Changes:
    """Their columns stay in the model, and a category stays one."""
    preparation, frame = experiment.preparation, compute.table(experiment).frame
    numbers = [name for name in references if is_quantity(frame[name]) and name not in preparation.categorical]
    return {
        "terms": tuple(str(term) for term in preparation.parsed_terms if term not in terms),
        "reference": tuple(pair for pair in preparation.reference if pair[0] not in references),
        "features": tuple(features_shown(experiment)) if terms else preparation.features,
        "categorical": (*preparation.categorical, *numbers),
    }


def within(experiment: Experiment, features: Collection[str]) -> tuple[str, ...]:
    """The terms that need no other column than these."""
    return tuple(str(term) for term in experiment.preparation.parsed_terms if set(term.columns) <= set(features))


def those_that_suit(
    experiment: Experiment, prepare: Callable[[Experiment], object], warn: Callable[[str], None]
) -> Experiment:
    """Without each term and reference level that `prepare` refuses. What it refuses even without them is raised."""
    kept = experiment.replace(terms=(), reference=())
    prepare(kept)
    for setting in "reference", "terms":
        for item in experiment[setting]:
            attempt = kept.replace(**{setting: (*kept[setting], item)})
            try:
                prepare(attempt)
            except DataError as error:
                warn(f"{error} The model goes on without that term.")
            else:
                kept = attempt
    return kept
