"""The top of Evaluate: the controls that act on the open tab, and which model all the tabs describe."""

from contextlib import suppress

import streamlit as st

from lrcore import DataError, Experiment
from lrcore.analysis.agreement import Difference, Disagreement, disagreement
from lrcore.analysis.findings import Finding, Majority, RareClass, Separable, TrainingFinding
from lrcore.display import description
from lrcore.display.settings import shown
from lrcore.run import Run
from pages.ui.sections import opening, training
from pages.ui.sections.evaluate import fitted, quality
from pages.ui.session import compute, state
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

# The coefficient table has its own fit, which none of these reach.
NOT_FOR_COEFFICIENTS = (*controls.RACER, *controls.FOLDED["Training"], "l2", "l1", "class_weight", "scaling")


def begin() -> Experiment:
    """`opening.begin`, without the controls that do nothing on the open tab."""
    here = state.visit()
    place = st.container()  # which controls belong here is known only once the experiment is settled
    experiment = opening.begin(())
    if here.view.controls or uses_saved_model():  # a link's own choice of controls is on the page already
        return experiment
    idle = NOT_FOR_COEFFICIENTS if _has_its_own_fit(experiment) else ()
    names = [name for name in controls.MAIN if experiment.applies(name) and name not in idle]
    tucked = [name for name in names if name in controls.RACER]
    with place:
        controls.bar([name for name in names if name not in tucked], racing=False, idle=idle, tucked=tucked)
    return experiment


def _has_its_own_fit(experiment: Experiment) -> bool:
    is_such_a_tab = state.visit().view.evaluate in ("coefficients", "effects", "models")
    return is_such_a_tab and not compute.dataset(experiment).texts


def uses_saved_model() -> bool:
    here = state.visit()
    return here.view.evaluate == "predict" and here.files.model is not None


def source(experiment: Experiment) -> str:
    upload = state.visit().upload
    return upload.name if upload else shown(experiment.source.dataset)


def disagreeing(run: Run) -> Disagreement | None:
    experiment, view, summary = run.experiment, state.visit().view, None
    may_differ = view.remedy or view.firth or experiment.preparation.impute  # otherwise its fit is not worth the wait
    if may_differ and not run.dataset.texts:
        with suppress(DataError):  # the Coefficients tab gives the cause
            summary = fitted.summary(experiment)
    return disagreement(run, compute.optimum(experiment), summary, fitted.on_all_rows())


def show(run: Run) -> None:
    experiment = run.experiment
    if _has_its_own_fit(experiment):
        brief = description.rows_used(run, source(experiment))
    else:
        brief = description.in_brief(run, source(experiment), quality.threshold(run), compute.optimum(experiment))
    st.caption(literal(brief))
    found = disagreeing(run)
    if found:
        _offer_to_agree(found, run)
    training.show_findings(_faults(run)[:1], run)


def _faults(run: Run) -> list[Finding]:
    """How the model suits the data belongs under Quality. A fault of training matters on every tab."""
    on_quality = state.visit().view.evaluate == "quality"
    has_optimum = compute.optimum(run.experiment).exists  # then a run that falls short of it has its own notice
    if has_optimum and not on_quality:
        return []
    faults: list[Finding] = []
    left_out: tuple[type, ...] = (Separable, RareClass)  # Quality shows a rare class itself
    if state.visit().view.threshold != 0.5:  # at which that finding is judged
        left_out += (Majority,)
    for finding in training.findings(run):
        if isinstance(finding, TrainingFinding):
            wanted = not has_optimum
        else:
            wanted = on_quality and not isinstance(finding, left_out)
        if wanted:
            faults.append(finding)
    return faults


def _offer_to_agree(found: Disagreement, run: Run) -> None:
    here, by_firth = state.visit(), Difference.FIRTH in found.differences

    def agree() -> None:
        here.change(**found.fix)
        here.look(fit_rows="training")
        if by_firth:
            here.look(remedy=False, firth=False)

    with controls.line("agreement"):
        st.info(description.disagreeing(found, has_table=not run.dataset.texts))
        if (found.fix or by_firth) and here.may_change(found.fix):
            label, changes = description.agreeing(found)
            controls.button(label, agree, key="agree", help=changes, type="primary")
