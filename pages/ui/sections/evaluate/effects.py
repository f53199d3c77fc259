"""How the probability changes along one column, and by another."""

from functools import partial

import streamlit as st

from lrcore import Experiment
from lrcore.analysis.importance import ranked
from lrcore.analysis.summary import Summary
from lrcore.data.builtin import ABOUT
from lrcore.display.figures.effect import SCALES, effect_chart
from lrcore.display.meaning import effect
from pages.ui.sections.evaluate import fitted
from pages.ui.server.reading import digest
from pages.ui.session import compute, state
from pages.ui.widgets import controls, player
from pages.ui.widgets.markdown import literal

NO_GROUPS = "none"


def show(experiment: Experiment) -> None:
    if compute.dataset(experiment).texts:
        st.markdown("A model of words has no effects to draw. Coefficients shows what each word adds.")
        return
    fit = fitted.summary(experiment)
    fitted.offer_remedy(fit)
    if not fit.predictor:
        return
    with controls.row("effect"):
        _choose(experiment, fit)
        scale = controls.choice("Scale", "scale", {name: name.capitalize() for name in SCALES})
    picture = chosen_picture(experiment, fit)
    player.chart(effect_chart(picture, scale), "effect-chart")
    st.caption(literal(" ".join(picture.notes)))
    st.caption(literal(fitted.origin(fit, experiment)))


def chosen_picture(experiment: Experiment, fit: Summary) -> effect.Picture:
    along, by = _columns(experiment, fit)
    k, truth = _classes(fit)[_class_place(fit)], fitted.truth(experiment, fit)
    draw = partial(effect.picture, fit, along, by, k, truth, ABOUT[experiment.source.dataset].landmark)
    return fitted.derived(experiment, fit, ("effect", along, by, k), draw)


def _columns(experiment: Experiment, fit: Summary) -> tuple[str, str | None]:
    """Those that the visitor chose, while the model has them. Otherwise a telling choice."""
    view, names = state.visit().view, {digest(name): name for name in fit.design.terms.sources}
    order = fitted.derived(experiment, fit, "ranked", lambda: ranked(fit))
    along = names[view.effect] if view.effect in names else effect.telling_column(fit, order)
    if view.by == NO_GROUPS:
        return along, None
    by = names.get(view.by)
    return along, by if by in _groupings(fit, along) else effect.telling_group(fit, order, along)


def _groupings(fit: Summary, along: str) -> list[str]:
    return [column.name for column in fit.design.terms.columns if column.name != along and effect.can_group(column)]


def _classes(fit: Summary) -> list[int]:
    """The reference comes last, so that `fit_class` means the same here as in the table."""
    return [1] if fit.positive is not None else [*range(1, len(fit.design.classes.labels)), 0]


def _class_place(fit: Summary) -> int:
    place = state.visit().view.fit_class
    return place if place < len(_classes(fit)) else 0


def _choose(experiment: Experiment, fit: Summary) -> None:
    here, (along, by) = state.visit(), _columns(experiment, fit)
    controls.select("Along", "effect", fit.design.terms.sources, along, lambda name: here.look(effect=digest(name)))
    titles = {NO_GROUPS: "(nothing)"} | {digest(name): name for name in _groupings(fit, along)}
    if len(titles) > 1:
        key = NO_GROUPS if by is None else digest(by)
        controls.select("By", "by", list(titles), key, lambda new: here.look(by=new), format_func=titles.__getitem__)
    if by is not None and fit.positive is None:
        controls.pick("Class", "fit_class", [fit.design.classes.labels[k] for k in _classes(fit)])
