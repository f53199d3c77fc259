import csv
import io
import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrcore import DataError, Experiment, load_model, model_to_json, read_table, run
from lrcore.export.script import script
from lrcore.export.source import scoring_function
from lrcore.export.spreadsheet import to_csv
from lrcore.reading.table import beside

FORMAT_1 = Path(__file__).with_name("model-format-1.json")
AWKWARD = ['"""; raise SystemExit #', "a\\b {0} 'c'", "=1+1", "城市"]


@pytest.fixture(params=[2, 3])
def case(request, tmp_path):
    rng = np.random.default_rng(0)
    columns = [
        rng.normal(1e4, 50, 90),
        rng.random(90),
        rng.integers(1, 4, 90),
        rng.choice(["上海", "北京", "It's {x}"], 90),
    ]
    frame = pd.DataFrame(dict(zip(AWKWARD, columns, strict=True))).assign(
        y=rng.choice(["@a", 'b"', "c"][: request.param], 90)
    )
    frame.iloc[::9, 1] = np.nan
    frame.to_csv(path := tmp_path / "it's.csv", index=False)
    table = read_table(path)
    experiment = Experiment(
        dataset="upload",
        degree=3,
        impute=True,
        categorical=["=1+1"],
        optimizer="sgd",
        iterations=5,
        learning_rate=0.01,
        added=[(0, 1e4, 0.5)],
    )
    result = run(experiment, table)
    return result, table.frame.iloc[result.dataset.test.ids], result.probabilities(result.dataset.test), path


def shares(model, rows):
    return model.predict(rows).iloc[:, 1:-1].to_numpy()


def test_the_json_loads_again(case):
    result, rows, expected, _ = case
    model = load_model(model_to_json(result.predictor(0.3)).encode())
    assert np.allclose(shares(model, rows), expected, atol=1e-12, rtol=0)
    assert model.threshold == 0.3


def test_the_scoring_function_runs_alone(case):
    result, rows, expected, _ = case
    exec(scoring_function(result.predictor(0.3)), module := {})
    records = rows.to_dict("records")
    assert np.allclose([list(module["predict_proba"](row).values()) for row in records], expected, atol=1e-12, rtol=0)
    assert [module["predict"](row) for row in records] == result.predictor(0.3).predict(rows).prediction.tolist()
    with pytest.raises(ValueError, match="unseen category 深圳"):
        module["predict"](records[0] | {"城市": "深圳"})


def test_the_script_repeats_the_run(case, monkeypatch):
    result, rows, expected, path = case
    path.with_name("again.py").write_text(
        script(result.experiment, 0.5, path.name, read_table(path).reading), encoding="utf-8"
    )
    monkeypatch.chdir(path.parent)
    monkeypatch.setattr(sys, "argv", ["again.py"])
    assert np.allclose(shares(runpy.run_path("again.py")["model"], rows), expected, atol=1e-12, rtol=0)


def test_scoring_keeps_every_row_and_flags_the_doubtful():
    rows = read_table("extra,Age,city\n1,40,北京\n2,40,深圳\n3,,上海\n4,20, 上海\n".encode()).frame
    scored = load_model(FORMAT_1).predict(rows)
    assert scored.flag.tolist() == ["", "city has the unseen category 深圳", "age is missing", ""]
    assert scored.prediction.isna().tolist() == [False, True, True, False]
    assert list(beside(rows.assign(flag=1), scored))[3:] == ["flag", "prediction", "p(no)", "p(yes)", "flag (2)"]
    with pytest.raises(DataError, match="needs the column city"):
        load_model(FORMAT_1).predict(rows[["Age"]])


def test_a_model_of_format_1_still_opens():
    scored = load_model(FORMAT_1).predict(pd.DataFrame({"age": [50], "city": ["北京"]}))
    assert scored["p(yes)"][0] == pytest.approx(1 / (1 + np.exp(-(-0.5 + 2 * 1 + 1 * 1 - 0.25 * 0))))
    assert scored.prediction[0] == "no"  # its threshold is 0.95


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{", "damaged"),
        (b"[1]", "not an lrcore model"),
        (FORMAT_1.read_bytes().replace(b'"version": 1', b'"version": 5'), "newer"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(DataError, match=cause):
        load_model(data)


@given(
    st.sampled_from(list(json.loads(FORMAT_1.read_bytes()))),
    st.sampled_from([None, [], [[1]], {"a": 1}, -7, float("nan"), [{}]]),
)
def test_any_damaged_entry_is_refused(entry, junk):
    with pytest.raises(DataError):
        load_model(json.dumps(json.loads(FORMAT_1.read_bytes()) | {entry: junk}).encode())


@pytest.mark.parametrize(
    ("entry", "value", "cause"),
    [
        ("threshold", 1.5, "threshold"),
        ("classes", ["a", "a"], "a class twice"),
        ("centre", [0.0], "one number for each term"),
        ("spread", [0.0], r"> 0.0 - at `\$.spread"),
        ("weights", [[float("nan")]], r"at `\$.weights"),
        ("columns", [{"name": "x", "levels": ["a", "b"], "typical": 2}], "not the place of a level"),
        ("columns", [{"name": "x", "levels": []}], "missing required field `typical`"),
    ],
)
def test_a_damaged_entry_is_named(entry, value, cause):
    with pytest.raises(DataError, match=cause):
        load_model(json.dumps(json.loads(FORMAT_1.read_bytes()) | {entry: value}).encode())


def test_a_model_file_opens_after_an_editor_adds_a_byte_order_mark():
    assert (load_model(b"\xef\xbb\xbf" + FORMAT_1.read_bytes()).weights == load_model(FORMAT_1).weights).all()


def test_no_cell_becomes_a_formula():
    data = to_csv(pd.DataFrame({"=A1": ["=1+1", "+x", "-y", "@z", " =w", "是", None], "n": -1.5}))
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert data.startswith(b"\xef\xbb\xbf")
    assert [row[0] for row in rows] == ["'=A1", "'=1+1", "'+x", "'-y", "'@z", "' =w", "是", ""]
    assert rows[1][1] == "-1.5"
