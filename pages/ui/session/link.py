"""The link: an experiment, the view of it, and how its file is read."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from lrcore import Experiment, SettingError
from lrcore.data.builtin import ABOUT
from lrcore.data.cases import event_labels
from lrcore.display.settings import CONTROLS
from lrcore.reading.levels import as_levels
from lrcore.reading.roles import MOST_LEVELS
from lrcore.reading.table import Table
from pages.ui.server.reading import Reading, digest
from pages.ui.session.pages import HOME
from pages.ui.session.view import View

Query = dict[str, str]
Part = TypeVar("Part", View, Reading)

OPENING = Experiment(dataset="penguins", features=ABOUT["penguins"].showcase)
_NAMES = ("target", "positive", "features", "categorical", "numeric", "text", "count", "out_of", "axes")


@dataclass(frozen=True)
class Link:
    experiment: Experiment = OPENING
    view: View = field(default_factory=View)
    reading: Reading = field(default_factory=Reading)

    def to_query(self) -> Query:
        return self.experiment.to_query() | _changed(self.view) | _changed(self.reading)

    @classmethod
    def from_query(cls, query: Query) -> tuple["Link", list[SettingError]]:
        """With an error for each value that had to be ignored."""
        experiment, errors = (Experiment() if "dataset" in query else OPENING).with_query(query)
        view, reading = _read(View, query, errors), _read(Reading, query, errors)
        known = tuple(name for name in view.controls if name in CONTROLS)
        if known != tuple(filter(None, view.controls)):
            errors.append(SettingError("holds one that does not exist", "controls"))
        return cls(experiment, replace(view, controls=known), reading), errors


def forms_of(page: str) -> tuple[str, ...]:
    """What a link's `show` can ask for. The first is the default."""
    return ("page", "presenter", "player") if page == HOME else ("page", "presenter")


def in_form(query: Query, form: str) -> Query:
    return query if form == "page" else query | {"show": form}


def _changed(part: View | Reading) -> Query:
    return {
        declared.name: declared.metadata["setting"].to_text(value)
        for declared in fields(part)
        if (value := getattr(part, declared.name)) != declared.default
    }


def _read(part: type[Part], query: Query, errors: list[SettingError]) -> Part:
    values = {}
    for declared in fields(part):
        if text := query.get(declared.name):
            try:
                values[declared.name] = declared.metadata["setting"].from_text(declared.name, text)
            except SettingError as error:
                errors.append(error)
    return part(**values)


def masked(experiment: Experiment) -> Experiment:
    """Column names and class labels are part of a user's file, so they stay out of the link."""
    return renamed(experiment, digest, digest)


def unmasked(experiment: Experiment, table: Table, reading: Reading) -> Experiment:
    """With the names that `table` has; the others fall back to their defaults."""
    known = {digest(name): name for name in table.frame} | reading.new_names(list(table.frame))
    target = known.get(experiment.preparation.target, table.target)
    known |= {digest(label): label for label in as_levels(table.frame[target]).labels[:2]}
    if experiment.preparation.axes:  # an axis can be one level of a category
        few = (name for name in table.frame if table.frame[name].nunique() <= MOST_LEVELS)
        levels = (f"{name}={label}" for name in few for label in as_levels(table.frame[name]).labels)
        known |= {digest(level): level for level in levels}
    if out_of := experiment.preparation.out_of:
        known |= {digest(label): label for label in event_labels(target) if out_of in known}
    for column in dict(experiment.preparation.reference).keys() & known.keys():
        if known[column] in table.frame:
            known |= {digest(label): label for label in as_levels(table.frame[known[column]]).labels}

    def name(digest: str) -> str:
        return known.get(digest, "")

    return renamed(experiment, name, name)


def count_names(experiment: Experiment) -> int:
    values = [experiment[name] for name in (*_NAMES, "terms", "reference")]
    return sum(bool(value) if isinstance(value, str) else len(value) for value in values)


def renamed(experiment: Experiment, rename: Callable[[str], str], relabel: Callable[[str], str] = str) -> Experiment:
    """`relabel` is for reference levels. Whatever gets an empty name is left out."""

    def new(value: Any) -> Any:
        return rename(value) if isinstance(value, str) else tuple(filter(None, map(rename, value)))

    terms = [term.renamed(rename) for term in experiment.preparation.parsed_terms]
    pairs = [(rename(column), relabel(level)) for column, level in experiment.preparation.reference]
    return experiment.replace(
        **{name: new(experiment[name]) for name in _NAMES},
        terms=[term for term in terms if all(term.columns)],
        reference=list(filter(all, pairs)),
    )
