"""Each line of the Step by step page is typed into a calculator, from its displayed digits alone."""

import inspect
import re
from functools import cache

import mpmath
import pytest

from lrcore import Experiment, run
from lrcore.data.builtin import ABOUT
from lrcore.display import steps
from lrcore.display.steps import features
from lrcore.display.steps.arithmetic import Number, equation, figures
from lrcore.display.steps.lines import Walk
from lrcore.optim import rules
from lrcore.optim.replay import replay, row_of
from lrcore.optim.table import OPTIMIZERS

LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e-?\d+)?")
KEYS = {"e": mpmath.e, "π": mpmath.pi, "ln": mpmath.ln, "cos": mpmath.cos, "sqrt": mpmath.sqrt, "n": mpmath.mpf}
PENGUINS = {"dataset": "penguins", "features": ABOUT["penguins"].showcase}
DATA = {"two classes": {"dataset": "moons"}, "three classes": PENGUINS}
trained = cache(run)


def typed(text):
    text = re.sub(r"×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda power: "e" + power[1].translate(LOWERED), text)
    text = re.sub(r"\s\[.*?\]", "", text)
    text = text.replace("³", "^3")
    return text.replace("−", "-").replace("×", "*").replace("^", "**").replace("²", "**2").replace("√", "sqrt")


def calculated(text):
    with mpmath.workdps(350):
        return eval(NUMBER.sub(r"n('\g<0>')", typed(text)), KEYS | {"max": max, "min": min})


def holds(text):
    if "≠" in text:
        return False
    if text.endswith("≈ 0"):  # terms that cancel, or a result too small to write
        largest = max(map(float, NUMBER.findall(typed(text))))
        return abs(calculated(text.removesuffix("≈ 0"))) <= 1e-3 * largest
    working, result = text.split(" = ")
    shown = NUMBER.search(typed(result))[0]
    digits = len(shown.partition("e")[0].replace(".", "").strip("0"))
    value, target = calculated(working), calculated(result)
    if target == 0:
        return abs(value) < 1e-300
    return abs(value - target) <= 0.500001 * mpmath.mpf(10) ** (mpmath.floor(mpmath.log10(abs(target))) - digits + 1)


def walks(experiment, updates, rows=(0, 1, 2), opened=""):
    result = trained(experiment)
    last = int(result.trace.updates[-1])
    for done in sorted({min(done, last - 1) % last for done in updates}):
        update = replay(result.objective, experiment.solver, done)
        for place in rows:
            row = int(update.rows[0]) if place == 0 else 37 * place % result.objective.rows
            k = (result.objective.y[row] + place) % len(update.before)
            messages = {name: texts[result.dataset.train.ids[row]] for name, texts in result.dataset.texts.items()}
            yield Walk(result, update, row_of(result.objective, row, update.before), k, opened, messages)


def lines(walk):
    return [line for group in steps.groups(walk).values() for line in group]


def faults(walk):
    worked = [line for line in lines(walk) if line.name != "words"]  # a message may hold any sign
    sums = [(line.title, text) for line in worked for _, text in line.sums if re.search("[=≈≠]", text)]
    assert len(sums) > 8
    return [(walk.update.done, *one) for one in sums if not holds(one[1])]


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_line_holds_on_a_calculator_early_and_late(optimizer, data):
    for walk in walks(Experiment(**DATA[data], optimizer=optimizer), [0, 1, 7, 150, -1]):
        assert faults(walk) == []


@pytest.mark.parametrize(
    "settings",
    [
        {"dataset": "iris", "optimizer": "adam"},
        {"dataset": "iris", "optimizer": "newton"},
        {"dataset": "wine", "optimizer": "newton", "l2": 0.01, "start": "random", "class_weight": "balanced"},
        {"dataset": "digits", "iterations": 20},
        {"dataset": "moons", "degree": 3, "scaling": "range", "optimizer": "momentum", "nesterov": True, "l2": 0.1},
        {"dataset": "moons", "degree": 2, "scaling": "none", "schedule": "cosine", "l2": 0.5, "tol": 0},
        {"dataset": "breast_cancer", "scaling": "none"},
        {"dataset": "wine", "scaling": "none", "optimizer": "sgd", "iterations": 3},
        {"dataset": "wine", "l1": 0.05},
        {"dataset": "blobs", "l1": 0.05, "optimizer": "sgd", "schedule": "inverse", "iterations": 5},
        {"dataset": "blobs", "l1": 0.05, "optimizer": "auto", "size": 10_000},
        {"dataset": "blobs", "optimizer": "newton", "tol": 0, "iterations": 30},
        {"dataset": "clicks", "terms": ["log(time on page (s)):placement", "curve(age (years))"], "iterations": 10},
        {"dataset": "moons", "terms": ["curve(x1):curve(x2)"], "degree": 2, "scaling": "none", "iterations": 10},
        {"dataset": "berkeley", "terms": ["sex:department"]},
        {"dataset": "xor", "optimizer": "adam", "batch_size": 16, "iterations": 5},
    ],
    ids=str,
)
def test_so_does_every_line_of_an_unusual_run(settings):
    for walk in walks(Experiment(**settings), [0, 1, 9, -1], rows=(0, 1)):
        assert faults(walk) == []


def test_the_bends_hold_at_the_knots_and_between_them():
    experiment = Experiment(dataset="o_rings", terms=["curve(temperature (°F))"], test_share=0, iterations=3)
    for walk in walks(experiment, [2], rows=range(1, 31)):
        (line,) = (line for line in features.lines(walk) if line.name == "bends")
        assert len(line.sums) == 3 and all(holds(text) for _, text in line.sums[1:])


def test_an_opened_line_shows_every_entry():
    experiment = Experiment(dataset="breast_cancer", optimizer="newton", l2=0.1)
    (short,) = walks(experiment, [2], [0])
    for line in filter(lambda line: line.shortened, lines(short)):
        (walk,) = walks(experiment, [2], [0], line.name)
        whole = next(other for other in lines(walk) if other.name == line.name)
        assert faults(walk) == [] and "more terms" not in str(whole.sums)
        assert len(whole.sums if whole.table is None else whole.table) in (1, 30, 31)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_no_rounding_noise_is_shown_where_balanced_classes_cancel(optimizer):
    for walk in walks(Experiment(dataset="iris", optimizer=optimizer), [0, 1]):
        text = " ".join(str(line.sums) + str(line.table) for line in lines(walk))
        assert not re.search("10⁻¹[⁵⁶⁷⁸⁹]", text)


def test_the_arithmetic_does_not_balance_if_the_trainer_follows_another_rule(monkeypatch):
    experiment = Experiment(dataset="moons", optimizer="momentum")
    honest = rules.step
    result = run(experiment)
    update = replay(result.objective, experiment.solver, 5)
    monkeypatch.setattr(rules, "step", lambda w, rate, direction: honest(w, 2 * rate, direction))
    assert faults(Walk(result, update, row_of(result.objective, 0, update.before), 0))


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_last_line_gives_the_trainers_weights_and_the_check_agrees(optimizer, data):
    (walk,) = walks(Experiment(**DATA[data], optimizer=optimizer, l2=0.1, class_weight="balanced"), [2], [0])
    *_, last = every = lines(walk)
    assert [text.split(" = ")[1] for _, text in last.sums] == list(map(figures, walk.run.trace.weights[3, walk.k]))
    check = next(line.table for line in every if line.name == "check")
    exact, measured = ([float(typed(text)) for text in check[column]] for column in ("g", "Measured"))
    assert exact == pytest.approx(measured, rel=2e-3, abs=1e-8)
    assert all(inspect.getsource(function) for line in every for function in line.source)


def test_digits_are_added_until_a_difference_holds():
    assert equation(Number(0.99997332) - 1, -2.668e-5) == "0.99997332 − 1 = −2.668×10⁻⁵"
    assert equation(Number(1) / 2e-5 - Number(-3) * -2, 49994) == "1 / (2×10⁻⁵) − (−3) × (−2) = 49990"
