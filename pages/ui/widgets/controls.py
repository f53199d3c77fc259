"""The widgets that edit an Experiment. Their bounds come from its own declarations."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from lrcore import Experiment
from lrcore.display.settings import CONTROLS, label_of, reference_in_words, shown, term_in_words
from lrcore.experiment import NOT_FOR_WORDS, SETTINGS, UPLOAD, optimizers_for
from lrcore.reading.roles import FREE_TEXT
from pages.ui.session import compute, roles, state, terms
from pages.ui.session.view import CHOICES
from pages.ui.widgets import datasets
from pages.ui.widgets.markdown import literal
from pages.ui.widgets.terms import add_a_term, suitable

T = TypeVar("T")

MAIN = ("dataset", "features", "optimizer", "learning_rate", "iterations")
SOLVER = ("batch_size", "momentum", "nesterov", "schedule", "t0", "t1", "start", "seed")
RACER = ("optimizer", "learning_rate", "iterations", *SOLVER)
FOLDED = {
    "Model": ("degree", "l2", "l1", "class_weight"),
    "Data": (
        "scaling",
        "size",
        "noise",
        "balance",
        "classes",
        "data_seed",
        "test_share",
        "split_seed",
        "stratify",
        "impute",
    ),
    "Training": (*SOLVER, "tol", "min_change"),
}
ADVANCED = ("tol", "min_change", "seed", "split_seed", "data_seed")  # of those, the ones folded once more
TERMS_IN_VIEW = ("evaluate", "data")  # on the other pages, a term is added under More


def control(name: str, experiment: Experiment, apply: Callable[..., None] | None = None, prefix: str = "") -> None:
    """`apply` is given the new value by name. By default it changes the visitor's own experiment."""
    if name == "terms":
        add_a_term(experiment)
        return
    declared, (label, help_line, stops), value = SETTINGS[name], CONTROLS[name], experiment[name]
    change = apply or state.visit().change
    if name == "features":
        value = terms.features_shown(experiment)
        bound = state.bind(prefix + name, value, lambda new: change(**_with_features(experiment, new)))
    else:
        bound = state.bind(prefix + name, value, lambda new: change(**{name: new}))
    common: dict[str, Any] = bound | {"help": help_line, "disabled": not applies(name, experiment)}
    kind = type(declared.default)
    if name == "features":
        columns, usual = roles.feature_columns(experiment)
        by_default = usual[0] if len(usual) == 1 else f"All {len(usual)}"
        st.multiselect(label, columns, value, placeholder=by_default, wrap=True, **common)
    elif declared.choices:
        choices = _choices(name, experiment)
        if name == "dataset":
            datasets.describe_the_choices()
        st.selectbox(label, choices, choices.index(value), format_func=shown, filter_mode=None, **common)
    elif stops:
        options = sorted({kind(stop) for stop in stops if declared.low <= stop <= declared.high} | {value})
        st.select_slider(
            label,
            options,
            value,
            format_func=lambda stop: "usual" if name == "batch_size" and not stop else shown(stop),
            **common,
        )
    elif kind is bool:
        st.checkbox(label, value, **common)
    elif name.endswith("seed"):
        st.number_input(label, int(declared.low), int(declared.high), value, **common)
    elif kind is int:
        st.slider(label, int(declared.low), int(declared.high), value, **common)
    else:
        slider(label, declared.low, declared.high, value, 0.01, **common)


def applies(name: str, experiment: Experiment) -> bool:
    """Has this setting any effect, given the others and the data?"""
    return experiment.applies(name) and not _has_nothing_to_act_on(name, experiment)


def _has_nothing_to_act_on(name: str, experiment: Experiment) -> bool:
    if name == "terms":
        return not suitable(experiment)
    return name in NOT_FOR_WORDS and compute.has_only_words(experiment)


def _with_features(experiment: Experiment, features: Sequence[str]) -> terms.Changes:
    """Free text that joins them is read as words, and a column that leaves takes its terms along."""
    guessed, preparation = compute.table(experiment).roles, experiment.preparation
    joining = [name for name in features if name not in preparation.features and guessed[name].left_out == FREE_TEXT]
    kept = terms.within(experiment, features) if features else preparation.terms
    return {"features": features, "text": tuple(sorted({*preparation.text, *joining})), "terms": kept}


