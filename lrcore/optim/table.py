"""Every optimizer, declared once. The settings, the trainer and the pages all read this table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim import rules
from lrcore.optim.auto import adaptive
from lrcore.optim.second_order import Iterate, lbfgs, newton


class Rule(NamedTuple):
    apply: Callable[..., Any]  # one of the functions in rules.py
    state: Any  # the NamedTuple that it remembers


class Batch(Enum):
    """The rows that an update learns from, unless the setting `batch_size` is used and says otherwise."""

    ALL = auto()
    SOME = auto()
    ONE = auto()


@dataclass(frozen=True)
class FirstOrder:
    """Steps of a given rate, in a direction that a rule makes from the gradient."""

    rule: Rule
    batch: Batch = Batch.ALL
    extras: tuple[str, ...] = ()  # the settings that it uses beyond the rate and its schedule
    takes_l1: bool = False
    nesterov: Rule | None = None  # stands in for `rule` under the setting of that name
    calm_rate: float | None = None  # for a rule whose steps do not grow with the gradient, on any data

    @property
    def settings(self) -> tuple[str, ...]:
        return "learning_rate", "schedule", "t0", "t1", *self.extras


@dataclass(frozen=True)
class SecondOrder:
    """Steps that allow for the loss's curvature, and whose length a line search chooses."""

    method: Callable[[Objective, Floats], Iterator[Iterate]]
    takes_l1: bool = False
    exact: bool = False  # it computes the whole Hessian at every step
    settings: tuple[str, ...] = ()


PLAIN = Rule(rules.plain, rules.Nothing)

OPTIMIZERS: dict[str, FirstOrder | SecondOrder] = {
    "gd": FirstOrder(PLAIN, takes_l1=True),
    "sgd": FirstOrder(PLAIN, Batch.ONE, takes_l1=True),
    "minibatch": FirstOrder(PLAIN, Batch.SOME, ("batch_size",), takes_l1=True),
    "momentum": FirstOrder(
        Rule(rules.momentum, rules.Velocity),
        extras=("batch_size", "momentum", "nesterov"),
        nesterov=Rule(rules.nesterov, rules.Velocity),
    ),
    "adagrad": FirstOrder(Rule(rules.adagrad, rules.Squares), extras=("batch_size",), calm_rate=1.0),
    "rmsprop": FirstOrder(Rule(rules.rmsprop, rules.Squares), extras=("batch_size",), calm_rate=0.05),
    "adam": FirstOrder(Rule(rules.adam, rules.Averages), extras=("batch_size",), calm_rate=0.1),
    "newton": SecondOrder(newton, exact=True),
    "lbfgs": SecondOrder(lbfgs),
    "auto": SecondOrder(adaptive, takes_l1=True),
}
