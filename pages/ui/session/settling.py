"""What happens to an experiment that does not suit its data."""

from contextlib import suppress

from lrcore import DataError, Experiment
from lrcore.data.counting import CountsError
from lrcore.experiment import SETTINGS, Preparation
from pages.ui.session import compute, state, terms
from pages.ui.session.link import Link


def settle() -> None:
    """Make sure that the current experiment suits its data: undo a change that does not, or mend a link."""
    here = state.visit()
    if here.awaits_file:
        return
    try:
        here.experiment = _without_a_question(here.experiment)
    except DataError as error:
        if here.last_good:
            here.notices.warn(f"{error} The previous settings stay.")
            here.show(here.last_good)
        else:
            here.experiment = _mended(here.experiment, error)
    if here.last_good and here.may_change(["l2"]):
        here.experiment = _penalty_following_words(here.last_good.experiment, here.experiment)
    here.last_good = Link(here.experiment, here.view, here.reading)


def _without_a_question(experiment: Experiment) -> Experiment:
    """A file is asked about counts as it comes in. After that, a column with no other role is an ordinary one."""
    try:
        compute.dataset(experiment)
    except CountsError as error:
        return _without_a_question(experiment.replace(**error.as_ordinary))
    return experiment


def _penalty_following_words(old: Experiment, new: Experiment) -> Experiment:
    """It changes only as words come or go: a link without a penalty, or a visitor who has cleared it, means 0."""
    if old.source != new.source or bool(compute.text_columns(old)) == bool(compute.text_columns(new)):
        return new
    dataset = compute.dataset(new)
    rows = dataset.train.cases.total
    return new.for_words(rows) if dataset.texts else new.without_words(rows)


def _mended(experiment: Experiment, error: DataError) -> Experiment:
    """With as little taken back as is enough: some terms, one setting of its preparation, or all of those."""
    warn = state.visit().notices.warn
    with suppress(DataError):
        return terms.those_that_suit(experiment, compute.dataset, warn)
    warn(f"{error} The default is used.")
    defaults = {name: SETTINGS[name].default for name in vars(Preparation()) if name in experiment.settings()}
    for name in reversed(defaults):
        try:
            compute.dataset(attempt := experiment.replace(**{name: defaults[name]}))
        except DataError:
            continue
        return attempt
    return experiment.replace(**defaults)
