"""Every setting of an experiment, with its default, its bounds, when it applies and what a change of it resets.

Links leave out settings that are at their default, so a default is part of the link format and must not change.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from lrcore import limits
from lrcore.errors import PairingError, SettingError
from lrcore.notation import INTERACTION, ReferenceSetting, Term, TermsSetting, parse
from lrcore.optim.table import OPTIMIZERS, PLAIN, Batch, FirstOrder, Rule, SecondOrder
from lrcore.settings import Point, Setting, setting

REAL = ("penguins", "iris", "iris_binary", "breast_cancer", "wine", "digits")
SYNTHETIC = ("blobs", "moons", "circles", "xor", "spiral")
QUESTIONS = ("credit", "churn", "clicks", "o_rings", "berkeley")
MESSAGES = "messages"
UPLOAD = "upload"
AUTO = "auto"  # the optimizer for an own table, unless another is picked
USUAL_BATCH = 32
LINK_VERSION = "1"
SEEDS = 2**32 - 1
NOT_FOR_WORDS = ("scaling", "degree", "impute")  # these act on numbers and categories alone
_ROLES = ("target", "features", "categorical", "numeric", "text", "count", "out_of")
_OF_THE_COLUMNS = ("added", "start_weights")  # these mean nothing with other columns or classes


def _data_is_synthetic(experiment: "Experiment") -> bool:
    return experiment.source.dataset in SYNTHETIC


def _data_is_blobs(experiment: "Experiment") -> bool:
    return experiment.source.dataset == "blobs"


def _rows_are_held_out(experiment: "Experiment") -> bool:
    return experiment.preparation.test_share > 0


def _optimizer_takes_l1(experiment: "Experiment") -> bool:
    return experiment.solver.declared.takes_l1


def _start_is_not_given(experiment: "Experiment") -> bool:
    return not experiment.solver.start_weights


def _schedule_is_inverse(experiment: "Experiment") -> bool:
    return experiment.solver.schedule == "inverse"


def _schedule_has_a_rate(experiment: "Experiment") -> bool:
    """t0 / (t + t1) has none."""
    return not _schedule_is_inverse(experiment)


@dataclass(frozen=True)
class Source:
    """Which table."""

    dataset: str = setting(
        "iris",
        choices=(*REAL, MESSAGES, *QUESTIONS, *SYNTHETIC, UPLOAD),
        resets=(
            "target",
            "positive",
            "features",
            "categorical",
            "numeric",
            "text",
            "count",
            "out_of",
            "terms",
            "reference",
            "axes",
            "removed",
            *_OF_THE_COLUMNS,
        ),
    )
    size: int = setting(300, 20, limits.SYNTHETIC_ROWS, when=_data_is_synthetic, resets=("removed",))
    noise: float = setting(0.2, 0, 1, when=_data_is_synthetic)
    # The last class's share, were there two classes.
    balance: float = setting(0.5, 0.02, 0.98, when=_data_is_synthetic, resets=("removed",))
    classes: int = setting(3, 2, 5, when=_data_is_blobs, resets=("removed", *_OF_THE_COLUMNS))
    data_seed: int = setting(0, 0, SEEDS, when=_data_is_synthetic, resets=("removed",))


@dataclass(frozen=True)
class Preparation:
    """How the table becomes training and test matrices. An empty name or list means "choose for me"."""

    target: str = setting("", resets=("positive", *_OF_THE_COLUMNS))
    positive: str = setting("", resets=_OF_THE_COLUMNS)
    features: tuple[str, ...] = setting((), high=limits.COLUMNS, item=str, resets=_OF_THE_COLUMNS)
    categorical: tuple[str, ...] = setting((), high=limits.COLUMNS, item=str, resets=_OF_THE_COLUMNS)
    numeric: tuple[str, ...] = setting((), high=limits.COLUMNS, item=str, resets=_OF_THE_COLUMNS)
    text: tuple[str, ...] = setting((), high=limits.COLUMNS, item=str, resets=_OF_THE_COLUMNS)
    count: str = setting("", resets=_OF_THE_COLUMNS)  # a row stands for so many cases
    out_of: str = setting("", resets=("positive", *_OF_THE_COLUMNS))  # the target holds the events among so many
    terms: tuple[str, ...] = setting((), 0, limits.NAMED_TERMS, TermsSetting, item=str, resets=("start_weights",))
    reference: tuple[tuple[str, str], ...] = setting((), 0, limits.COLUMNS, ReferenceSetting, resets=_OF_THE_COLUMNS)
    impute: bool = setting(False)
    test_share: float = setting(0.3, 0, 0.9)
    split_seed: int = setting(0, 0, SEEDS)
    stratify: bool = setting(True, when=_rows_are_held_out)
    scaling: str = setting("zscore", choices=("zscore", "range", "none"), resets=("start_weights",))
    degree: int = setting(1, 1, 6)
    axes: tuple[str, ...] = setting((), high=2, item=str, resets=("added",))
    added: tuple[Point, ...] = setting((), high=limits.POINTS, item=Point)
    removed: tuple[int, ...] = setting((), high=limits.POINTS, item=int)

    @property
    def parsed_terms(self) -> list[Term]:
        return [term for text in self.terms for term in parse(text)]

    @property
    def categories(self) -> tuple[str, ...]:
        """The columns that are categories whatever they hold. Only a category has a reference level."""
        return *self.categorical, *dict(self.reference)

    def for_roles(self, before: "Preparation") -> dict[str, Any]:
        """The features, terms and references that still make sense, now that columns have other roles than `before`."""
        taken = {self.target, self.count, self.out_of}
        gone = taken | set(self.text)
        if self.features and self.features != before.features:
            gone |= {name for term in self.parsed_terms for name in term.columns} - set(self.features)
        terms = [term for term in self.parsed_terms if gone.isdisjoint(term.columns)]
        return {
            "features": [name for name in self.features if name not in taken],
            "terms": [term for term in terms if term.kind == INTERACTION or term.columns[0] not in self.categorical],
            "reference": [pair for pair in self.reference if pair[0] not in {*taken, *self.numeric, *self.text}],
        }


@dataclass(frozen=True)
class Model:
    """What is minimised."""

    l2: float = setting(0.0, 0, 1000)
    l1: float = setting(0.0, 0, 1000, when=_optimizer_takes_l1)
    class_weight: str = setting("none", choices=("none", "balanced"))


@dataclass(frozen=True)
class Solver:
    """How it is minimised."""

    optimizer: str = setting("gd", choices=tuple(OPTIMIZERS))
    learning_rate: float = setting(0.5, 1e-12, 1000, per_optimizer=True, when=_schedule_has_a_rate)
    iterations: int = setting(200, 1, 100_000)
    batch_size: int = setting(0, 0, 1_000_000, per_optimizer=True)  # 0: the optimizer's own
    momentum: float = setting(0.9, 0, 0.999, per_optimizer=True)
    nesterov: bool = setting(False, per_optimizer=True)
    schedule: str = setting("constant", choices=("constant", "inverse", "cosine"), per_optimizer=True)
    t0: float = setting(5.0, 1e-6, 1e6, per_optimizer=True, when=_schedule_is_inverse)
    t1: float = setting(50.0, 1e-3, 1e6, per_optimizer=True, when=_schedule_is_inverse)
    start: str = setting("zeros", choices=("zeros", "random"), when=_start_is_not_given)
    start_weights: tuple[float, ...] = setting((), high=limits.TERMS, item=float)  # class by class, intercept first
    seed: int = setting(0, 0, SEEDS)
    tol: float = setting(1e-6, 0, 1)
    min_change: float = setting(0.0, 0, 1)

    @property
    def declared(self) -> FirstOrder | SecondOrder:
        return OPTIMIZERS[self.optimizer]

    @property
    def first_order(self) -> bool:
        return isinstance(self.declared, FirstOrder)

    @property
    def batch_descent(self) -> bool:
        """Does it take plain steps down the gradient of all rows? Only then is every rate below 2/L safe."""
        declared = self.declared
        return isinstance(declared, FirstOrder) and declared.rule == PLAIN and declared.batch is Batch.ALL

    @property
    def exact(self) -> bool:
        """Does it compute the whole Hessian at every step?"""
        return isinstance(self.declared, SecondOrder) and self.declared.exact

    @property
    def calm_rate(self) -> float | None:
        """A rate that suits any data, if its rule has one."""
        return self.declared.calm_rate if isinstance(self.declared, FirstOrder) else None

    def rule(self) -> Rule:
        declared = self.declared
        assert isinstance(declared, FirstOrder)
        if self.nesterov and declared.nesterov:
            return declared.nesterov
        return declared.rule

    def batch(self, rows: int) -> int:
        """How many rows one update learns from."""
        declared = self.declared
        if isinstance(declared, SecondOrder):
            return rows
        if self.batch_size and "batch_size" in declared.settings:
            return min(rows, self.batch_size)
        return {Batch.ALL: rows, Batch.SOME: min(rows, USUAL_BATCH), Batch.ONE: 1}[declared.batch]

    def updates_per_pass(self, rows: int) -> int:
        return -(-rows // self.batch(rows))


PARTS: dict[str, Any] = {"source": Source, "preparation": Preparation, "model": Model, "solver": Solver}
SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for part in PARTS.values() for f in fields(part)}
_PART_OF = {f.name: name for name, part in PARTS.items() for f in fields(part)}
BATCH_DESCENT = next(name for name in OPTIMIZERS if Solver(optimizer=name).batch_descent)
_ALWAYS_IN_LINK = ("dataset", "optimizer", "learning_rate", "iterations")


def optimizers_for(l1: float) -> tuple[str, ...]:
    return tuple(name for name, declared in OPTIMIZERS.items() if declared.takes_l1 or not l1 > 0)


def check_pairing(optimizer: str, l1: float) -> None:
    if optimizer not in optimizers_for(l1):
        others = ", ".join(optimizers_for(l1))
        raise PairingError(f"l1 needs proximal steps, which {optimizer} does not take: use {others}")


@dataclass(frozen=True, init=False, repr=False)
class Experiment:
    """Settings are given by name, as in a link: Experiment(dataset="moons", degree=3, learning_rate=1)."""

    source: Source
    preparation: Preparation
    model: Model
    solver: Solver
    optimizer_is_picked: bool = field(compare=False)  # by its name, or by a setting that only descent uses
    penalty_is_picked: bool = field(compare=False)

    def __init__(self, **settings: Any) -> None:
        values: dict[str, dict[str, Any]] = {part: {} for part in PARTS}
        for name, value in settings.items():
            if name not in SETTINGS:
                raise SettingError(f"There is no setting called {name}")
            values[_PART_OF[name]][name] = SETTINGS[name].check(name, value)
        picked = any(name == "optimizer" or SETTINGS[name].per_optimizer for name in settings)
        if values["source"].get("dataset") == UPLOAD and not picked:
            values["solver"]["optimizer"] = AUTO
        object.__setattr__(self, "optimizer_is_picked", picked)
        object.__setattr__(self, "penalty_is_picked", "l2" in settings or "l1" in settings)
        for part, build in PARTS.items():
            object.__setattr__(self, part, build(**values[part]))
        check_pairing(self.solver.optimizer, self.model.l1)

    def __getitem__(self, name: str) -> Any:
        return getattr(getattr(self, _PART_OF[name]), name)

    def __repr__(self) -> str:
        return f"Experiment({', '.join(f'{name}={value!r}' for name, value in self._arguments().items())})"

    def settings(self) -> dict[str, Any]:
        """The settings that are not at their default, ready for JSON."""
        changed = {name: self[name] for name, declared in SETTINGS.items() if self[name] != declared.default}
        if self.source.dataset == UPLOAD:  # left out, it would be taken for auto
            changed["optimizer"] = self.solver.optimizer
        return changed

    def _arguments(self) -> dict[str, Any]:
        """What makes this experiment again. What was picked is named even if it is the default."""
        arguments = self.settings()
        if self.optimizer_is_picked:
            arguments["optimizer"] = self.solver.optimizer
        if self.penalty_is_picked and not self.model.l1:
            arguments["l2"] = self.model.l2
        return arguments

    def for_own_table(self) -> "Experiment":
        """Descent at its default rate is there to be watched. On an own table it may stop far from the optimum."""
        if self.optimizer_is_picked:
            return self
        return self.replace(optimizer=AUTO)

    def for_words(self, rows: int) -> "Experiment":
        """Words nearly always separate the classes. Unless a penalty is picked, they get about scikit-learn's."""
        if self.penalty_is_picked:
            return self
        return self.replace(l2=float(f"{1 / rows:.1g}"))

    def without_words(self, rows: int) -> "Experiment":
        """Takes back the penalty that `for_words` gave, unless it has been changed."""
        plain = Experiment(**{name: value for name, value in self._arguments().items() if name != "l2"})
        return plain if plain.for_words(rows) == self else self

    def applies(self, name: str) -> bool:
        """Has this setting any effect, given the others?"""
        declared = SETTINGS[name]
        if declared.per_optimizer and name not in self.solver.declared.settings:
            return False
        return declared.when is None or declared.when(self)

    def replace(self, **changes: Any) -> "Experiment":
        """A copy with these values. Every other setting stays as it is."""
        return Experiment(**(self._arguments() | changes))

    def changed(self, **changes: Any) -> "Experiment":
        """Like `replace`, but settings that the changes make meaningless are reset, unless they are changed too."""
        wanted = self.replace(**changes)
        changes = {name: wanted[name] for name in changes if wanted[name] != self[name]}
        resets = wanted.preparation.for_roles(self.preparation) if changes.keys() & _ROLES else {}
        for name in changes:
            for other in SETTINGS[name].resets:
                resets[other] = SETTINGS[other].default
        return wanted.replace(**(resets | changes))

    def to_query(self) -> dict[str, str]:
        names = [*_ALWAYS_IN_LINK, *self.settings()]
        return {name: SETTINGS[name].to_text(self[name]) for name in names} | {"v": LINK_VERSION}

    def with_query(self, query: Mapping[str, str]) -> tuple["Experiment", list[SettingError]]:
        """This experiment with a link's values, and an error for each value that had to be ignored."""
        experiment = self.replace(optimizer=self.solver.optimizer)  # what a link leaves out stays, on an upload too
        problems = []
        if query.get("v", LINK_VERSION) != LINK_VERSION:
            problems.append(SettingError("some settings may be from a newer release"))
        for name, declared in SETTINGS.items():
            if name in query:
                try:
                    experiment = experiment.replace(**{name: declared.from_text(name, query[name])})
                except SettingError as error:
                    problems.append(error)
        return experiment, problems
