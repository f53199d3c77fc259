"""What a model is fitted on: the columns that are features, and the cases that have all they need."""

from dataclasses import dataclass

import numpy as np

from lrcore.data.cases import Cases, read_cases
from lrcore.data.counting import ask_about_counts
from lrcore.data.encoding import Values, chosen_features, is_missing, read_features
from lrcore.data.notes import FreeTextUnused, RowsDropped, RowsFilledIn, TargetMissing
from lrcore.data.target import ask_about_a_lone_row, once_dropped, positive_last, present_classes
from lrcore.data.words import as_messages
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.notation import INTERACTION, LOG, Term
from lrcore.reading.levels import Levels
from lrcore.reading.notes import Note
from lrcore.reading.roles import FREE_TEXT
from lrcore.reading.schema import Schema
from lrcore.reading.table import Table, require_columns

COSTLY_SHARE = 0.25  # of the gaps in the column that has most


@dataclass(frozen=True, eq=False)
class Selection:
    target: str
    classes: Levels  # of two, the second is the positive one; its codes are those of `cases`
    swapped: bool  # to make it so
    cases: Cases
    names: list[str]  # of all the features
    features: dict[str, Values]  # the numbers and categories, for every row of the table
    texts: dict[str, np.ndarray]
    schema: Schema
    dropped: int  # rows with a missing value
    notes: tuple[Note, ...]


def select(table: Table, preparation: Preparation) -> Selection:
    ask_about_counts(table, preparation)
    frame, schema = table.with_numbers(preparation.numeric)
    target, (count, out_of) = preparation.target or table.target, counting_columns(table, preparation)
    all_classes, ids, counts = read_cases(frame, target, count, out_of)
    names, text = feature_names(table, preparation)
    texts = {name: as_messages(frame[name]) for name in text}
    others = [name for name in names if name not in texts]
    features = read_features(frame, others, preparation.categories, preparation.numeric)

    usable, notes = np.ones(len(frame), dtype=bool), []
    for name, missing in (target, all_classes.codes < 0), (count or out_of, np.isnan(counts)):
        before = np.count_nonzero(usable)
        usable[ids[missing]] = False
        if lost := int(before - np.count_nonzero(usable)):
            notes.append(TargetMissing(name, lost))
    complete, more_notes = _complete_rows(usable, features, preparation.impute)
    dropped = len(frame) - int(np.count_nonzero(complete))
    entries = np.flatnonzero(complete[ids] & (counts > 0))
    if not (count or out_of):
        ask_about_a_lone_row(table, target, all_classes, entries)
    sizes = counts[entries].astype(np.int64)
    once = once_dropped([name for note in more_notes if isinstance(note, RowsDropped) for name in note.costly])
    present = present_classes(all_classes, entries, sizes, target, once)
    classes = positive_last(present, preparation.positive or None, sizes)
    cases = Cases(ids[entries], classes.codes, sizes)
    for term in preparation.parsed_terms:
        _check(term, features, cases)
    if not preparation.features:
        more_notes += _unused_text(table, [target, *names])
    swapped = classes.labels != present.labels
    return Selection(target, classes, swapped, cases, names, features, texts, schema, dropped, (*notes, *more_notes))


def counting_columns(table: Table, preparation: Preparation) -> tuple[str, str]:
    """The columns with the roles "count" and "out of", or "". A built-in table knows its own."""
    if preparation.count or preparation.out_of:
        return preparation.count, preparation.out_of
    is_its_own_target = preparation.target in ("", table.known_target)
    return table.known_count, table.known_out_of if is_its_own_target else ""


def possible_features(table: Table, preparation: Preparation) -> list[str]:
    """Every column but the target and one that counts the cases."""
    taken = preparation.target or table.target, *counting_columns(table, preparation)
    return [name for name in table.frame if name not in taken]


def feature_names(table: Table, preparation: Preparation) -> tuple[list[str], list[str]]:
    """The columns that are features, and those of them that are text. Free text is used unasked if nothing else is."""
    in_terms = [name for term in preparation.parsed_terms for name in term.columns]
    require_columns(table.frame, [*preparation.features, *preparation.text, *in_terms])
    target, text = preparation.target or table.target, [*preparation.text, *table.known_text]
    counting = counting_columns(table, preparation)
    if clash := [name for name in (*preparation.features, *in_terms) if name in counting]:
        raise DataError(f"{clash[0]} counts the cases, so it cannot be a feature too.")
    chosen = list(preparation.features)
    if not chosen:
        roles = {name: table.roles[name] for name in possible_features(table, preparation)}
        if not text and not in_terms and all(role.left_out for role in roles.values()):
            text = [name for name, role in roles.items() if role.left_out == FREE_TEXT]
        chosen = chosen_features(roles, [*text, *in_terms])
    names = list(dict.fromkeys([*chosen, *in_terms]))
    if target in dict(preparation.reference):
        raise DataError(f"{target} is the target, so it has no reference level. Choose its positive class instead.")
    if target in names:
        raise DataError(f"{target} is the target, so it cannot be a feature too.")
    otherwise = {*preparation.categories, *preparation.numeric}
    return names, [name for name in names if name in text and name not in otherwise]


def _unused_text(table: Table, used: list[str]) -> list[Note]:
    unused = tuple(name for name, role in table.roles.items() if role.left_out == FREE_TEXT and name not in used)
    return [FreeTextUnused(unused)] if unused else []


def _complete_rows(usable: np.ndarray, features: dict[str, Values], impute: bool) -> tuple[np.ndarray, list[Note]]:
    gaps = {name: gap for name, values in features.items() if (gap := is_missing(values) & usable).any()}
    if not gaps:
        return usable, []
    incomplete = np.logical_or.reduce(list(gaps.values()))
    rows = int(np.count_nonzero(incomplete))
    if impute:
        return usable, [RowsFilledIn(tuple(gaps), rows)]
    return usable & ~incomplete, [RowsDropped(tuple(gaps), rows, _costly(gaps))]


def _costly(gaps: dict[str, np.ndarray]) -> tuple[str, ...]:
    counts = {name: np.count_nonzero(gap) for name, gap in gaps.items()}
    most = max(counts.values())
    return tuple(name for name, count in counts.items() if count >= COSTLY_SHARE * most)


def _check(term: Term, features: dict[str, Values], cases: Cases) -> None:
    for name in term.columns:
        if name not in features:
            raise DataError(f"{name} is read as words, so it cannot be part of {term}.")
    if term.kind == INTERACTION:
        return
    name, values = term.columns[0], features[term.columns[0]]
    if isinstance(values, Levels):
        raise DataError(f"{name} is a category, and only a number can have a {term.kind}.")
    if term.kind == LOG and len(rows := np.unique(cases.ids[values[cases.ids] <= 0])):
        first = f"row {rows[0] + 1:,} has {values[rows[0]]:g}"
        where = f"{len(rows):,} rows are at or below it ({first})" if len(rows) > 1 else first
        raise DataError(f"The log of {name} needs values above 0, but {where}. A curve has no such limit.")
