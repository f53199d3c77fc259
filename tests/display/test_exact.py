import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import scale

from lrcore import Experiment, run
from lrcore.display.figures.exact import main_variation
from lrcore.display.player import scenes


def test_up_is_the_first_component_of_what_the_score_leaves():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 6)) @ rng.normal(size=(6, 6)) * [1, 10, 100, 1, 1, 1]
    z = X @ rng.normal(size=6)
    rest = scale(X) - LinearRegression().fit(z[:, None], scale(X)).predict(z[:, None])
    assert abs(main_variation(X, z)) == pytest.approx(abs(PCA(1).fit_transform(rest)[:, 0]))


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("settings", [{"learning_rate": 1000, "l2": 10}, {"l1": 100}, {"scaling": "none"}])
def test_the_axes_hold_zero_whatever_the_weights(classes, settings):
    """Also when the columns are copies of each other."""
    x = np.arange(40.0)
    table = pd.DataFrame({"a": x % 7, "b": 2 * (x % 7), "c": 1e6 - x % 7, "y": x % classes})
    result = run(Experiment(target="y", optimizer="gd", **settings), table)
    box = scenes.standalone(result)["stage"]["box"]
    assert np.isfinite(box).all() and box[0, 0] < 0 < box[1, 0] and box[0, 1] != box[1, 1]


def test_a_link_that_chose_a_slice_still_shows_it():
    def title(**settings):
        return scenes.standalone(run(Experiment(dataset="wine", **settings)))["stage"]["figure"]["layout"]["title"]

    assert title()["text"].startswith("All features")
    assert title(axes=["hue", "ash"])["text"].startswith("A slice")


def test_long_class_names_stay_apart_and_dates_stay_dates():
    names = [f"Cancelled within {days} days of joining" for days in (30, 60, 90, 120)]
    table = pd.DataFrame({"a": range(40), "b": np.arange(40) % 7, "y": names * 10})
    table["joined"] = pd.date_range("2024-01-01", periods=40)

    def layout(*features):
        return scenes.standalone(run(Experiment(target="y", features=features), table))["stage"]["figure"]["layout"]

    assert len(set(layout("a", "b", "joined")["yaxis"]["ticktext"])) == 4
    x = layout("joined", "b")["xaxis"]
    assert list(pd.to_datetime(x["ticktext"])) == list(pd.to_datetime(x["tickvals"], unit="D"))
