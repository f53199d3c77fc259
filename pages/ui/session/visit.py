"""One visitor's work, and every way in which it can change. Nothing here needs Streamlit.

The experiment and the view are the only truth. Widgets, the link and the charts are all made from them.
"""

import secrets
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from lrcore import DataError, Experiment, SettingError
from lrcore.data.builtin import ABOUT
from lrcore.experiment import SETTINGS, UPLOAD, Solver, optimizers_for
from lrcore.predictor import Predictor
from pages.ui.server.cache import Cache
from pages.ui.server.jobs import Job
from pages.ui.server.reading import Reading
from pages.ui.server.uploads import Upload
from pages.ui.session import view as views
from pages.ui.session.link import OPENING, Link, Query, count_names, forms_of, in_form, masked, unmasked
from pages.ui.session.notices import Notices, problem
from pages.ui.session.view import UNSET, View

IN_PLAIN_VIEW = ("optimizer", "learning_rate", "iterations")  # the only settings that follow to another dataset
MOST_EARLIER = 3


def _suggested_rate(experiment: Experiment) -> float:
    if experiment.solver.batch_descent:
        return ABOUT[experiment.source.dataset].rate
    if experiment.solver.optimizer == "sgd":
        return ABOUT[experiment.source.dataset].sgd_rate
    return SETTINGS["learning_rate"].default


def _suggested_race(dataset: str) -> tuple[Solver, ...]:
    batch, stochastic = View().race
    return batch, replace(stochastic, learning_rate=ABOUT[dataset].sgd_rate)


class Refusal(NamedTuple):
    """A file that could not be used. It is kept so that other options or another target can be tried on it."""

    upload: Upload
    error: DataError
    target: str


@dataclass
class Files:
    upload: Upload | None = None
    replaced: Upload | None = None  # the file before it, unread, for the way back
    by_table: dict[Hashable, Query] = field(default_factory=dict)  # the settings of tables that are not in use
    refusal: Refusal | None = None
    to_score: Upload | None = None
    model: tuple[str, Predictor] | None = None  # a saved one, with its file's name
    messages: dict[str, str] = field(default_factory=dict)  # typed into Predict, by column; no link may hold them
    problem: str = ""  # with the last file to score or saved model
    column: int = 0  # whose reading is being corrected
    spelling: str = ""  # that is about to be merged


@dataclass
class Sharing:
    """The choices in the Share dialog."""

    is_open: bool = False
    address: str = ""
    step: int | None = None
    step_of: Experiment | None = None  # the run that `step` was chosen in
    controls: tuple[str, ...] | None = None
    form: str = "page"
    playhead: int | None = None  # where the player was paused when the dialog was last opened


