"""What is worth telling the user: a class for each kind of finding. The dashboard owns the sentences."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from lrcore.optim.separation import Separation

Changes = dict[str, Any]  # new values of settings, by name
_NOT_EVIDENCE = {"evidence": False}


@dataclass(frozen=True, kw_only=True)
class _Found:
    code: ClassVar[str]
    fix: Changes = field(default_factory=dict, metadata=_NOT_EVIDENCE)  # empty if no setting would help

    @property
    def evidence(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.metadata != _NOT_EVIDENCE}


@dataclass(frozen=True, kw_only=True)
class LostRecall:
    """A class of which the run finds far fewer training rows than a better fit does."""

    label: str
    recall: float
    reachable: float


@dataclass(frozen=True, kw_only=True)
class Shortfall:
    """How far a run ended from what is known to be possible."""

    loss: float
    reachable: float  # a loss that some weights have; the best only if the optimum is known
    diverged: bool
    lost: LostRecall | None


# How the optimizer fared. A run has at most one of these.


@dataclass(frozen=True, kw_only=True)
class BadlyScaled(_Found):
    code: ClassVar[str] = "badly_scaled"
    shortfall: Shortfall
    large: str  # the largest term, and its size
    size: float
    small: str  # the term that varies least, and its spread
    spread: float


@dataclass(frozen=True, kw_only=True)
class RateTooHigh(_Found):
    code: ClassVar[str] = "rate_too_high"
    shortfall: Shortfall
    rate: float
    bound: float  # 2 / L


@dataclass(frozen=True, kw_only=True)
class RateTooLow(_Found):
    code: ClassVar[str] = "rate_too_low"
    shortfall: Shortfall
    rate: float
    bound: float


@dataclass(frozen=True, kw_only=True)
class NoiseFloor(_Found):
    code: ClassVar[str] = "noise_floor"
    shortfall: Shortfall
    low: float  # the range of the loss late in the run
    high: float


@dataclass(frozen=True, kw_only=True)
class StoppedEarly(_Found):
    code: ClassVar[str] = "stopped_early"
    shortfall: Shortfall


# How the model suits the data.


@dataclass(frozen=True, kw_only=True)
class Overfitting(_Found):
    code: ClassVar[str] = "overfitting"
    train_loss: float
    test_loss: float
    train_accuracy: float
    test_accuracy: float


@dataclass(frozen=True, kw_only=True)
class Separable(_Found):
    code: ClassVar[str] = "separation"
    separation: Separation


@dataclass(frozen=True, kw_only=True)
class StraightBoundary(_Found):
    code: ClassVar[str] = "straight_boundary"
    degree: int
    saving: float  # the share of a straight fit's loss that this degree removes, in trial fits


@dataclass(frozen=True, kw_only=True)
class Majority(_Found):
    code: ClassVar[str] = "majority"
    accuracy: float
    baseline: float
    label: str


@dataclass(frozen=True, kw_only=True)
class RareClass(Majority):
    """No better than the majority by its accuracy, but better by its probabilities."""

    code: ClassVar[str] = "rare_class"
    rare: str
    share: float  # of the judged cases
    predicted: int  # cases, at a threshold of 0.5
    auc: float
    threshold: float  # near the positive class's share of the training cases
    recall: float  # of the rare class at that threshold,
    false_rate: float  # and the share of the other class that is then taken for it

    @property
    def threshold_helps(self) -> bool:
        """A class can be so rare that even the last threshold on offer finds none of it."""
        return self.recall > self.false_rate


# What `summarize` met. A fix here holds arguments of `summarize`.


@dataclass(frozen=True, kw_only=True)
class SeparatedClasses(_Found):
    code: ClassVar[str] = "separation"
    columns: list[str]
    classes: list[Any]
    cause: str
    proven: bool = field(metadata=_NOT_EVIDENCE)


@dataclass(frozen=True, kw_only=True)
class CollinearColumns(_Found):
    code: ClassVar[str] = "collinear"
    columns: list[str]


@dataclass(frozen=True, kw_only=True)
class ConstantColumns(_Found):
    code: ClassVar[str] = "constant"
    columns: list[str]


@dataclass(frozen=True, kw_only=True)
class LeftOutColumns(_Found):
    code: ClassVar[str] = "left_out"
    columns: list[str]


@dataclass(frozen=True, kw_only=True)
class MissingRows(_Found):
    code: ClassVar[str] = "missing"
    rows: int


# What the checks of a fit found. A fix here suits both `summarize` and an experiment, unless it says otherwise.


@dataclass(frozen=True, kw_only=True)
class Inflated(_Found):
    code: ClassVar[str] = "inflated"
    column: str
    vif: float  # how many times its variance is inflated by what it shares with the other columns
    partners: list[str]


@dataclass(frozen=True, kw_only=True)
class Bend(_Found):
    code: ClassVar[str] = "bend"
    column: str
    kind: str  # of the term that mends it: a log, or a curve
    lr_statistic: float  # of a curve against the straight line
    p_value: float


@dataclass(frozen=True, kw_only=True)
class InfluentialRow(_Found):
    """Its fix is an experiment's. Without the row there may be no estimate, or barely one: then `without` is NaN."""

    code: ClassVar[str] = "influential"
    row: int  # from 1
    term: str
    coef: float
    without: float


@dataclass(frozen=True, kw_only=True)
class FewEvents(_Found):
    code: ClassVar[str] = "few_events"
    label: str
    events: int
    terms: int
    enough_for: int  # terms


Check = Inflated | Bend | InfluentialRow | FewEvents
TrainingFinding = BadlyScaled | RateTooHigh | RateTooLow | NoiseFloor | StoppedEarly
Finding = TrainingFinding | Overfitting | Separable | StraightBoundary | Majority
SummaryFinding = SeparatedClasses | CollinearColumns | ConstantColumns | LeftOutColumns | MissingRows