def slider(label: str, low: float, high: float, value: float, step: float, **more: Any) -> None:
    """A value from a link may lie between the steps. They are then made finer, or the slider would round it."""
    exact = Decimal(repr(float(value)))
    if exact % Decimal(repr(step)):
        step = 10.0 ** max(-12, int(exact.as_tuple().exponent))
    st.slider(label, float(low), float(high), float(value), step, format="%g", **more)


def viewed(name: str, value: Any = None) -> dict[str, Any]:
    """`state.bind` for a field of the View. `value` stands in for one that cannot be shown."""
    here = state.visit()
    return state.bind(name, getattr(here.view, name) if value is None else value, lambda new: here.look(**{name: new}))


def choice(label: str, name: str, titles: dict[str, str]) -> str:
    """Buttons side by side for a field of the View."""
    value = getattr(state.visit().view, name)
    value = value if value in titles else CHOICES[name].default
    st.segmented_control(
        label,
        list(titles),
        default=value,
        format_func=titles.__getitem__,
        required=True,
        wrap=False,
        label_visibility="collapsed",
        **viewed(name, value),
    )
    return value


def pick(label: str, name: str, titles: Sequence[str]) -> int:
    """A list for a field of the View that holds a place. Users' text is shown as it is."""
    here = state.visit()
    place = getattr(here.view, name)
    place = place if place < len(titles) else 0
    select(label, name, titles, titles[place], lambda title: here.look(**{name: titles.index(title)}))
    return place


def select(
    label: str, name: str, options: Sequence[T], value: T | None, apply: Callable[[T], None], **more: Any
) -> None:
    index = None if value is None else options.index(value)
    # The browser knows a choice by its title. With other titles it must be a new widget, or it sends an old one back.
    titles = tuple(map(more.get("format_func", str), options))
    st.selectbox(label, options, index, **state.bind(name, value, apply, titles), **more)


def toggle(label: str, name: str, **more: Any) -> bool:
    """A switch for a field of the View."""
    value = getattr(state.visit().view, name)
    st.toggle(label, value, **viewed(name), **more)
    return value


def button(label: str, action: Callable[[], object], **more: Any) -> None:
    st.button(label, on_click=state.while_on_this_page(action), **more)


def row(key: str) -> Any:
    """Controls side by side, which wrap on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="center", key=f"row-{key}")


def line(key: str) -> Any:
    """Text that takes what room is left, with buttons beside it."""
    return st.container(horizontal=True, vertical_alignment="center", key=f"wide-{key}")


def bar(names: Sequence[str], racing: bool, idle: Sequence[str] = (), tucked: Sequence[str] = ()) -> None:
    """The controls in plain view, the switch that unfolds the rest, and a chip for each of those that is in use.

    A race has the optimizer's controls in each of its runs instead. The `idle` settings do nothing here, so they
    are not offered. The `tucked` ones are main controls that wait under More.
    """
    here = state.visit()
    only = here.view.controls
    if here.page in TERMS_IN_VIEW and "features" in names:
        beside = names.index("features") + 1
        names = [*names[:beside], "terms", *names[beside:]]
    names = [name for name in names if not _has_nothing_to_act_on(name, here.experiment)]
    with st.container(key="bar"):  # one element whether folded or not, so that the charts below are not rebuilt
        with row("main"):
            for name in only or names:
                if not (racing and name in RACER):
                    control(name, here.experiment)
            if only:
                button("All controls", partial(here.look, controls=()), type="tertiary")
            else:
                toggle("More", "more", help="Every other setting.")
        groups = _without(FOLDED["Training"] if racing else idle)
        folded = names_in(groups)
        if only:
            if "terms" in only:
                chips(())
            _fixed([name for name in (*names, *folded) if name not in (*only, "features", "terms")])
        else:
            chips(folded)
        if here.view.more and not only:
            with st.container(key="folded"):
                _folded(here.experiment, groups, names, tucked)


def _without(idle: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The folded groups, less these settings."""
    groups = {title: tuple(name for name in group if name not in idle) for title, group in FOLDED.items()}
    return {title: group for title, group in groups.items() if group}


