"""The run, its coefficient table and its downloads all describe one model."""

import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from lrcore import DataError, Experiment, read_table, run, summarize
from lrcore.analysis.agreement import Difference, disagreement
from lrcore.analysis.metrics import confusion
from lrcore.analysis.predictions import predictions
from lrcore.analysis.validation import held_out
from lrcore.display import description
from lrcore.export.script import script
from lrcore.optim.train import find_optimum
from lrcore.reading.table import Table
from tests.diagnoses import diagnosed


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x, town = rng.normal(size=120).round(3), rng.choice(["east", "west"], 120)
    return pd.DataFrame({"x": x, "town": town, "y": np.where(x + rng.logistic(size=120) > 0.4, "yes", "no")})


@pytest.mark.parametrize(
    ("experiment", "optimizer"),
    [
        (Experiment(), "auto"),
        (Experiment(dataset="upload"), "auto"),
        (Experiment(iterations=50).replace(l2=0.1), "auto"),
        (Experiment(optimizer="gd"), "gd"),
        (Experiment(optimizer="gd").replace(l2=0.1), "gd"),
        (Experiment().changed(optimizer="gd"), "gd"),
        (Experiment(dataset="upload").changed(optimizer="gd").changed(l2=0.1), "gd"),
        (Experiment(learning_rate=0.5), "gd"),
        (Experiment(dataset="upload", schedule="cosine"), "gd"),
    ],
    ids=str,
)
def test_an_own_table_gets_auto_unless_an_optimizer_is_picked(frame, experiment, optimizer):
    for table in frame, Table.of(frame):
        assert run(experiment, table).experiment.solver.optimizer == optimizer


def test_built_in_data_and_stored_links_keep_descent():
    assert run(Experiment()).experiment.solver.optimizer == "gd"
    for query in {"optimizer": "gd", "learning_rate": "0.5", "v": "1"}, {"l2": "0.1"}, {}:
        linked = Experiment().with_query({"dataset": "upload", **query})[0]
        assert linked.solver.optimizer == "gd" and Experiment(**linked.settings()) == linked


def test_default_xlsx_gives_the_optimum(real_data):
    result = run(Experiment(), read_table(real_data / "Default.xlsx"))
    judged = held_out(result)
    assert round(confusion(judged.y, judged.p).per_class()["recall"][1], 2) == 0.35
    assert disagreement(result, find_optimum(result.objective), None) is None


def test_no_real_file_disagrees_with_its_coefficients(real_data):
    for name in pd.read_csv(real_data / "SOURCES.tsv", sep="\t")["file"]:
        table = read_table(real_data / name)
        result = run(Experiment(), table)
        rows, features = table.frame.iloc[result.dataset.train.ids], result.dataset.terms.columns
        summary = summarize(rows, result.dataset.target, [column.name for column in features])
        assert disagreement(result, find_optimum(result.objective), summary) is None, name
        if summary.predictor:
            ours, theirs = (model.predict(rows).filter(like="p(") for model in (result.predictor(), summary.predictor))
            assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=1e-3), name


def test_a_fold_that_cannot_be_fitted_is_named_as_the_cause():
    rare = pd.DataFrame({"x": [1.0] + [0.0] * 9, "y": ["no", "yes"] * 5})
    with pytest.raises(DataError, match="Cross-validation fails on one of its folds"):
        held_out(run(Experiment(target="y", features=["x"], test_share=0), rare), rare)


def test_a_test_share_of_0_gives_the_textbook_figures(real_data):
    table = read_table(real_data / "ex2data1.txt")
    result = run(Experiment(test_share=0), table)
    student = pd.DataFrame([[45, 85]], columns=table.frame.columns[:2])
    assert round(result.trace.losses[-1], 3) == 0.203
    assert round(result.predictor().predict(student)["p(1)"][0], 3) == 0.776


def test_without_test_rows_nothing_claims_a_test_result():
    result = run(Experiment(dataset="xor", test_share=0, l2=100, optimizer="auto", balance=0.2))
    assert (result.test_correct, result.test_accuracy, result.test_log_loss) == (0, None, None)
    assert sorted(result.dataset.train.ids) == list(range(300))
    assert "majority" in [finding.code for finding in diagnosed(result)]


