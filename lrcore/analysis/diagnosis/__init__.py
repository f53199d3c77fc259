"""Why a run went wrong, and which settings put it right.

`symptoms` says whether training fell short and `training` says why. `suitability`, `curve` and `rare` judge the
model. `remedies` looks for each finding's fix, which `trials` tries out before it is offered.
"""

from dataclasses import replace

from lrcore.analysis.diagnosis.curve import curved_data
from lrcore.analysis.diagnosis.remedies import Remedies
from lrcore.analysis.diagnosis.suitability import majority, overfitting, separable, weaker_penalty
from lrcore.analysis.diagnosis.training import training_finding
from lrcore.analysis.findings import Finding
from lrcore.analysis.history import History
from lrcore.optim.train import Optimum
from lrcore.run import Run

__all__ = ["curved_data", "diagnose"]


def diagnose(run: Run, history: History, optimum: Optimum, curve: Finding | None) -> list[Finding]:
    """The findings, most important first.

    `curve` is `curved_data` of the run's dataset: like the optimum, it does not depend on the solver.
    """
    found: list[Finding] = []
    remedies = Remedies(run, optimum)
    if curve:  # it was tried with next to no penalty
        curve = replace(curve, fix=curve.fix | weaker_penalty(run))
    if training := training_finding(run, optimum):
        found.append(replace(training, fix=remedies.for_training(training)))
        others = [separable(run, optimum), curve]  # the test rows say little about a model that is not yet trained
    else:
        others = [overfitting(run, history), separable(run, optimum), curve, majority(run, history, curve)]
    for finding in others:
        if finding:
            found.append(replace(finding, fix=remedies.for_model(finding.fix)))
    return found
