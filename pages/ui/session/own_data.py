"""A file replaces the current data only once it has been read and prepared."""

from dataclasses import replace

from lrcore import DataError, Experiment
from lrcore.experiment import UPLOAD
from pages.ui.server.uploads import Reading, Upload
from pages.ui.session.link import Link
from pages.ui.session.view import FOR_ONE_TABLE
from pages.ui.session.visit import Refusal, Visit


def receive(visit: Visit, name: str, data: bytes) -> None:
    offer(visit, Upload(name, data, visit.reading if visit.awaits_file else Reading()))


def reread(visit: Visit, upload: Upload, **choice: object) -> None:
    """Another sheet is another table, for which the other choices may not hold."""
    reading = Reading() if "sheet" in choice else upload.reading
    offer(visit, Upload(upload.name, upload.data, replace(reading, **choice)))  # type: ignore[arg-type]


def go_back_to_file(visit: Visit) -> None:
    if visit.files.replaced:
        offer(visit, visit.files.replaced)


def offer(visit: Visit, upload: Upload, target: str = "") -> None:
    files = visit.files
    files.refusal = None
    if files.upload and (settings := visit.query() if visit.upload else visit.by_dataset.get(UPLOAD)):
        files.by_table[files.upload.identity()] = settings
    try:
        link = Link(Experiment(dataset=UPLOAD, target=target)) if target else _settings_for(visit, upload)
        upload.dataset(link.experiment.preparation)
    except DataError as error:
        files.refusal = Refusal(upload, str(error), target)
        return

    if files.upload and files.upload.data != upload.data:
        files.replaced = Upload(files.upload.name, files.upload.data, files.upload.reading)
    if visit.awaits_file and not target:
        visit.experiment, visit.reading = link.experiment, upload.reading
    else:
        visit.start_over(link.experiment, upload.reading)
        visit.look(**{name: getattr(link.view, name) for name in FOR_ONE_TABLE})
        visit.by_dataset.pop(UPLOAD, None)  # these name the columns of another table
        visit.earlier = [query for query in visit.earlier if query.get("dataset") != UPLOAD]
    visit.use(upload)


def _settings_for(visit: Visit, upload: Upload) -> Link:
    """Those of a link that waited for the file, or those that this table had before. A new table gets the defaults."""
    if visit.awaits_file:
        return Link(visit.with_names(visit.experiment, upload))
    link = Link.from_query(visit.files.by_table.get(upload.identity(), {"dataset": UPLOAD}))[0]
    if link.experiment == Experiment(dataset=UPLOAD):
        return link
    return replace(link, experiment=visit.with_names(link.experiment, upload))
