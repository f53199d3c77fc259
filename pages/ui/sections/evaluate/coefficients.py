"""What does the model say? The table comes from its own fit, never from the playhead's weights.

A model of words has no such table, and shows the run's own weights.
"""

from functools import partial

import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.contributions import compressed_scores
from lrcore.analysis.design import design_of
from lrcore.analysis.findings import SeparatedClasses
from lrcore.analysis.inference import SUGGESTED_L2, fit_design
from lrcore.analysis.summary import Summary
from lrcore.display import coefficients, word_weights
from lrcore.display.figures import evaluation
from lrcore.display.figures.style import to_json
from lrcore.display.findings import separation_warning
from lrcore.display.player import scenes
from lrcore.run import Run
from pages.ui.session import compute, state
from pages.ui.widgets import controls, player, tiles
from pages.ui.widgets.markdown import literal


def on_all_rows() -> bool:
    """Only a link asks for this. The page's own button sets the test share to 0, so that the run follows."""
    return state.visit().view.fit_rows == "all"


def summary(experiment: Experiment) -> Summary:
    """With the rows and the remedy that the visitor has chosen."""
    training_only = not on_all_rows()
    plain = _fitted(experiment, training_only, remedy=False)
    if plain.method == "none" and state.visit().view.remedy:
        return _fitted(experiment, training_only, remedy=True)
    return plain


def description(fit: Summary, experiment: Experiment) -> str:
    return coefficients.description(fit, with_test_rows=on_all_rows() and experiment.preparation.test_share > 0)


def show(experiment: Experiment) -> None:
    here, fit = state.visit(), summary(experiment)
    with controls.line("rows"):
        st.markdown(literal(description(fit, experiment)), width="stretch")
        if experiment.preparation.test_share and not on_all_rows() and here.may_change(["test_share"]):
            controls.button(
                "Fit on all rows",
                partial(here.change, test_share=0.0),
                help="Sets the test share to 0, as a textbook does. Quality then uses cross-validation.",
            )
    if separation := next((finding for finding in fit.findings if isinstance(finding, SeparatedClasses)), None):
        headline, evidence = separation_warning(separation)
        st.info(f"**{headline}:** {literal(evidence)}")
        if fit.positive is not None:
            controls.toggle("Use Firth's method, which gives finite estimates", "remedy")
        else:
            controls.toggle("Use a small penalty, which gives finite estimates", "remedy")
    if not fit.predictor:
        _show_overlap(experiment, separation.columns if separation else [])
        return

    tiles.show(coefficients.fit_statistics(fit))
    st.dataframe(
        coefficients.coefficient_table(fit), hide_index=True, height="content" if len(fit.terms) <= 40 else 700
    )
    by_class = coefficients.class_terms(fit)
    left, _ = st.columns(2, gap="medium")
    with left:
        labels = list(by_class)
        label = labels[controls.pick("Class", "fit_class", labels) if len(labels) > 1 else 0]
        player.chart(evaluation.forest_chart(by_class[label].iloc[1:]), "forest")
    st.subheader("In plain words, with the other features held fixed", anchor=False)
    st.markdown("\n".join(f"- {literal(sentence)}" for sentence in coefficients.term_sentences(fit, label)[:200]))


def show_words(run: Run) -> None:
    st.markdown(word_weights.description(run))
    player.mount(compute.of_run(run, "words", lambda: to_json(scenes.words(run))), "words")
    if len(run.dataset.classes) == 2 and state.visit().view.threshold != 0.5:
        st.caption("These mistakes are counted at a threshold of 0.5. Quality counts them at yours.")
    if run.dataset.terms.columns:
        st.subheader("Beside the words", anchor=False)
        st.caption("Each weight is for its term after scaling.")
        st.dataframe(word_weights.other_terms(run), hide_index=True)


def _fitted(experiment: Experiment, training_only: bool, remedy: bool) -> Summary:
    dataset, preparation = compute.dataset(experiment), experiment.preparation
    two = len(dataset.classes) == 2

    def make() -> Summary:
        within = dataset.train.cases if training_only else None
        with compute.turn_with_a_copy(experiment, 100):
            design = design_of(compute.table(experiment), preparation, within)
            return fit_design(design, remedy and two, SUGGESTED_L2 if remedy and not two else 0.0, limits.SECONDS / 2)

    return compute.cached(experiment, ("summary", training_only, remedy), make)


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