@dataclass(eq=False)
class Visit:
    token: str = field(default_factory=secrets.token_urlsafe)  # known only to this visitor's tab
    page: str = ""
    heading_for: str = ""  # a page that the visitor has been sent to, and has not reached yet
    form: str = "page"  # a link's `show`. It suits the screen, so it outlasts any change of experiment

    experiment: Experiment = OPENING
    view: View = field(default_factory=View)
    reading: Reading = field(default_factory=Reading)
    files: Files = field(default_factory=Files)
    last_good: Link | None = None  # to go back to, if a change turns out not to suit the data

    # Work that is not on the screen is kept in the form of links.
    earlier: list[Query] = field(default_factory=list)  # experiments that something replaced
    by_dataset: dict[str, Query] = field(default_factory=dict)
    lesson: str = ""
    lessons: dict[str, Query] = field(default_factory=dict)
    guesses: dict[str, str] = field(default_factory=dict)
    handed: Query | None = None  # the last link or replacement, as it came

    sharing: Sharing = field(default_factory=Sharing)
    notices: Notices = field(default_factory=Notices)
    job: Job | None = None
    unfinished: Cache = field(default_factory=lambda: Cache(24 * 2**20))  # results that ran out of time
    attempt: int = 0  # those of an earlier attempt are made again

    linked: bool = False  # a link has named the experiment, as a lesson's link does not
    heard: int = 0  # the serial number of the tab's latest report
    answered: bool = False
    keys: dict[str, str] = field(default_factory=dict)  # each widget's key on this page
    looks: dict[str, int] = field(default_factory=dict)  # and a hash of what else it was drawn with
    events: deque[str] = field(default_factory=lambda: deque(maxlen=100))  # the charts' latest, already handled

    @property
    def upload(self) -> Upload | None:
        """The visitor's file, if the experiment uses it."""
        return self.files.upload if self.experiment.source.dataset == UPLOAD else None

    @property
    def awaits_file(self) -> bool:
        return self.experiment.source.dataset == UPLOAD and not self.upload

    @property
    def untouched(self) -> bool:
        return self.handed is not None and self.is_on_screen(self.handed)

    def may_change(self, names: Iterable[str]) -> bool:
        """A link that shows only some controls fixes all the other settings."""
        return not self.view.controls or set(names) <= set(self.view.controls)

    def query(self) -> Query:
        """The link's parameters, which hold nothing from the visitor's files."""
        experiment = masked(self.experiment) if self.upload else self.experiment
        view = replace(self.view, what_if=()) if self.upload or self.files.model else self.view
        return Link(experiment, view, self.reading).to_query()

    def address(self) -> Query:
        """The parameters of the link to this page."""
        return in_form(self.content(), self.form)

    def content(self) -> Query:
        """The parameters for what this page shows, in whatever form."""
        if self.page == "lessons":
            return {"lesson": self.lesson} | self.lessons.get(self.lesson, {})
        return self.query()

    def turn_to(self, page: str) -> None:
        if page != self.page:
            self.keys, self.sharing.is_open = {}, False
            self.try_again()
        self.page, self.heading_for = page, ""

    def go_to(self, page: str) -> None:
        self.heading_for = page

    def try_again(self) -> None:
        self.attempt += 1

    def land(self, page: str, query: Query) -> None:
        """Take up an address that the visitor brought: on arrival, or by Back or Forward."""
        self.heading_for, self.sharing.is_open = page, False
        self.keys = {}  # Streamlit's own answer to Back can drop a change that a widget goes on showing
        self.form = query.get("show") or "page"
        if self.form not in forms_of(page):
            self.notices.bad_link([SettingError("is none of this page's choices", "show")])
            self.form = "page"
        if page == "lessons":
            self.lesson = query.get("lesson", self.lesson)
            self.lessons[self.lesson] = {name: text for name, text in query.items() if name not in ("lesson", "show")}
        else:
            self.open(query)

    def open(self, query: Query) -> None:
        if self.linked:
            self.by_dataset[self.experiment.source.dataset] = self.query()
        self.show(self._resolved(query))
        self.last_good, self.linked = None, True
        self.earlier = [kept for kept in self.earlier if not self.is_on_screen(kept)]

    def show(self, link: Link) -> None:
        self.experiment, self.view, self.reading = link.experiment, link.view, link.reading

    def look(self, **choices: Any) -> None:
        self.view = replace(self.view, **choices)

    def change(self, **changes: Any) -> None:
        """Apply changes, and reset what they make meaningless."""
        old = self.experiment
        changes = {name: value for name, value in changes.items() if value != old[name]}
        if "dataset" in changes:
            self._switch_to(changes["dataset"])
            return
        try:
            self.experiment = old.changed(**changes)
        except SettingError as error:
            self.notices.warn(f"That change was not made: {problem(error)}.")
            return
        if changes.keys() == {"optimizer"} and self._rate_is_as_suggested(old):
            self.experiment = self.experiment.replace(learning_rate=_suggested_rate(self.experiment))
        if old.preparation.added and not self.experiment.preparation.added and "added" not in changes:
            self.notices.warn("Your added points belonged to the other plane. The browser's Back brings them back.")
        if changes.keys() & {"features", "categorical", "numeric", "classes"}:
            self.look(line=())
        if changes.keys() & {"target", "positive"}:
            pins = () if "target" in changes else self.view.pins  # a model suits either positive class
            self.look(**views.defaults(views.FOR_ONE_TARGET) | {"pins": pins})
        if changes.keys() - {"axes", "added"} or self.experiment.preparation.added != old.preparation.added:
            self.look(step=UNSET, update=0)

    def start_over(self, experiment: Experiment, reading: Reading | None = None) -> None:
        """Replace the experiment with one that owes it nothing, and keep the way back."""
        self.by_dataset[self.experiment.source.dataset] = previous = self.query()
        untouched = self.untouched
        view = replace(self.view, step=UNSET, update=0, controls=(), **views.defaults(views.FOR_ONE_TABLE))
        self.show(Link(experiment, view, reading or Reading()))
        self.handed, self.last_good, self.linked = self.query(), None, True
        self.keep(previous, untouched)

    def keep(self, query: Query, untouched: bool) -> None:
        """Offer the way back to an experiment that has been replaced. One that was only looked at crowds out none."""
        if untouched and self.earlier:
            return
        kept = Link.from_query(query)[0]
        if (kept.experiment, kept.view.race) != (OPENING, View().race) and not self.is_on_screen(query):
            others = [other for other in self.earlier if other != query]
            self.earlier = [query, *others][:MOST_EARLIER]

    def go_back_to(self, query: Query) -> None:
        previous, untouched = self.query(), self.untouched
        self.open(query)
        self.handed = None
        if not untouched:
            self.keep(previous, untouched)

    def is_on_screen(self, query: Query) -> bool:
        other, own = Link.from_query(query)[0], Link.from_query(self.query())[0]
        return (other.experiment, other.view.race) == (own.experiment, own.view.race)

    def _switch_to(self, dataset: str) -> None:
        """Each dataset has settings of its own, which wait for the visitor's return."""
        old, view = self.experiment, self.view
        self.by_dataset[old.source.dataset] = self.query()
        about = ABOUT[dataset]
        own = Link(Experiment(dataset=dataset, features=about.showcase, l2=about.l2, test_share=about.test_share))
        if dataset in self.by_dataset:
            own = self._resolved(self.by_dataset[dataset])

        following: Iterable[str] = IN_PLAIN_VIEW
        if view.controls:
            following = [name for name in SETTINGS if name not in ("dataset", *SETTINGS["dataset"].resets)]
        elif dataset == UPLOAD or old.solver.optimizer not in optimizers_for(own.experiment.model.l1):
            following = ()
        experiment = own.experiment.replace(**{name: old[name] for name in following})
        if following and self._rate_is_as_suggested(old):
            experiment = experiment.replace(learning_rate=_suggested_rate(experiment))
        view = replace(view, step=UNSET, update=0, **{name: getattr(own.view, name) for name in views.FOR_ONE_TABLE})
        if view.race == _suggested_race(old.source.dataset):
            view = replace(view, race=_suggested_race(dataset))
        self.show(Link(experiment, view, own.reading))

    def _rate_is_as_suggested(self, experiment: Experiment) -> bool:
        """Then it follows the dataset and the optimizer. A rate of the visitor's own stays."""
        return experiment.solver.learning_rate == _suggested_rate(experiment) and self.may_change(["learning_rate"])

    def _resolved(self, query: Query) -> Link:
        """What a link means for this visitor: with their file, if it needs one, read as the link says."""
        link, errors = Link.from_query(query)
        self.notices.bad_link(errors)
        upload = self.files.upload
        if link.experiment.source.dataset != UPLOAD:
            return replace(link, reading=Reading())
        if not upload:
            return link
        if link.reading != upload.reading:
            try:
                (again := upload.read_as(link.reading)).read()
            except DataError as error:
                self.notices.warn(f"{upload.name} cannot be read as this link says: {error}")
            else:
                self.use(upload := again)
        view = replace(link.view, what_if=self.view.what_if if self.upload else ())
        return Link(self.with_names(link.experiment, upload), view, upload.reading)

    def use(self, upload: Upload) -> None:
        """Nothing that was computed from another file, or from another reading of it, stays."""
        if self.job:
            self.job.cancel()
        self.files.upload, self.files.refusal, self.job, self.last_good = upload, None, None, None
        self.unfinished = Cache(24 * 2**20)

    def with_names(self, linked: Experiment, upload: Upload) -> Experiment:
        named = unmasked(linked, upload.table or upload.read(), upload.reading)
        if count_names(named) < count_names(linked):
            self.notices.warn(
                "This file lacks some columns or classes that the link names; defaults are used for them."
            )
        return named
