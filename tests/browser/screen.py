"""Holds what Chromium displays against `run()` on the page's own URL."""

from functools import cache
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from lrcore import DataError, Experiment, run
from lrcore.analysis.validation import held_out
from lrcore.data.builtin import ABOUT, load
from lrcore.data.prepare import prepare
from lrcore.display.player import by_hand
from lrcore.display.player.stages import picture_for
from lrcore.display.settings import CONTROLS, label_of, shown
from lrcore.display.steps.arithmetic import figures
from lrcore.experiment import SETTINGS
from lrcore.optim.replay import replay
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.session.pages import HOME, NAME, PAGES

trained = cache(run)

# Each control's label and what it displays. The race's own controls are in boxes of their own.
DISPLAYED = """() => [...document.querySelectorAll('[data-testid=stMain] [data-testid=stElementContainer]')]
    .filter((box) => box.querySelector('[data-testid=stWidgetLabel]') && !box.closest('[class*=st-key-row-racer]'))
    .map((box) => {
        const input = box.querySelector('input');
        const value = box.querySelector('[data-testid=stMultiSelect]')
            ? [...box.querySelectorAll('[data-tag]')].map((tag) => tag.ariaLabel)
            : box.querySelector('[data-testid=stSliderThumbValue]')?.textContent.trim()
                ?? (input?.type === 'checkbox' ? input.checked : input?.value);
        return [box.querySelector('[data-testid=stWidgetLabel]').textContent.trim(), value];
    })"""


def query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def name(page):
    return urlsplit(page.url).path.rpartition("/")[2] or "playground"


def linked(page):
    wanted, base = query(page), Experiment(dataset="penguins", features=ABOUT["penguins"].showcase)
    if name(page) == "lessons":
        base = LESSONS[wanted["lesson"]].preset
    experiment, errors = (Experiment() if "dataset" in wanted else base).with_query(wanted)
    assert not errors
    return experiment


def displayed(page):
    return dict(page.evaluate(DISPLAYED))


def root_font_size(page):
    return page.evaluate("parseFloat(getComputedStyle(document.documentElement).fontSize)")


def check(page):
    assert page.get_by_test_id("stException").count() == 0
    experiment = linked(page)
    _check_masthead(page)
    _check_controls(page, experiment)
    try:
        NUMBERS[name(page)](page, experiment)
    except DataError as refusal:  # such as Newton's, of thousands of words
        assert str(refusal) in page.get_by_role("alert").all_inner_texts()


def _check_masthead(page):
    assert page.locator("h1").all_inner_texts() == [NAME if name(page) == HOME else PAGES[name(page)][0]]
    presenting = query(page).get("show") == "presenter"
    assert (root_font_size(page) > 16) == presenting
    assert page.locator(".st-key-present p").first.text_content() == ("Stop presenting" if presenting else "Present")


def _check_controls(page, experiment):
    on_screen = displayed(page)
    for setting, control in CONTROLS.items():
        if control.label not in on_screen:
            continue
        value, seen = experiment[setting], on_screen[control.label]
        if isinstance(value, str):
            assert seen == shown(value), control.label
        elif isinstance(value, tuple | bool):
            assert seen == (list(value) if isinstance(value, tuple) else value), control.label
        else:
            assert float(seen.replace("usual", "0").replace(",", "")) == value, control.label
    for chip in page.locator(".st-key-chips > :not([class*=st-key-chip-term]) button p").all_inner_texts():
        setting = next(setting for setting in SETTINGS if chip.startswith(f"{label_of(setting)}:"))
        assert chip.endswith(f": {shown(experiment[setting])}") and experiment[setting] != SETTINGS[setting].default


def _selected_tab(page):
    return page.get_by_role("radiogroup", name="View").get_by_role("radio", checked=True).inner_text()


def _loss_curve(page, experiment):
    curve = page.locator(".lr-timelines .js-plotly-plot").first.evaluate("plot => plot.data[0].y")
    trace = trained(experiment).trace
    assert curve[-1] == pytest.approx(trace.losses[-1], rel=1e-4, abs=1e-7)
    assert f"After {trace.iterations:,} iteration" in page.locator(".lr-tiles").inner_text()
    assert _accuracy_label(experiment) in page.locator(".lr-tiles").inner_text()


