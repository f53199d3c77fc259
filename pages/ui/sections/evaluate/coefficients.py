"""What does the model say? A model of words has no coefficient table, and shows the run's own weights."""

from contextlib import suppress
from functools import partial

import streamlit as st

from lrcore import DataError, Experiment, limits
from lrcore.analysis.contributions import compressed_scores
from lrcore.analysis.findings import Check, FewEvents
from lrcore.analysis.inference import SUGGESTED_L2
from lrcore.analysis.summary import Summary
from lrcore.display import coefficients, word_weights
from lrcore.display.figures import evaluation
from lrcore.display.figures.style import to_json
from lrcore.display.meaning import checks, highlights
from lrcore.display.meaning.rows import sheet
from lrcore.display.meaning.table import table
from lrcore.display.player import scenes
from lrcore.run import Run
from pages.ui.sections.evaluate import fitted, increments, models
from pages.ui.session import compute, state
from pages.ui.widgets import controls, player, tiles
from pages.ui.widgets.markdown import literal

QUICK_FIT = 2e8  # rows x weights²; the first view does not wait for a larger fit


def show(experiment: Experiment) -> None:
    fit = fitted.summary(experiment)
    with controls.line("rows"):
        st.markdown(literal(fitted.description(fit, experiment)), width="stretch")
        models.all_rows_button(experiment)
        if fit.predictor:
            increments.offer(fit)
        models.pin_button(experiment)
    fitted.offer_remedy(fit)
    if not fit.predictor:
        separation = fitted.separation(fit)
        _show_overlap(experiment, separation.columns if separation else [])
        return
    for check in fitted.derived(experiment, fit, "checks", lambda: checks.affordable(fit)):
        _show_check(check, fit)
    _show_table(experiment, fit)
    if checks.is_unchecked(fit):
        st.caption(checks.UNCHECKED)
    tiles.show(coefficients.fit_statistics(fit))


def what_matters(experiment: Experiment) -> None:
    """The few factors that matter most, with the way to the whole table."""
    run = compute.run(experiment)
    found = _highlights(run)
    with st.container(key="what-matters", gap="xsmall"):
        st.subheader("What matters", anchor=False)
        if found.lines:
            st.markdown("\n".join(f"- **{literal(name)}**: {literal(text)}" for name, text in found.lines))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if found.basis:
                st.caption(literal(found.basis), width="content")
            controls.button(
                "All the words" if run.dataset.texts else "All the factors",
                partial(state.visit().look, evaluate="coefficients"),
                type="tertiary",
                icon=":material/arrow_forward:",
                icon_position="right",
            )


def _highlights(run: Run) -> highlights.Highlights:
    experiment, dataset = run.experiment, run.dataset
    if dataset.texts:
        return compute.of_run(run, "highlights", lambda: highlights.of_words(run))
    if compute.optimum(experiment).separation:  # weights that grow without end can point anywhere
        penalised = compute.optimum(experiment.replace(l1=0, l2=SUGGESTED_L2))
        return highlights.of_weights(dataset, penalised.weights, "a fit with a small penalty")
    if fit := _quick_fit(run):
        return fitted.derived(experiment, fit, "highlights", lambda: highlights.of_fit(fit))
    return highlights.of_weights(dataset, run.weights, "this run")


def _quick_fit(run: Run) -> Summary | None:
    """The table's fit, if it comes quickly and has standard errors."""
    if len(run.dataset.train.y) * run.weights.size**2 > QUICK_FIT:
        return None
    with suppress(DataError):  # the Coefficients tab gives the cause
        fit = fitted.summary(run.experiment)
        if fit.method in ("ordinary", "firth"):
            return fit
    return None


def _show_table(experiment: Experiment, fit: Summary) -> None:
    others = fit.design.classes.labels[1:]
    k = 1
    if len(others) > 1:
        with st.container(width=320):
            k += controls.pick("Class", "fit_class", others)
    steps, truth = increments.chosen(fit.design.terms.columns), fitted.truth(experiment, fit)

    def make() -> str:
        return table(fit, sheet(fit, [k], steps, truth), "the Download tab's coefficients.csv")

    st.html(fitted.derived(experiment, fit, ("table", k, *steps.items()), make))


def _show_check(check: Check, fit: Summary) -> None:
    here, (headline, evidence, action) = state.visit(), checks.wording(check, fit)
    with controls.line(f"check-{check.code}"):
        st.markdown(f":material/lightbulb: **{headline}.** {literal(evidence)}", width="stretch")
        if isinstance(check, FewEvents) and check.fix:
            controls.button(action, partial(here.look, firth=True), key=f"fix-{check.code}")
        elif _can_fix(check):
            controls.button(literal(action), partial(here.change, **check.fix), key=f"fix-{check.code}")


def _can_fix(check: Check) -> bool:
    removed = check.fix.get("removed", ())
    if removed and (fitted.on_all_rows() or len(removed) > limits.POINTS):  # a fit on all rows would keep the row
        return False
    return bool(check.fix) and state.visit().may_change(check.fix)


def show_words(run: Run) -> None:
    st.markdown(word_weights.description(run))
    player.mount(compute.of_run(run, "words", lambda: to_json(scenes.words(run))), "words")
    if len(run.dataset.classes) == 2 and state.visit().view.threshold != 0.5:
        st.caption("These mistakes are counted at a threshold of 0.5. Quality counts them at yours.")
    if run.dataset.terms.columns:
        st.subheader("Beside the words", anchor=False)
        st.caption("Each weight is for its term after scaling.")
        st.dataframe(word_weights.other_terms(run), hide_index=True)


def _show_overlap(experiment: Experiment, named: list[str]) -> None:
    """The column that separates, or for two classes the score that several make together."""
    dataset = compute.dataset(experiment)
    X, y = dataset.train.X[:800], dataset.train.y[:800]
    shown = [name for name in named if name in dataset.terms.inputs]
    if len(shown) > 1 and len(dataset.classes) == 2:
        weights = compute.optimum(experiment.replace(l1=0, l2=0)).weights
        name, values = "a weighted sum of the features (compressed)", compressed_scores(X, weights)
    elif shown:
        name = shown[controls.pick("Look at", "along", shown) if len(shown) > 1 else 0]
        values = dataset.terms.raw(X)[:, dataset.terms.inputs.index(name)]
    else:
        return
    player.chart(evaluation.overlap_chart(name, values, y, dataset.classes), "overlap-chart")
