"""The sentences for findings and stop reasons."""

from lrcore.analysis.findings import Finding
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum
from lrcore.run import Run
from pages.ui.labels import CONTROLS, shown
from pages.ui.text import loss, number, percent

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
    return f"loss {excess:.{0 if excess >= 0.1 else 1}%} above the optimum"


def ending(run: Run, optimum: Optimum | None) -> str:
    """Why the run stopped, or, where that says nothing of how well it did, how far it got."""
    if optimum and run.trace.stop in (Stop.ITERATIONS, Stop.STALLED):
        return standing(run, optimum)
    return STOPS[run.trace.stop][1]


def sentence(finding: Finding, run: Run) -> tuple[str, str]:
    """A headline, and the evidence for it. Both are plain text."""
    e, dataset = finding.evidence, run.dataset
    gap = f"the loss ends at {loss(e['loss'])} where {loss(e['best'])} is within reach" if "best" in e else ""
    match finding.code:
        case "rate_too_high":
            gap = "the run diverged" if e["stop"] == Stop.DIVERGED else gap
            bound = f"batch descent is safe on this data below 2/L = {number(e['bound'])}"
            extra = ", and noisy or accelerated steps need less" * (run.experiment.solver.optimizer != "gd")
            return "The learning rate is too high", f"at {number(e['rate'])} {gap}; {bound}{extra}."
        case "rate_too_low":
            return (
                "The learning rate is too low",
                f"at {number(e['rate'])} {gap}; up to 2/L = {number(e['bound'])} is safe for batch descent.",
            )
        case "stopped_early":
            return "Training stopped early", f"{gap}."
        case "badly_scaled":
            gap = "the run diverged" if e["stop"] == Stop.DIVERGED else gap
            sizes = (
                f"{e['large']} is about {number(e['size'])} in size while {e['small']} varies by {number(e['spread'])}"
            )
            return "The features are badly scaled", f"{sizes}, so no one rate suits all the weights, and {gap}."
        case "noise_floor":
            return (
                "The steps are too noisy to settle",
                f"at a constant rate the loss keeps jumping between {loss(e['low'])} and {loss(e['high'])}, "
                f"above its best of {loss(e['best'])}.",
            )
        case "separation":
            cause = e["separation"].describe(dataset.terms.names, dataset.classes)
            return "No finite optimum exists", f"{cause} Larger weights always fit a little better."
        case "overfitting":
            return (
                "The model overfits",
                f"its loss is {loss(e['train_loss'])} on training rows but {loss(e['test_loss'])} on test rows, "
                f"and its accuracy {percent(e['train'])} against {percent(e['test'])}.",
            )
        case "straight_boundary":
            return (
                "A straight boundary cannot follow this data",
                f"its best training loss is {loss(e['straight'])}, while degree {e['degree']} reaches "
                f"{loss(e['curved'])}.",
            )
        case _:
            return (
                "No better than the majority class",
                f"the model scores {percent(e['accuracy'])} on test rows, and always answering {e['label']} "
                f"scores {percent(e['baseline'])}.",
            )


def fix_label(finding: Finding) -> str:
    name, value = next(iter(finding.fix.items()))
    special = {
        "scaling": "Scale the features",
        "schedule": "Let the rate decay",
        "features": "Use all features",
        "class_weight": "Balance the classes",
        "l1": "Weaken the penalty",
    }
    label = CONTROLS[name].label
    return special.get(name) or f"Set {label if label[1].isdigit() else label.lower()} to {shown(value)}"
