"""A seeded walk over every page, control and link value: no traceback, no NaN and no stale chart."""

import os
import random
import re
from base64 import b64decode

import numpy as np
import plotly.graph_objects as go
import pytest

from lrcore.experiment import SETTINGS
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.session import compute
from pages.ui.session.pages import PAGES
from pages.ui.session.view import CHOICES
from pages.ui.widgets.terms import KINDS
from tests.pages.app import key, opened, scenes, visit, words

JUNK = ["", "nan", "-1", "1e999", "**a**", "0", "1:2:3", "a,b", "9" * 30]
SLOW = {"iterations": 300, "size": 1000}  # the walk is about breadth; long runs have their own tests


def check(app, story):
    assert not app.exception, (story, app.exception[0].value, app.exception[0].stack_trace[-3:])
    text = words(app).replace("called nan", "").replace("class nan", "").replace("np.inf", "")
    assert not re.search(r"\b(nan|inf)\b", text), (story, text)
    for scene in scenes(app):
        stage = scene.get("stage", {})
        model = stage.get("model", {})
        layout = "<f4" if model.get("vocabularies") else "<f8"
        assert np.isfinite(np.frombuffer(b64decode(model.get("weights", "")), layout)).all(), story
        assert all(None not in surface["coefficients"] for surface in stage.get("surfaces", [])), story
        assert "nan" not in str(scene.get("tiles")), story
        if "tiles" in scene and visit(app).page == "playground":
            assert scene["id"] == str(hash(visit(app).experiment)), story


def link_value(name, rng):
    declared = SETTINGS[name]
    if name == "terms" and rng.random() < 0.75:
        return rng.choice(["x1:x2", "curve(x1)", "log(x2),curve(x1):x2"])
    if rng.random() < 0.25 or not (declared.choices or type(declared.default) in (int, float, bool)):
        return rng.choice(JUNK)
    if declared.choices:
        return rng.choice([choice for choice in declared.choices if choice != "digits"])
    if isinstance(declared.default, bool):
        return rng.choice(["true", "false"])
    return str(type(declared.default)(rng.choice([declared.low, min(declared.high, SLOW.get(name, declared.high))])))


def add_a_term(app, rng):
    """The control's lists are filled in from the top."""
    kinds = next(radio for radio in app.radio if radio.label == "Kind of term")
    kind = rng.choice([kind for kind in KINDS if KINDS[kind][0] in kinds.options])
    kinds.set_value(kind).run()
    chosen = []
    while len(chosen) < len(lists := [box for box in app.selectbox if (box.key or "").startswith("term-")]):
        box = lists[len(chosen)]
        chosen.append(rng.choice(box.options))
        box.set_value(chosen[-1]).run()
        if box.key.startswith("term-last"):
            break
    return f"{kind}: {chosen}"


def act(app, rng):
    if any(radio.label == "Kind of term" for radio in app.radio) and rng.random() < 0.2:
        return add_a_term(app, rng)
    kinds = [
        "selectbox",
        "select_slider",
        "slider",
        "checkbox",
        "toggle",
        "button",
        "multiselect",
        "radio",
        "button_group",
    ]
    widgets = [widget for kind in kinds for widget in app.get(kind) if not widget.disabled]
    widget = rng.choice(widgets + list(app.get("button_group")) * 2)
    if widget.type == "button":
        widget.click()
    elif widget.type in ("checkbox", "toggle"):
        widget.set_value(not widget.value)
    elif widget.type == "slider":
        widget.set_value(type(widget.value)(rng.choice([widget.min, widget.max])))
    elif widget.type == "multiselect":
        widget.set_value(rng.sample(widget.options, rng.randint(0, min(3, len(widget.options)))))
    elif widget.type == "select_slider":
        stops = [0 if option == "usual" else float(option.replace(",", "")) for option in widget.options]
        widget.set_value(
            type(widget.value)(
                rng.choice([s for s in stops if s <= SLOW.get(widget.key.split("-")[-3], s)] or stops[:1])
            )
        )
    else:  # the browser sends the text that is shown
        state = app._tree.get_widget_states()
        mine, option = (
            next(w for w in state.widgets if w.id == widget.id),
            rng.choice([o for o in widget.options if o != "Digits"]),
        )
        if widget.type == "button_group":
            mine.string_array_value.data[:] = [option]
        else:
            mine.string_value = option
        app._run(state)
        return f"{widget.label}: {option}"
    app.run()
    return f"{widget.label}: {widget.value if widget.type != 'button' else 'click'}"


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 24))))
def test_a_seeded_walk(seed):
    rng = random.Random(seed)
    query = {name: link_value(name, rng) for name in ["dataset", *rng.sample(list(SETTINGS), 6)]}
    query |= {name: rng.choice(JUNK) for name in rng.sample([*CHOICES, "lesson", "sheet", "v"], 3)}
    story = [page := list(PAGES)[seed % len(PAGES)], query]
    app = opened(page, **query)
    check(app, story)
    for step in range(15):
        if step % 6 == 5:
            story.append(page := rng.choice(list(PAGES)))
            app.switch_page(f"pages/{page}.py").run()
        else:
            story.append(act(app, rng))
        check(app, story)


def test_every_figure_is_valid_plotly():
    apps = [opened(page, dataset="moons") for page in PAGES]
    apps += [opened("compare", dataset="moons", compare=tab) for tab in ("landscape", "rate", "penalty")]
    apps += [opened("evaluate", dataset="moons", evaluate=tab) for tab in ("coefficients", "predict")]
    apps += [opened("lessons", lesson=slug).radio[0].set_value("Just show me").run() for slug in LESSONS]
    apps += [opened("evaluate", dataset="digits", iterations="5", details="curves,mistakes")]
    figures = [
        f for app in apps for s in scenes(app) for f in [s.get("figure") or s["stage"]["figure"], *s.get("charts", [])]
    ]
    assert not any(app.exception for app in apps)
    assert len([go.Figure(figure) for figure in figures]) > 40


def test_a_bad_link_value_gets_a_notice_and_the_default():
    app = opened(dataset="wine", learning_rate="fast", features="nothing", iterations="7")
    experiment = visit(app).experiment
    assert experiment.settings() == {"dataset": "wine", "iterations": 7}
    assert "Learning rate" in app.warning[0].value and "nothing" in app.warning[1].value


def test_a_change_that_does_not_suit_the_data_is_undone():
    app = opened(dataset="breast_cancer", more="true")
    app.slider(key(app, "degree")).set_value(6).run()
    assert "Too many cells" in app.warning[0].value
    assert app.slider(key(app, "degree")).value == 1


def test_an_impossible_pairing_is_not_offered():
    app = opened(l1="0.01")
    assert app.selectbox(key(app, "optimizer")).options == ["Batch GD", "SGD", "Mini-batch", "Auto"]


def test_a_new_learning_rate_prepares_nothing_again(monkeypatch):
    app = opened(dataset="xor")
    before = scenes(app)[0]["id"]
    monkeypatch.setattr(compute, "prepare", None)
    app.select_slider(key(app, "learning_rate")).set_value(0.02).run()
    assert not app.exception and scenes(app)[0]["id"] != before