def test_out_of_fold_predictions_are_scikit_learns(frame):
    judged = held_out(run(Experiment(test_share=0, features=["x"]), frame), frame)
    assert sorted(judged.ids) == list(range(120)) and judged.folds == 5
    peer = LogisticRegression(C=1e12, tol=1e-10)
    x = frame[["x"]].iloc[judged.ids]
    expected = cross_val_predict(peer, x, judged.y, cv=PredefinedSplit(judged.fold), method="predict_proba")
    assert judged.p == pytest.approx(expected, abs=1e-4)
    assert judged.by_fold(0.2)["accuracy"].mean() == pytest.approx(np.mean((expected[:, 1] > 0.2) == judged.y))


@pytest.mark.parametrize(
    ("settings", "all_rows", "differences"),
    [
        ({"optimizer": "gd", "iterations": 3}, False, []),
        ({"tol": 0.05}, False, []),
        ({"l2": 0.1, "degree": 2}, False, [Difference.PENALTY]),
        ({"l1": 0.01, "optimizer": "sgd"}, False, [Difference.PENALTY]),
        ({"class_weight": "balanced"}, False, [Difference.CLASS_WEIGHTS]),
        ({"impute": True}, False, [Difference.FILLED_IN]),
        ({"added": [(0, 3, 1)], "removed": [1, 2, 3]}, False, [Difference.EDITED_POINTS]),
        ({"removed": [1, 2, 3]}, True, [Difference.TEST_ROWS, Difference.EDITED_POINTS]),
    ],
    ids=str,
)
def test_one_fix_makes_the_run_and_the_coefficients_agree(frame, settings, all_rows, differences):
    frame.loc[::10, "x"] = np.nan

    def compared(experiment):
        result = run(experiment, frame)
        ids = result.dataset.train.ids
        summary = summarize(frame if all_rows else frame.iloc[ids[ids >= 0]], "y", degree=experiment["degree"])
        gap = result.predictor().predict(frame)["p(yes)"] - summary.predictor.predict(frame)["p(yes)"]
        return disagreement(result, find_optimum(result.objective), summary, all_rows), gap.abs().max()

    experiment = Experiment(dataset="upload", **settings)
    found, gap = compared(experiment)
    assert list(found.differences) == differences and gap > 1e-3
    assert description.disagreeing(found) and all(description.agreeing(found))
    found, gap = compared(experiment.changed(**found.fix))
    assert found is None and gap < 1e-4


@pytest.mark.parametrize("test_share", [0.3, 0])
def test_predictions_hold_every_row_that_quality_counts(frame, test_share):
    rare = run(Experiment(), frame).dataset.test.ids[0]
    frame.loc[rare, "town"] = "north"
    result = run(Experiment(test_share=test_share), frame)
    judged = held_out(result, frame)
    counted = predictions(result, Table.of(frame), 0.3, judged).iloc[judged.ids]
    prefix = "" if test_share else "out-of-fold "
    assert rare in judged.ids and counted[f"{prefix}p(yes)"].tolist() == pytest.approx(judged.p[:, 1])
    assert np.mean(counted[f"{prefix}prediction"] == frame["y"][judged.ids]) == judged.accuracy(0.3)


@pytest.mark.parametrize("test_share", [0.3, 0])
def test_the_script_of_a_pasted_table_needs_no_file_and_uses_the_threshold(
    frame, test_share, tmp_path, monkeypatch, capsys
):
    pasted = frame.rename(columns={"town": '城 """ {0}'}).to_csv(index=False, sep="\t").encode()
    table = read_table(pasted)
    result = run(Experiment(dataset="upload", test_share=test_share), table)
    text = script(result.experiment, 0.15, "pasted.txt", table.reading, pasted)
    (path := tmp_path / "repeat.py").write_text(text, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["repeat.py"])
    runpy.run_path(str(path))
    judged = held_out(result, table)
    assert judged.accuracy(0.15) != judged.accuracy(0.5)
    assert f"accuracy: {judged.accuracy(0.15):.1%}" in capsys.readouterr().out
    assert "pip install ." in text and "pasted.txt" not in text


def test_the_script_passes_nested_options_on(frame, monkeypatch):
    reading, seen = {"kinds": {"it's": "text"}, "missing": {"x": [-1, "n/a"]}}, {}

    def read(_, **options):
        seen.update(options)
        return Table.of(frame)

    monkeypatch.setattr("lrcore.read_table", read)
    exec(script(Experiment(dataset="upload"), reading=reading), {})
    assert seen == reading
