import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lrcore import DataError, Experiment, load_model, model_to_json, run
from lrcore.export.source import scoring_function
from tests.analysis.test_terms import TERMS, people

FORMAT_4 = Path(__file__).with_name("model-format-4.json")


@pytest.mark.parametrize(("classes", "degree"), [(2, 1), (3, 2)])
def test_the_saved_model_and_the_exported_function_have_the_terms(classes, degree):
    frame = people(0, classes).drop(columns="n")
    result = run(Experiment(target="y", terms=TERMS, reference={"town": "b"}, degree=degree), frame)
    model, test = load_model(model_to_json(result.predictor()).encode()), result.dataset.test
    assert model.predict(frame.iloc[test.ids]).iloc[:, 1:-1].to_numpy() == pytest.approx(result.probabilities(test))

    exported = {}
    exec(scoring_function(model), exported)
    rows = frame[:6].assign(age=[-5, 20, 37, 44, 99, 30], dose=[1, 2, 3, 4, 5, 0])
    scored, expected = pd.DataFrame(map(exported["score"], rows.to_dict("records"))), model.predict(rows)
    assert scored.iloc[:, 1:-1].to_numpy(float) == pytest.approx(expected.iloc[:, 1:-1].to_numpy(), nan_ok=True)
    assert (
        scored["flag"].tolist() == expected["flag"].tolist() == [""] * 5 + ["dose is at or below 0, so it has no log"]
    )


def test_a_model_of_format_4_opens():
    # Through three knots, 0, 1 and 2, the natural spline that is 0, 1, 0 there is 1.5 t - 0.5 t^3 up to t = 1.
    p = load_model(FORMAT_4).predict(pd.DataFrame({"age": [0.5, -1.0], "dose": np.e}))["p(yes)"]
    bend = np.array([0.6875, -1.5])
    z = -1 + 0.5 * np.array([0.5, -1]) + 2 + 3 * bend + 0.25 * np.array([0.5, -1]) - bend
    assert p.to_numpy() == pytest.approx(1 / (1 + np.exp(-z)))


@pytest.mark.parametrize(
    ("part", "value", "cause"),
    [("knots", [0, 0, 2], "rising order"), ("log", True, "only one of"), ("interactions", [["age", "age"]], "pairs")],
)
def test_damaged_terms_are_named(part, value, cause):
    content = json.loads(FORMAT_4.read_text())
    (content if part in content else content["columns"][0])[part] = value
    with pytest.raises(DataError, match=cause):
        load_model(json.dumps(content).encode())
