"""The fit behind the coefficient table, the effects and the intervals. It never comes from the playhead's weights."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.design import design_of
from lrcore.analysis.findings import SeparatedClasses
from lrcore.analysis.inference import SUGGESTED_L2, fit_design
from lrcore.analysis.summary import Summary
from lrcore.analysis.truth import Truth, truth_of
from lrcore.display import coefficients
from lrcore.display.findings import separation_warning
from pages.ui.session import compute, state
from pages.ui.widgets.markdown import literal

T = TypeVar("T")

SMALL_PENALTY = "Use a small penalty, which gives finite estimates"


def on_all_rows() -> bool:
    """Only a link asks for this. The page's own button sets the test share to 0, so that the run follows."""
    return state.visit().view.fit_rows == "all"


def summary(experiment: Experiment) -> Summary:
    """With the rows and the remedy that the visitor has chosen."""
    view, plain = state.visit().view, _fitted(experiment, remedy=False)
    if (view.remedy and plain.method == "none") or (view.firth and plain.positive is not None):
        return _fitted(experiment, remedy=True)
    return plain


def derived(experiment: Experiment, fit: Summary, key: Hashable, make: Callable[[], T]) -> T:
    """A result of the fit, cached."""

    def in_turn() -> T:
        with compute.turn(100 * len(fit.design.X) * len(fit.terms)):
            return make()

    return compute.cached(experiment, ("of the summary", on_all_rows(), fit.method, key), in_turn)


def truth(experiment: Experiment, fit: Summary) -> Truth | None:
    return truth_of(experiment.source.dataset, compute.table(experiment), fit.design)


def description(fit: Summary, experiment: Experiment) -> str:
    return " ".join([origin(fit, experiment), *coefficients.scope(fit)])


def origin(fit: Summary, experiment: Experiment) -> str:
    return coefficients.origin(fit, with_test_rows=on_all_rows() and experiment.preparation.test_share > 0)


def separation(fit: Summary) -> SeparatedClasses | None:
    return next((finding for finding in fit.findings if isinstance(finding, SeparatedClasses)), None)


def offer_remedy(fit: Summary) -> None:
    """Under separation; and wherever a remedy is on, so that it can be switched off."""
    here, found = state.visit(), separation(fit)
    if found:
        headline, evidence = separation_warning(found)
        st.info(f"**{headline}:** {literal(evidence)}")
        label = SMALL_PENALTY if fit.positive is None else "Use Firth's method, which gives finite estimates"
    elif fit.method == "firth":
        label = "Use Firth's method, which lessens the bias from few events"
    elif fit.method == "l2":
        label = SMALL_PENALTY
    else:
        return
    is_on = fit.method != "none"
    st.toggle(label, is_on, **state.bind("remedy", is_on, lambda on: here.look(remedy=on, firth=False), label))


def _fitted(experiment: Experiment, remedy: bool) -> Summary:
    dataset, preparation, training_only = compute.dataset(experiment), experiment.preparation, not on_all_rows()
    two = len(dataset.classes) == 2

    def make() -> Summary:
        within = dataset.train.cases if training_only else None
        with compute.turn_with_a_copy(experiment, 100):
            design = design_of(compute.table(experiment), preparation, within)
            return fit_design(design, remedy and two, SUGGESTED_L2 if remedy and not two else 0.0, limits.SECONDS / 2)

    return compute.cached(experiment, ("summary", training_only, remedy), make)