def _playground(page, experiment):
    result, picture = trained(experiment), query(page).get("picture", "boundary")
    in_hand = picture == "hand" and by_hand.is_possible(result.dataset)
    assert page.locator(".lr-handle").count() == 3 * in_hand
    if not in_hand:
        _loss_curve(page, experiment)
        is_exact = picture_for(result, picture) == "exact"
        assert page.locator(".lr-stage figcaption").inner_text().startswith("All features") == is_exact


def _accuracy_label(experiment):
    return "Test accuracy" if experiment.preparation.test_share else "Training accuracy"


def _compare(page, experiment):
    tab = query(page).get("compare", "race")
    assert _selected_tab(page) == {"rate": "Learning rate"}.get(tab, tab.capitalize())
    if tab != "race" or page.get_by_text("None of these runs can take").count():
        return
    rows = [row.locator("td").all_inner_texts() for row in page.locator(".table tbody tr").all()]
    for row, racer in zip(rows, query(page).get("race", "optimizer:gd;optimizer:sgd").split(";"), strict=True):
        solver = Experiment().with_query(dict(pair.split(":") for pair in racer.split(",")))[0].solver
        if "Cannot run" not in row[-1]:
            result = trained(experiment.replace(**vars(solver)))
            assert float(row[1].replace(",", "")) == pytest.approx(result.trace.losses[-1], rel=5e-3, abs=1e-4)
            judged = result.dataset.test if result.has_test_rows else result.dataset.train
            assert row[2] == f"{np.mean(result.probabilities(judged).argmax(axis=1) == judged.y):.1%}"
            assert _accuracy_label(experiment) in page.locator(".table thead").text_content()


def _steps(page, experiment):
    if updates := trained(experiment).trace.updates[-1]:
        link = query(page)
        number = min(int(link.get("update", int(link.get("step", 2)) + 1)), updates)
        assert displayed(page)[f"Update, of {updates:,}"] == str(number)
        after = replay(trained(experiment).objective, experiment.solver, number - 1).after
        shown_weight = page.locator(".sums").last.locator("dd").first.inner_text().rpartition(" ")[2]
        assert shown_weight in map(figures, after[:, 0])


def _data(page, experiment):
    dataset = prepare(load(experiment.source), experiment.preparation)
    assert f"{dataset.train.cases.total:,} for training and {dataset.test.cases.total:,} for" in page.inner_text("body")
    assert page.get_by_role("heading", level=2).inner_text() == shown(experiment.source.dataset)


def _evaluate(page, experiment):
    tab = query(page).get("evaluate", "quality")
    assert _selected_tab(page) == tab.capitalize()
    result, threshold = trained(experiment), float(query(page).get("threshold", 0.5))
    heading, two = page.locator(".st-key-model").inner_text(), len(result.dataset.classes) == 2
    own = result.dataset.train.cases.take(result.dataset.train.ids >= 0)
    assert f"{shown(experiment.source.dataset)}: trained on {own.total:,} {result.dataset.unit}s" in heading
    assert ("cross-validation" in heading) != result.has_test_rows
    has_words = bool(result.dataset.texts)
    is_about_the_run = has_words or tab not in ("coefficients", "effects", "models")
    assert (f"threshold of {threshold:g}." in heading) == (two and is_about_the_run)
    if has_words or experiment.model.l1:
        assert ("another fit" in heading) != has_words
    if tab == "coefficients":
        assert ("Optimizer" in displayed(page)) == (has_words and "more" in query(page))
        assert page.get_by_text("The most telling words").count() == has_words
    if tab != "quality":
        return
    judged = held_out(result)
    guesses = judged.p[:, 1] > threshold if two else judged.p.argmax(axis=1)
    assert f"{np.sum(guesses == judged.y):,} of {len(judged.y):,};" in page.locator(".tiles").first.inner_text()
    assert all(float(value) == threshold for label, value in displayed(page).items() if label.endswith(" above"))


def _lesson(page, experiment):
    lesson = LESSONS[query(page)["lesson"]]
    on_screen = displayed(page)
    assert on_screen["Lesson"].endswith(lesson.title)
    for knob_name, knob in lesson.knobs.items():
        if knob.label in on_screen and not knob.options:
            assert float(on_screen[knob.label]) == float(query(page).get(knob_name, knob.start))
    if page.locator(".lr-tiles").count():
        _loss_curve(page, experiment)


NUMBERS = {
    "playground": _playground,
    "compare": _compare,
    "steps": _steps,
    "data": _data,
    "evaluate": _evaluate,
    "lessons": _lesson,
}