def names_in(groups: dict[str, tuple[str, ...]]) -> list[str]:
    """Starting weights that were set by hand have no control of their own, and count with the one that they replace."""
    names = [name for group in groups.values() for name in group]
    return [*names, "start_weights"] if "start" in names else names


def chips(names: Iterable[str]) -> None:
    """The terms, and those of these settings that are off their default."""
    here = state.visit()
    with st.container(horizontal=True, gap="xsmall", key="chips"):
        for text, removal in _terms_in_use(here.experiment):
            _chip(f"term-{hash(str(removal))}", text, removal)
        for name in names:
            if name in here.experiment.settings() and not _has_nothing_to_act_on(name, here.experiment):
                _chip(name, setting_text(name, here.experiment), {name: SETTINGS[name].default})


def _chip(name: str, text: str, changes: terms.Changes) -> None:
    clear = partial(state.visit().change, **changes)
    button(text, clear, key=f"chip-{name}", icon=":material/close:", icon_position="right")


def _terms_in_use(experiment: Experiment) -> list[tuple[str, terms.Changes]]:
    """Each in words, as Markdown, with the changes that remove it."""
    found = [(term_in_words(term), terms.removing(experiment, [term])) for term in experiment.preparation.parsed_terms]
    for column, level in terms.references_in_use(experiment):
        found.append((reference_in_words(column, level), terms.removing(experiment, references=[column])))
    found += terms.rows_left_out(experiment)
    return [(literal(text), removal) for text, removal in found]


def setting_text(name: str, experiment: Experiment) -> str:
    return f"{label_of(name)}: {shown(experiment[name])}"


def _fixed(names: Iterable[str]) -> None:
    experiment = state.visit().experiment
    telling = [name for name in dict.fromkeys(names) if name in MAIN or name in experiment.settings()]
    texts = [setting_text(name, experiment) for name in telling if applies(name, experiment)]
    if not state.visit().may_change(["terms"]):
        texts += [text for text, _ in _terms_in_use(experiment)]
    if texts:
        st.caption(f"Fixed by this link. {'; '.join(texts)}.")


def _folded(
    experiment: Experiment, groups: dict[str, tuple[str, ...]], beside: Sequence[str], tucked: Sequence[str]
) -> None:
    here = state.visit()
    if tucked:
        st.subheader("Run", anchor=False)
    for name in tucked:
        control(name, experiment)
    has_terms = here.page not in TERMS_IN_VIEW
    for title, names in groups.items():
        st.subheader(title, anchor=False)
        if title == "Model" and has_terms:
            add_a_term(experiment)
        for name in names:
            if (applies(name, experiment) or name == "l1") and name not in (*beside, *ADVANCED):
                control(name, experiment)
            if name == "l1" and not experiment.applies(name):
                st.caption(f"Your experiment's optimizer, {shown(experiment.solver.optimizer)}, cannot take it.")
    if "Training" in groups and experiment.applies("learning_rate"):
        rate, declared = experiment.solver.learning_rate, SETTINGS["learning_rate"]
        st.number_input(
            "Exact learning rate",
            float(declared.low),
            float(declared.high),
            rate,
            format="%g",
            help="For a rate between the slider's stops.",
            **state.bind("exact_rate", rate, lambda new: here.change(learning_rate=new)),
        )
    defaults = {name: SETTINGS[name].default for name in names_in(groups)}
    if advanced := [name for name in ADVANCED if name in defaults and experiment.applies(name)]:
        with st.expander("Advanced"):
            for name in advanced:
                control(name, experiment)
    if has_terms:
        defaults |= terms.removing(
            experiment, experiment.preparation.parsed_terms, dict(experiment.preparation.reference)
        )
    button("Reset these settings", partial(here.change, **defaults))


def _choices(name: str, experiment: Experiment) -> tuple[str, ...]:
    if name == "optimizer":
        return optimizers_for(experiment.model.l1)
    if name != "dataset":
        return SETTINGS[name].choices
    has_file = state.visit().files.upload or experiment.source.dataset == UPLOAD
    return tuple(choice for choice in datasets.NAMES if choice != UPLOAD or has_file)
