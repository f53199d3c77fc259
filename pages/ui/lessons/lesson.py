"""What a lesson is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lrcore import Experiment, SettingError
from lrcore.optim.train import Optimum, find_optimum
from lrcore.run import Run
from lrcore.settings import Setting


@dataclass(frozen=True)
class Trial:
    """A lesson's experiment and the values of its knobs. Text and checks take their numbers from it."""

    experiment: Experiment
    knobs: dict[str, Any]
    runner: Callable[[Experiment], Run]

    @property
    def run(self) -> Run:
        return self.runner(self.experiment)

    @property
    def loss(self) -> float:
        return float(self.run.trace.losses[-1])

    @property
    def optimum(self) -> Optimum:
        return find_optimum(self.run.objective)

    def but(self, **changes: Any) -> "Trial":
        knobs = {name: changes.pop(name, value) for name, value in self.knobs.items()}
        return Trial(self.experiment.replace(**changes), knobs, self.runner)


class Knob(NamedTuple):
    """A control of the lesson's own: a slider from `low` to `high`, or a choice among `options`."""

    label: str
    start: Any
    low: float = 0
    high: float = 1
    step: float = 0.1
    options: tuple[str, ...] = ()

    def from_text(self, text: str) -> Any:
        if not self.options:
            return Setting(float(self.start), self.low, self.high).from_text(self.label, text)
        return Setting(self.start, choices=self.options).check(self.label, text)


class Challenge(NamedTuple):
    goal: str
    check: Callable[[Trial], tuple[bool, str]]  # whether it is met, and the measure so far
    answer: dict[str, Any]  # settings and knobs that meet it


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    guesses: tuple[str, ...]
    right: int
    preset: Experiment
    explanation: Callable[[Trial], str]  # given the lesson as it opens
    controls: tuple[str, ...] = ()
    knobs: dict[str, Knob] = field(default_factory=dict)
    exhibit: str = "training"  # a name in exhibits.EXHIBITS
    challenge: Challenge | None = None

    def opening(self, runner: Callable[[Experiment], Run]) -> Trial:
        return Trial(self.preset, {name: knob.start for name, knob in self.knobs.items()}, runner)

    def to_query(self, experiment: Experiment, knobs: dict[str, Any]) -> dict[str, str]:
        """What the visitor has changed."""
        moved = {name: str(value) for name, value in knobs.items() if value != self.knobs[name].start}
        return moved if experiment == self.preset else experiment.to_query() | moved

    def from_query(
        self, query: dict[str, str], runner: Callable[[Experiment], Run]
    ) -> tuple[Trial, list[SettingError]]:
        """Only the lesson's own controls count, because its text and its challenge are about its own data."""
        linked, errors = (Experiment() if "dataset" in query else self.preset).with_query(query)
        trial = self.opening(runner).but(**{name: linked[name] for name in self.controls})
        for name in self.knobs.keys() & query.keys():
            try:
                trial = trial.but(**{name: self.knobs[name].from_text(query[name])})
            except SettingError as error:
                errors.append(error)
        return trial, errors
