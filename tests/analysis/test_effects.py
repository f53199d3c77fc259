import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from lrcore import summarize
from lrcore.analysis.effects import compressed_scores, probability_curve, score_parts


def table(classes):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(40, 9, 400), "town": rng.choice(list("abc"), 400)})
    frame["dose"] = rng.gamma(2, 3, 400)
    z = 0.08 * frame["age"] + (frame["town"] == "b") - 0.1 * frame["dose"] + rng.logistic(size=400)
    return frame.assign(y=pd.qcut(z, classes, labels=False))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["age", "town", "dose"])
def test_the_curve_is_that_of_statsmodels_with_the_others_at_their_means(classes, name):
    frame = table(classes)
    model = summarize(frame, "y").predictor
    column = next(column for column in model.terms.columns if column.name == name)
    values, p = probability_curve(model, column, frame[name])

    coded = frame.assign(b=1.0 * (frame["town"] == "b"), c=1.0 * (frame["town"] == "c")).drop(columns="town")
    rows = pd.DataFrame([coded.mean()] * len(values))
    if name == "town":
        assert sorted(values) == ["a", "b", "c"]
        rows["b"], rows["c"] = [float(level == "b") for level in values], [float(level == "c") for level in values]
    else:
        assert (values[0], values[-1]) == (frame[name].min(), frame[name].max())
        rows[name] = values
    expected = np.asarray(smf.mnlogit("y ~ age + b + c + dose", coded).fit(disp=0).predict(rows))
    assert p == pytest.approx(expected[:, [int(label) for label in model.classes]], abs=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_parts_of_a_score_add_up_to_the_log_odds(classes):
    frame = table(classes)
    model, row = summarize(frame, "y").predictor, frame.iloc[:1]
    p = model.predict(row).iloc[0, 1:-1].to_numpy(float)
    parts = score_parts(model, row, 1)
    assert list(parts.index) == ["age", "town", "dose", "intercept"]
    against = score_parts(model, row, 0).sum() if classes > 2 else 0
    assert parts.sum() - against == pytest.approx(np.log(p[1] / p[0]))


def test_compressed_scores_keep_their_side_of_the_boundary():
    X, weights = np.array([[-1e6], [0.5], [1e6]]), np.array([[-1.0, 2.0]])
    assert compressed_scores(X, weights) == pytest.approx([-np.log(4e6), 0, np.log(4e6)])
