import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from lrcore import Experiment, run, summarize
from lrcore.analysis.history import history
from lrcore.display.figures.sample import Sample, most_frames
from lrcore.display.figures.style import PALETTE
from tests.browser import stage


@pytest.fixture
def play(open_page, tmp_path):
    def opened(result):
        result.to_html(tmp_path / "run.html")
        page = open_page((tmp_path / "run.html").as_uri(), reduced_motion="reduce")
        page.wait_for_selector(".lr-player[data-settled=true]")
        stage.record(page)
        return page

    return opened


def region(page, pixels, labels, classes):
    """The class whose region each row lies in, by the axes' own words. In a lane, any other class will do."""
    x, y = stage.on_axes(page, pixels).T
    if classes == 2:
        return (x > 0).astype(int)
    if classes == 3:
        return np.argmax([-x / 2, x / 2, y], axis=0)
    assert (y.round() == labels).all()
    return np.where(x > 0, labels, -1)


def painted(page, pixels, classes):
    """The class whose colour is beneath each row, and how strong it is."""
    width, channels = page.locator(".lr-field").evaluate(
        "c => [c.width, [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]]"
    )
    image, box = np.reshape(channels, (-1, width, 4)), stage.canvas(page).bounding_box()
    columns, rows = (pixels / [box["width"], box["height"]] * [width, len(image)]).astype(int).T
    beneath = image[rows, columns]
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE[:classes]])
    return np.linalg.norm(beneath[:, None, :3] - colours, axis=2).argmin(axis=1), beneath[:, 3] / 255


@pytest.mark.parametrize(
    "settings",
    [
        {"dataset": "breast_cancer"},
        {"dataset": "wine", "degree": 2, "start": "random", "learning_rate": 0.05},
        {"dataset": "digits", "optimizer": "sgd", "learning_rate": 0.02, "iterations": 3},  # it begins with ties
    ],
)
def test_the_rows_on_the_wrong_side_are_exactly_the_mistakes(play, settings):
    result = run(Experiment(**settings))
    page, rows, classes = play(result), Sample(result.dataset).rows, len(result.dataset.classes)
    weights = result.trace.weights[history(result, most_frames(result.dataset)).frames]
    for frame in 0, 1, 2, 15, len(weights) - 1:
        stage.go_to(page, frame)
        z = rows.X @ weights[frame, :, 1:].T + weights[frame, :, 0]
        guesses = (z[:, 0] > 0).astype(int) if classes == 2 else z.argmax(axis=1)
        pixels, rings = np.split(stage.stamps(page), [len(rows.y)])
        assert ((region(page, pixels, rows.y, classes) != rows.y) == (guesses != rows.y)).all()
        assert np.array_equal(rings, pixels[guesses != rows.y])
    if classes <= 3:
        beneath, strength = painted(page, pixels, classes)
        assert (beneath == guesses)[strength > 0.5].all() and np.mean(strength > 0.5) > 0.8


def test_pointing_at_a_row_gives_its_values_and_what_they_add(play):
    wine = load_wine(as_frame=True).data
    result = run(Experiment(dataset="wine", features=["alcohol", "hue", "proline"], l2=0.1))
    page, rows = play(result), Sample(result.dataset).rows
    stage.go_to(page, 0)
    page.get_by_label("Playhead").press("End")
    page.mouse.move(*stage.on_page(page, stage.stamps(page)[5]))
    tip, label = page.locator(".lr-tip"), rows.y[5]
    assert f"Row {rows.ids[5] + 1} (train): cultivar {label + 1}" in tip.inner_text()
    assert f"p(cultivar {label + 1}) = {result.probabilities(rows)[5, label]:.3f}" in tip.inner_text()
    lines = [line.split("\t") for line in tip.locator("tr").all_inner_texts()[1:]]
    assert {name: float(value) for name, value, *_ in lines[1:-1]} == dict(
        wine.loc[rows.ids[5], ["alcohol", "hue", "proline"]]
    )
    adds = result.weights[label] * [1, *rows.X[5]]
    assert [stage.number(line[2]) for line in lines] == pytest.approx([*adds, adds.sum()], abs=0.0051)


def test_the_equation_gives_the_models_probabilities_from_the_datas_own_values(play):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"year": rng.integers(2015, 2025, 400), "plan": rng.choice(["a", "b"], 400)})
    table["left"] = (table.year - 2020) ** 2 / 8 + (table.plan == "b") + rng.logistic(size=400) > 1.5
    result = run(Experiment(degree=2, target="left"), table)
    page = play(result)
    intercept, terms = stage.equation(page)
    year, plan, square = terms
    centre = stage.number(square.removeprefix("(year − ").removesuffix(")²"))
    assert (year, plan) == (square.removesuffix("²"), "[plan=b]")
    z = intercept + terms[year] * (table.year - centre) + terms[plan] * (table.plan == "b")
    z += terms[square] * (table.year - centre) ** 2
    assert np.allclose(1 / (1 + np.exp(-z)), result.predictor().predict(table).iloc[:, 2], atol=0.002)
    stage.go_to(page, 0)
    assert stage.equation(page) == (0, dict.fromkeys(terms, 0))


def test_counted_rows_on_one_spot_are_told_apart_and_terms_reach_the_tip(play):
    table = pd.DataFrame({"dose": [1, 10, 100] * 2, "sex": [*"fffmmm"], "died": [2, 9, 31, 6, 10, 14], "n": 40})
    terms = ["log(dose):sex"]
    result = run(Experiment(target="died", out_of="n", terms=terms, test_share=0), table)
    page, fit = play(result), summarize(table, "died", out_of="n", terms=terms)
    intercept, shown = stage.equation(page)
    assert list(shown) == ["log(dose)", "[sex=m]", "log(dose) × [sex=m]"]
    assert [intercept, *shown.values()] == pytest.approx(list(fit.terms.coef), rel=0.005)

    box, tip = stage.canvas(page).bounding_box(), page.locator(".lr-tip")
    x, y = stage.on_page(page, (box["width"] / 2, box["height"] * 0.75))  # a dose of 10, for f
    p = f"p(died) = {fit.effect('dose', by='sex', at=[10]).probability[0]:.3f}"
    for across, said in (6, "Row 2 (train): died\n9 cases"), (-6, "Row 2 (train): not died\n31 cases"), (60, "Here"):
        page.mouse.move(x + across, y - 6)
        assert tip.inner_text().startswith(said)
        assert said == "Here" or ("dose\t10\t" in tip.inner_text() and p in tip.inner_text())
