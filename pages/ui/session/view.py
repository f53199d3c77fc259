"""How a visitor looks at their experiment. Each field is a parameter of the link, so its default must not change."""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

from lrcore import SettingError, limits
from lrcore.experiment import SETTINGS, Solver
from lrcore.settings import Setting, setting

MOST_RACERS = 6
MOST_PINS = 4
UNSET = -1
_SOLVER = [declared.name for declared in fields(Solver) if declared.name != "start_weights"]  # those suit one dataset


class RaceSetting(Setting):
    """Solvers, written as optimizer:gd,learning_rate:1.0;optimizer:sgd"""

    def to_text(self, value: tuple[Solver, ...]) -> str:
        def pairs(solver: Solver) -> list[str]:
            names = [name for name in _SOLVER if name == "optimizer" or getattr(solver, name) != SETTINGS[name].default]
            return [f"{name}:{SETTINGS[name].to_text(getattr(solver, name))}" for name in names]

        return ";".join(",".join(pairs(solver)) for solver in value)

    def from_text(self, name: str, text: str) -> tuple[Solver, ...]:
        racers = [dict(pair.partition(":")[::2] for pair in one.split(",")) for one in text.split(";")]
        if len(racers) > MOST_RACERS or any(key not in _SOLVER for racer in racers for key in racer):
            raise SettingError(f"must hold the optimizer settings of at most {MOST_RACERS} runs", name)
        return tuple(
            Solver(**{key: SETTINGS[key].from_text(key, value) for key, value in racer.items()}) for racer in racers
        )


_FIRST_RACE = (Solver(optimizer="gd"), Solver(optimizer="sgd"))


@dataclass(frozen=True)
class View:
    """Classes and columns are given by place or digest, so that a link holds no text from a visitor's file."""

    # Every page
    step: int = setting(UNSET, 0, 10**12)  # updates done, where the playhead waits
    controls: tuple[str, ...] = setting((), high=len(SETTINGS), item=str)  # the only ones to show
    more: bool = setting(False)
    # Playground
    picture: str = setting("boundary", choices=("boundary", "scores", "exact", "slice", "hand"))
    line: tuple[float, ...] = setting((), high=3, item=float)  # set by hand: intercept and slopes, in the data's units
    # Compare
    race: tuple[Solver, ...] = field(default=_FIRST_RACE, metadata={"setting": RaceSetting(_FIRST_RACE)})
    compare: str = setting("race", choices=("race", "landscape", "rate", "penalty"))
    measure: str = setting("loss", choices=("loss", "distance"))
    against: str = setting("passes", choices=("passes", "updates", "seconds"))
    landscape: str = setting("contours", choices=("contours", "3d"))
    penalty: str = setting("l2", choices=("l2", "l1"))
    # Step by step
    update: int = setting(0, 1, 10**12)  # from 1
    opened: str = setting("")  # the line whose numbers are all shown
    row: int = setting(
        0, -limits.POINTS, 10**9
    )  # from 1 in the table, from -1 for added points; 0 is the batch's first
    follow: int = setting(UNSET, 0, limits.CLASSES)
    # Evaluate
    evaluate: str = setting("quality", choices=("quality", "coefficients", "effects", "models", "predict", "download"))
    threshold: float = setting(0.5, 0.01, 0.99)
    alarm_cost: float = setting(1.0, 0.001, 1e9)
    miss_cost: float = setting(1.0, 0.001, 1e9)
    details: tuple[str, ...] = setting((), high=4, item=str)  # what is unfolded under Quality
    folds: bool = setting(False)
    fit_rows: str = setting("training", choices=("all", "training"))
    remedy: bool = setting(False)  # for separated classes only
    firth: bool = setting(False)  # whether or not they are separated
    per: tuple[str, ...] = setting((), high=limits.COLUMNS, item=str)  # digest of a column's name:its odds ratio's step
    fit_class: int = setting(0, 0, limits.CLASSES)
    along: int = setting(0, 0, limits.TERMS)  # among the columns that separate the classes
    effect: str = setting("")  # digest of the column that the effect is along
    by: str = setting("")  # digest of the column that groups it, or "none"
    scale: str = setting("probability", choices=("probability", "odds", "log-odds"))
    pins: tuple[str, ...] = setting((), high=MOST_PINS, item=str)  # models to compare, each as a link's parameters
    what_if: tuple[str, ...] = setting((), high=limits.COLUMNS, item=str)  # digest of a column's name:its value


# Choices that were made for one target of one table.
FOR_ONE_TARGET = (
    "line",
    "threshold",
    "alarm_cost",
    "miss_cost",
    "follow",
    "remedy",
    "firth",
    "per",
    "effect",
    "by",
    "fit_class",
    "along",
    "pins",
    "what_if",
)
FOR_ONE_TABLE = (*FOR_ONE_TARGET, "row", "folds")
CHOICES: dict[str, Setting] = {declared.name: declared.metadata["setting"] for declared in fields(View)}


def defaults(names: tuple[str, ...]) -> dict[str, Any]:
    return {name: CHOICES[name].default for name in names}


def as_numbers(items: tuple[str, ...]) -> dict[str, float]:
    """From items that are written key:number. Others are ignored."""
    values = {}
    for item in items:
        key, _, number = item.partition(":")
        with suppress(ValueError):
            values[key] = float(number)
    return {key: value for key, value in values.items() if abs(value) < 1e15}


def as_items(values: dict[str, float]) -> tuple[str, ...]:
    return tuple(f"{key}:{value!r}" for key, value in values.items())
