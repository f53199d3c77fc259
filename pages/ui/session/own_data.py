"""A file replaces the current data only once it has been read and prepared."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from lrcore import DataError, Experiment
from lrcore.data.cases import event_labels
from lrcore.data.prepare import Dataset
from lrcore.data.selection import feature_names
from lrcore.experiment import UPLOAD
from lrcore.reading.levels import as_levels
from lrcore.reading.table import Table
from pages.ui.server.reading import Reading
from pages.ui.server.uploads import Upload
from pages.ui.session import terms
from pages.ui.session.link import Link, renamed
from pages.ui.session.view import FOR_ONE_TABLE
from pages.ui.session.visit import Refusal, Visit

SAME_COLUMNS = 0.5  # a file with more than this share of the last one's columns is a corrected copy of it
KEPT_BY_A_COPY = ("features", "categorical", "numeric", "text", "count", "out_of", "terms", "reference")


def receive(visit: Visit, name: str, data: bytes) -> None:
    offer(visit, Upload(name, data, visit.reading if visit.awaits_file else Reading()))


def reread(visit: Visit, upload: Upload, **choice: Any) -> None:
    """Another sheet or layout is another table, for which choices about its lines and columns may not hold."""
    reading = Reading() if "sheet" in choice else upload.reading
    if choice.keys() & {"header", "separator"}:
        reading = replace(reading, keep=(), columns=())
    offer(visit, upload.read_as(replace(reading, **choice)))


def answer(visit: Visit, upload: Upload, options: Mapping[str, Any], target: str = "") -> None:
    """Read the file again with these options of `read_table`."""
    offer(visit, upload.answered(options), target)


def answer_about_counts(visit: Visit, upload: Upload, roles: Mapping[str, Any], target: str = "") -> None:
    offer(visit, upload, target, roles)


def go_back_to_file(visit: Visit) -> None:
    if visit.files.replaced:
        offer(visit, visit.files.replaced)


def offer(visit: Visit, upload: Upload, target: str = "", roles: Mapping[str, Any] | None = None) -> None:
    files, current = visit.files, visit.files.upload
    files.refusal = None
    if current and (settings := visit.query() if visit.upload else visit.by_dataset.get(UPLOAD)):
        files.by_table[current.identity()] = settings
    try:
        link = _tried(visit, upload, _settings_for(visit, upload, target), roles or {})
    except DataError as error:
        files.refusal = Refusal(upload, error.with_traceback(None), target)
        return

    if current and current.data != upload.data:
        files.replaced = current.read_as(current.reading)
        if visit.upload and current.reading.columns and not upload.reading.columns:
            visit.notices.warn(f"The corrections that you made to the columns of {current.name} stay with that file.")
        files.to_score, files.model, files.problem, files.column = None, None, "", 0
        files.messages = {}
    if visit.awaits_file and not target:
        visit.experiment, visit.reading = link.experiment, upload.reading
    else:
        visit.start_over(link.experiment, upload.reading)
        visit.look(**{name: getattr(link.view, name) for name in FOR_ONE_TABLE})
        visit.by_dataset.pop(UPLOAD, None)  # these name the columns of another table
        visit.earlier = [query for query in visit.earlier if query.get("dataset") != UPLOAD]
    visit.use(upload)


class _Start(NamedTuple):
    """The settings that a table is tried with."""

    link: Link
    is_fresh: bool = False  # then words get the penalty that they start with
    is_borrowed: bool = False  # its terms were made for another file, and must not keep this one out


def _settings_for(visit: Visit, upload: Upload, target: str) -> _Start:
    """Those of a link that waited for the file, or those that this table had before. A new table gets the defaults."""
    table, current = upload.table or upload.read(), visit.upload
    if target:
        return _Start(Link(Experiment(dataset=UPLOAD, target=target)), is_fresh=True)
    if visit.awaits_file:
        return _Start(Link(visit.with_names(visit.experiment, upload)), is_borrowed=True)
    if current and current.table and current.identity() == upload.identity():  # read in another way
        names = dict(zip(current.table.frame, table.frame, strict=True))
        experiment = renamed(visit.experiment, lambda name: names.get(name, name))
        experiment = _with_target_of(current.table, experiment, table)
        had_words = feature_names(current.table, visit.experiment.preparation)[1]  # its penalty is settled, even at 0
        return _Start(Link(experiment, visit.view), is_fresh=not had_words)
    if settings := visit.files.by_table.get(upload.identity()):
        link = Link.from_query(settings)[0]
        return _Start(replace(link, experiment=visit.with_names(link.experiment, upload)))
    if current and current.table and current.data != upload.data:
        return _Start(Link(_for_a_copy(current.table, visit.experiment, table)), is_fresh=True, is_borrowed=True)
    return _Start(Link(Experiment(dataset=UPLOAD)), is_fresh=True)


def _tried(visit: Visit, upload: Upload, start: _Start, roles: Mapping[str, Any]) -> Link:
    """Raises a DataError if the table cannot be prepared."""

    def prepared(experiment: Experiment) -> Dataset:
        return upload.dataset(experiment.preparation)

    experiment = start.link.experiment.replace(**roles)
    try:
        dataset = prepared(experiment)
    except DataError:
        if not start.is_borrowed:
            raise
        dataset = prepared(experiment := terms.those_that_suit(experiment, prepared, visit.notices.warn))
    if start.is_fresh and dataset.texts:
        experiment = experiment.for_words(dataset.train.cases.total)
    return replace(start.link, experiment=experiment)


def _with_target_of(old: Table, experiment: Experiment, new: Table) -> Experiment:
    """A correction to one column must not move a guessed target to another."""
    target = experiment.preparation.target or new.frame.columns[old.frame.columns.get_loc(old.target)]
    return _with_target(experiment, new, target)


def _for_a_copy(old: Table, experiment: Experiment, new: Table) -> Experiment:
    """The target, and the remaining columns' roles and terms, if the new table is a corrected copy of the old."""
    names = {name: field.source for name, field in old.schema.items() if field.source in new.frame}
    preparation = experiment.preparation
    target = preparation.target or old.target
    if target not in names or len(names) <= SAME_COLUMNS * len(old.schema):
        return Experiment(dataset=UPLOAD)
    kept = renamed(experiment, lambda name: names.get(name, ""))
    roles = {role: kept[role] for role in KEPT_BY_A_COPY}
    if roles["features"]:  # a new column gets the role that it would have by default
        fresh = [name for name in new.frame if name not in names.values()]
        roles["features"] += tuple(name for name in fresh if not new.roles[name].left_out)
    return _with_target(Experiment(dataset=UPLOAD, positive=preparation.positive, **roles), new, names[target])


def _with_target(experiment: Experiment, table: Table, target: str) -> Experiment:
    if target != table.target or experiment.preparation.target:
        experiment = experiment.replace(target=target)
    labels = event_labels(target) if experiment.preparation.out_of else as_levels(table.frame[target]).labels
    if experiment.preparation.positive not in labels:
        experiment = experiment.replace(positive="")
    return experiment
