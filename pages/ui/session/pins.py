"""Pinned models. A pin is the settings that define a model, written as a link's parameters.

For an upload it holds digests of the names that the columns have in the file, so it outlasts their renaming.
"""

from typing import Any
from urllib.parse import parse_qsl, urlencode

from lrcore import DataError, Experiment
from lrcore.data.selection import feature_names
from lrcore.experiment import SETTINGS, UPLOAD
from lrcore.reading.table import Table
from pages.ui.server.reading import Reading, digest
from pages.ui.session.link import count_names, masked, renamed, unmasked

MODEL = ("features", "categorical", "numeric", "terms", "reference", "degree")


def settings_of(model: Experiment) -> dict[str, Any]:
    """What turns an experiment into this model. No pinned model has words."""
    return {name: model[name] for name in MODEL} | {"text": ()}


def written(experiment: Experiment, table: Table) -> str:
    model = Experiment(**settings_of(experiment))
    if experiment.source.dataset == UPLOAD:
        in_the_file = {name: field.source for name, field in table.schema.items()}
        model = masked(renamed(model, lambda name: in_the_file.get(name, "")))
    names = [name for name in MODEL if name == "features" or name in model.settings()]
    return urlencode({name: SETTINGS[name].to_text(model[name]) for name in names}, safe=",:()")


def read(pin: str, experiment: Experiment, table: Table) -> Experiment:
    """`experiment` with the pin's model in place of its own. A DataError says why that cannot be."""
    query = dict(parse_qsl(pin, keep_blank_values=True))
    model, errors = Experiment().with_query(query)
    if errors or "features" not in query or not query.keys() <= set(MODEL):
        raise DataError("Its part of the link is damaged.")
    if experiment.source.dataset == UPLOAD:
        model = _with_names(model, table)
    pinned = experiment.replace(**settings_of(model))
    features, words = feature_names(table, pinned.preparation)
    if words:
        raise DataError("It is a model of words.")
    # The columns that only a term brings in are named too, or a change to these features would drop that term.
    return pinned.replace(features=features) if model.preparation.features else pinned


def identity(experiment: Experiment, table: Table) -> object:
    """Equal for two ways to write one model, such as its features in another order."""
    preparation = experiment.preparation
    features, words = map(frozenset, feature_names(table, preparation))
    terms = {(term.kind, frozenset(term.columns)) for term in preparation.parsed_terms}
    roles = features.intersection(preparation.categories), features.intersection(preparation.numeric)
    references = [pair for pair in preparation.reference if pair[0] in features]
    return features, words, roles, terms, references, preparation.degree


def _with_names(model: Experiment, table: Table) -> Experiment:
    present = {digest(field.source): digest(name) for name, field in table.schema.items()}
    named = unmasked(renamed(model, lambda source: present.get(source, "")), table, Reading())
    if count_names(named) < count_names(model):
        raise DataError("It names a column or a level that this file lacks.")
    return named
