"""What a link holds beyond Experiment's own codec: a race, and digests in place of an upload's names."""

import hashlib
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from lrcore import Experiment, SettingError
from lrcore.data.levels import as_levels
from lrcore.data.roles import MOST_LEVELS
from lrcore.data.table import Table
from lrcore.experiment import SETTINGS, Solver

MOST_RACERS = 6
_NAMES = ("target", "positive", "features", "categorical", "numeric", "axes")
_SOLVER = [field.name for field in fields(Solver)]


def race_to_text(racers: tuple[Solver, ...]) -> str:
    """For example optimizer:gd,learning_rate:1.0;optimizer:sgd"""
    chosen = [
        {name: value for name, value in vars(s).items() if name == "optimizer" or value != SETTINGS[name].default}
        for s in racers
    ]
    return ";".join(
        ",".join(f"{name}:{SETTINGS[name].to_text(value)}" for name, value in one.items()) for one in chosen
    )


def race_from_text(text: str) -> tuple[Solver, ...]:
    racers = [dict(pair.partition(":")[::2] for pair in one.split(",")) for one in text.split(";")]
    if len(racers) > MOST_RACERS or any(name not in _SOLVER for racer in racers for name in racer):
        raise SettingError(f"race must hold the optimizer settings of at most {MOST_RACERS} runs")
    return tuple(
        Solver(**{name: SETTINGS[name].from_text(name, value) for name, value in racer.items()}) for racer in racers
    )


def masked(experiment: Experiment) -> Experiment:
    """Column names and class labels are part of a user's file, so they stay out of the link."""
    return _renamed(experiment, _digest)


def unmasked(experiment: Experiment, table: Table) -> Experiment:
    """With the names that `table` has; the others fall back to their defaults."""
    known = {_digest(name): name for name in table.frame}
    target = known.get(experiment.preparation.target, table.target)
    known |= {_digest(label): label for label in as_levels(table.frame[target]).labels[:2]}
    if experiment.preparation.axes:  # an axis can be one level of a category
        few = (name for name in table.frame if table.frame[name].nunique() <= MOST_LEVELS)
        levels = (f"{name}={label}" for name in few for label in as_levels(table.frame[name]).labels)
        known |= {_digest(level): level for level in levels}
    return _renamed(experiment, lambda digest: known.get(digest, ""))


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:8] if name else ""


def _renamed(experiment: Experiment, rename: Callable[[str], str]) -> Experiment:
    def renamed(value: Any) -> Any:
        return rename(value) if isinstance(value, str) else tuple(filter(None, map(rename, value)))

    return experiment.replace(**{name: renamed(experiment[name]) for name in _NAMES})
