"""What the player is sent for the plane and the equation, held against the model itself."""

import numpy as np
import pandas as pd
import pytest

from lrcore import Experiment, run, summarize
from lrcore.display.figures.plane import Plane
from lrcore.display.figures.sample import Sample
from lrcore.display.player import by_hand
from lrcore.display.player.equation import equation


def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": rng.lognormal(0, 1.5, 400), "age": rng.uniform(20, 80, 400)})
    frame["plan"], frame["town"] = rng.choice(["a", "b"], 400), rng.choice(["x", "y", "z"], 400)
    z = np.log(frame.dose) * (frame.plan == "b") + np.sin(frame.age / 9) + rng.logistic(size=400)
    return frame.assign(y=z > 0, grade=np.digitize(z, [-1, 1]), year=rng.integers(2000, 2025, 400))


def trained(features, target="y", **settings):
    return run(Experiment(target=target, features=features.split(), test_share=0, **settings), table())


@pytest.mark.parametrize(
    ("features", "settings"),
    [
        ("dose age", {"terms": ["log(dose):curve(age)"]}),
        ("dose age", {"terms": ["log(dose):curve(age)"], "degree": 6, "l2": 0.001, "target": "grade"}),
        ("age", {"terms": ["curve(age)"], "degree": 2}),
        ("age plan", {"terms": ["curve(age):plan"]}),
        ("year age", {"degree": 3, "scaling": "none", "l2": 0.01}),
        ("dose age plan town", {"terms": ["log(dose):age", "age:town", "dose:plan"], "axes": ["town=z", "dose"]}),
    ],
)
def test_the_factors_give_the_models_scores_all_over_the_plane(features, settings):
    result = trained(features, **settings)
    plane = Plane(Sample(result.dataset))
    scene = plane.scene([plane.surface(result.weights[None])], [])
    across, up = scene["factors"]
    coefficients = scene["surfaces"][0]["coefficients"].reshape(-1, across.shape[1], up.shape[1])
    painted = np.einsum("ia,kab,jb->ijk", across[::21], coefficients, up[::21])

    x, y = (np.linspace(*plane.box[:, place], len(stops))[::21] for place, stops in enumerate((across, up)))
    points = np.dstack(np.meshgrid(x, y, indexing="ij")).reshape(-1, 2)
    for place, j in enumerate(result.dataset.axes):
        name = result.dataset.terms.inputs[j]
        if name == "dose":
            points[:, place] = np.exp(points[:, place])
        elif "=" in name:
            points[:, place] = points[:, place] > 0.5
    z = result.dataset.on_plane(points) @ result.weights[:, 1:].T + result.weights[:, 0]
    assert painted.reshape(z.shape) == pytest.approx(z, abs=2e-6 * abs(z).max())


def test_a_point_by_hand_gets_a_level_and_a_value_that_has_a_log():
    dataset = trained("dose plan", terms=["log(dose)"]).dataset
    plane = Plane(Sample(dataset))
    assert plane.point_at(np.log(0.02), 0.8) == (0.02, 1)
    assert plane.point_at(-1e9, -0.4)[0] > 0
    layout = plane.scene([{}], [])["figure"]["layout"]
    assert layout["yaxis"]["ticktext"] == ["a", "b"]
    assert np.exp(layout["xaxis"]["tickvals"]) == pytest.approx(list(map(float, layout["xaxis"]["ticktext"])))
    assert (plane.positions[:, 1].round() == (table().plan[plane.sample.rows.ids] == "b")).all()
    assert not by_hand.is_possible(dataset)


@pytest.mark.parametrize("scaling", ["zscore", "range", "none"])
def test_the_equation_has_the_coefficients_of_the_table(scaling):
    terms = ["log(dose):plan", "curve(age):town"]
    result = trained("dose age plan town", terms=terms, scaling=scaling, optimizer="newton", tol=1e-10)
    sent = equation(result.dataset, result.dataset.train.X, result.weights)
    shown = [sum(share * result.weights[0, place] for place, share in shares) for shares in sent["shares"]]
    fit = summarize(table(), "y", features=["dose", "age", "plan", "town"], terms=terms)
    assert shown == pytest.approx(list(fit.terms.coef[["intercept", *result.dataset.terms.names]]), rel=1e-5)
    assert {"log(dose) × [plan=b]", "curve(age) bend 2 × [town=z]"} < set(sent["names"])
