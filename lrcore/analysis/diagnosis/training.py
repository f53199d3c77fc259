"""Why training fell short."""

import numpy as np

from lrcore.analysis.diagnosis.rates import calm_rate, column_sizes, first_rate, safe_rate
from lrcore.analysis.diagnosis.symptoms import symptoms, tail
from lrcore.analysis.findings import (
    BadlyScaled,
    NoiseFloor,
    RateTooHigh,
    RateTooLow,
    Shortfall,
    StoppedEarly,
    TrainingFinding,
)
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum
from lrcore.run import Run

FAR_OFF = 3  # a rate this many times above or below the calm one can be blamed
SPIKE = 1.5  # a loss this many times the starting one shows that a step overshot
SCALE_RATIO = 8  # columns that differ this much in size slow descent


def training_finding(run: Run, optimum: Optimum) -> TrainingFinding | None:
    """How the optimizer fared. The finding has no fix yet."""
    seen = symptoms(run, optimum)
    if seen is None:
        return None
    trace, solver, shortfall = run.trace, run.experiment.solver, seen.shortfall
    if not solver.first_order:
        return StoppedEarly(shortfall=shortfall)
    if badly_scaled := _badly_scaled(run, shortfall):
        return badly_scaled

    rate, bound = first_rate(solver), safe_rate(run.objective)
    calm = calm_rate(solver, run.objective, bound)
    overshot = rate > FAR_OFF * calm and trace.losses.max() > SPIKE * trace.losses[0]
    if seen.unstable or (overshot and not seen.jittery):
        return RateTooHigh(shortfall=shortfall, rate=rate, bound=bound)
    if seen.jittery:
        return NoiseFloor(shortfall=shortfall, low=float(tail(trace).min()), high=float(tail(trace).max()))
    if rate < calm / FAR_OFF and trace.stop == Stop.ITERATIONS:
        return RateTooLow(shortfall=shortfall, rate=rate, bound=bound)
    return StoppedEarly(shortfall=shortfall)


def _badly_scaled(run: Run, shortfall: Shortfall) -> BadlyScaled | None:
    """Unscaled columns whose sizes differ much from each other, or from the intercept's 1. Words are never scaled."""
    if run.experiment.preparation.scaling != "none":
        return None
    scalable = len(run.dataset.terms.centre)
    variance = run.objective.moments[1][:scalable]
    sizes = column_sizes(run.objective)[:scalable]
    spreads = np.fmin(np.sqrt(variance), sizes)
    varying = np.flatnonzero(spreads > 0)
    if not len(varying):
        return None
    large, small = sizes.argmax(), varying[spreads[varying].argmin()]
    if max(1.0, sizes[large]) < SCALE_RATIO * min(1.0, spreads[small]):
        return None
    names = run.dataset.terms.names
    return BadlyScaled(
        shortfall=shortfall,
        large=names[large],
        size=float(sizes[large]),
        small=names[small],
        spread=float(spreads[small]),
    )
