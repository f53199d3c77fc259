"""A file replaces the current data only once it has been read and prepared."""

from dataclasses import replace

from lrcore import DataError, Experiment
from lrcore.data.table import Table
from lrcore.experiment import UPLOAD
from pages.ui.server.uploads import Reading, Upload
from pages.ui.session.visit import Refusal, Visit


def receive(visit: Visit, name: str, data: bytes) -> None:
    offer(visit, Upload(name, data, visit.reading if visit.awaits_file else Reading()))


def reread(visit: Visit, upload: Upload, **choice: object) -> None:
    """Another sheet is another table, for which the other choices may not hold."""
    reading = Reading() if "sheet" in choice else upload.reading
    offer(visit, Upload(upload.name, upload.data, replace(reading, **choice)))  # type: ignore[arg-type]


def offer(visit: Visit, upload: Upload, target: str = "") -> None:
    visit.files.refusal = None
    try:
        table = upload.table or upload.read()
        continued = None if target else _continued(visit, upload, table)
        experiment = continued or Experiment(dataset=UPLOAD, target=target)
        upload.dataset(experiment.preparation)
    except DataError as error:
        visit.files.refusal = Refusal(upload, str(error), target)
        return
    if continued:
        visit.experiment, visit.reading = continued, upload.reading
    else:
        visit.start_over(experiment, upload.reading)
        visit.by_dataset.pop(UPLOAD, None)  # these were made for a table that is now gone
        visit.earlier = [query for query in visit.earlier if query.get("dataset") != UPLOAD]
    visit.use(upload)


def _continued(visit: Visit, upload: Upload, table: Table) -> Experiment | None:
    """The experiment that goes on with this table: a link's that waited for it, or that of the same file."""
    if visit.awaits_file:
        return visit.with_names(visit.experiment, upload)
    current = visit.upload
    if not (current and current.table and current.data is upload.data):
        return None
    same_table = current.reading.sheet == upload.reading.sheet and table.frame.columns.equals(
        current.table.frame.columns
    )
    return visit.experiment if same_table else None
