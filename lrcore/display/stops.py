"""Why a run stopped, and how far from the optimum."""

from lrcore.display.formats import number
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum
from lrcore.run import Run

STOPS = {
    Stop.ITERATIONS: ("Done", "ran every iteration"),
    Stop.CONVERGED: ("Converged", "the gradient vanished"),
    Stop.SEPARATED: ("No optimum", "the classes are separated"),
    Stop.STALLED: ("Stalled", "the loss stopped changing"),
    Stop.DIVERGED: ("Diverged", "last finite state shown"),
    Stop.TIME_LIMIT: ("Out of time", "reached the time limit"),
    Stop.RUNNING: ("Training…", "still running"),
    Stop.INTERRUPTED: ("Stopped", "at your request"),
}


def headline(stop: Stop, optimum: Optimum | None) -> str:
    if optimum and stop == Stop.SEPARATED and not optimum.ruled_out:
        return "Levelled off"
    return STOPS[stop][0]


def standing(run: Run, optimum: Optimum) -> str:
    """How far the run ended from the optimum."""
    if optimum.ruled_out:
        return "the loss can always fall further"
    if not optimum.exists:
        return "its distance from the optimum is unknown"
    excess = optimum.excess(float(run.trace.losses[-1]))
    if excess < 0.001:
        return "loss within 0.1% of the optimum"
    if excess >= 9.995:
        return f"loss {number(1 + excess)} times the optimum"
    if excess >= 0.1:
        return f"loss {excess:.0%} above the optimum"
    return f"loss {excess:.1%} above the optimum"


def ending(run: Run, optimum: Optimum | None) -> str:
    """Why the run stopped, or, where that says nothing of how well it did, how far it got."""
    if optimum and run.trace.stop in (Stop.ITERATIONS, Stop.STALLED):
        return standing(run, optimum)
    if optimum and run.trace.stop == Stop.SEPARATED and not optimum.ruled_out:
        return "the classes look separable"
    return STOPS[run.trace.stop][1]
