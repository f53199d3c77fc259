"""Each column's role, and the changes of settings that give it another."""

from collections.abc import Iterable
from dataclasses import replace

from lrcore import DataError, Experiment
from lrcore.data.counting import events_among, largest_share, target_beside
from lrcore.data.selection import counting_columns, feature_names, possible_features
from pages.ui.session import compute, terms
from pages.ui.session.terms import Changes

NUMBER, CATEGORY, TEXT, LEFT_OUT, TARGET = "number", "category", "text", "left out", "target"
COUNT, OUT_OF = "count", "out of"


def feature_columns(experiment: Experiment) -> tuple[list[str], list[str]]:
    """The columns that can be features, and those that are by default."""
    table = compute.table(experiment)
    columns = possible_features(table, experiment.preparation)
    try:
        return columns, feature_names(table, replace(experiment.preparation, features=()))[0]
    except DataError:  # none is
        return columns, []


def giving(experiment: Experiment, name: str, role: str) -> Changes:
    """Raises a DataError if the column cannot have that role."""
    table, preparation = compute.table(experiment), experiment.preparation
    target, counting = preparation.target or table.target, counting_columns(table, preparation)
    if name in counting and name in (table.known_count, table.known_out_of):
        raise DataError(f"{name} counts the cases of this built-in table, and keeps that role.")
    released: Changes = {"count": "", "out_of": ""} if name in counting else {}
    if role == TARGET:
        stays_out_of = preparation.out_of and largest_share(table, name, preparation.out_of)
        return {"target": name, "out_of": preparation.out_of if stays_out_of else ""} | released
    if role == COUNT:
        moves = name == target or preparation.out_of
        return {"count": name, "out_of": "", "target": target_beside(table, name) if moves else preparation.target}
    if role == OUT_OF:
        events = target if largest_share(table, target, name) else events_among(table, name)
        return {"count": "", "out_of": name, "target": events or target}
    if name == target:
        raise DataError(f"{name} is the target. Choose another target first.")
    return _as_feature(experiment.replace(**released), name, role) | released


def _as_feature(experiment: Experiment, name: str, role: str) -> Changes:
    preparation = experiment.preparation
    chosen = _with_or_without(
        terms.features_shown(experiment) or feature_columns(experiment)[1], name, role != LEFT_OUT
    )
    if not chosen:
        raise DataError("At least one feature is needed.")
    text = _with_or_without(compute.text_columns(experiment), name, role == TEXT)
    wanted = experiment.changed(
        text=text,
        categorical=_with_or_without(preparation.categorical, name, role == CATEGORY),
        numeric=_with_or_without(preparation.numeric, name, role == NUMBER),
    )
    kept = terms.within(wanted, chosen)
    columns, usual = feature_columns(wanted.replace(terms=kept))
    return {
        "features": () if set(chosen) == set(usual) else tuple(column for column in columns if column in chosen),
        "terms": kept,
        **{setting: wanted[setting] for setting in ("text", "categorical", "numeric", "reference")},
    }


def _with_or_without(names: Iterable[str], name: str, wanted: bool) -> tuple[str, ...]:
    return tuple(sorted(set(names) | {name} if wanted else set(names) - {name}))
