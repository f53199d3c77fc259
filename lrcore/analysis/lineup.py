"""Several models on the same cases, beside each of their features alone."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lrcore.analysis.comparison import Test, cross_validated_loss, is_nested, likelihood_ratio
from lrcore.analysis.design import Design
from lrcore.analysis.inference import fit_design
from lrcore.analysis.summary import Summary
from lrcore.errors import DataError


class Pair(NamedTuple):
    """Two models by their names. Without a test, they are not nested, or they are one model written in two ways."""

    smaller: str
    larger: str
    nested: bool
    test: Test | None


@dataclass(frozen=True, eq=False)
class Lineup:
    models: dict[str, Summary]
    cv_losses: dict[str, float]
    alone: list[Summary]  # a model for each feature
    pairs: list[Pair]  # of the models that have an ordinary fit
    finished: bool  # otherwise time ran out, and some of `alone`, `pairs` and the cross-validated losses are missing

    @property
    def first(self) -> Summary:
        """It stands for all in what they share: the target, the classes and the cases."""
        return next(iter(self.models.values()))


def line_up(
    fits: dict[str, Summary],
    fit_alone: Callable[[Design], Summary] = fit_design,
    seconds: float = math.inf,
    seed: int = 0,
) -> Lineup:
    """`fits` are on the same cases, in the same order, and `seed` draws their folds. No fit begins after `seconds`."""
    deadline = time.monotonic() + seconds
    by_size = sorted(fits, key=lambda name: len(fits[name].terms))
    ordinary = [name for name in by_size if fits[name].method == "ordinary"]
    pairs = [_pair(*names, fits) for names in combinations(ordinary, 2) if time.monotonic() < deadline]
    cv_losses = {name: _cv_loss(fit, seed, deadline) for name, fit in fits.items()}
    alone = []
    for design, name in _features([fit.design for fit in fits.values()]):
        if time.monotonic() < deadline:
            with suppress(DataError):  # one that does not converge leaves its cells empty
                alone.append(fit_alone(_with_only(design, name)))
    return Lineup(fits, cv_losses, alone, pairs, finished=time.monotonic() < deadline)


def _cv_loss(fit: Summary, seed: int, deadline: float) -> float:
    try:
        return cross_validated_loss(fit, seed, deadline)
    except DataError:  # a class has too few cases to hold any out
        return math.nan


def _pair(smaller: str, larger: str, fits: dict[str, Summary]) -> Pair:
    test = likelihood_ratio(fits[smaller], fits[larger])
    same_size = len(fits[smaller].terms) == len(fits[larger].terms)
    return Pair(smaller, larger, is_nested(fits[smaller], fits[larger]) if same_size else bool(test), test)


def _features(designs: Sequence[Design]) -> list[tuple[Design, str]]:
    """Each feature once for every form that it has: as a log, as a curve, or with another reference."""
    forms = {column: (design, column.name) for design in designs for column in design.terms.columns}
    return list(forms.values())


def _with_only(design: Design, name: str) -> Design:
    one = replace(design, features={name: design.features[name]}, preparation=replace(design.preparation, degree=1))
    return one.on_rows(np.arange(len(design.X)))
