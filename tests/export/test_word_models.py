"""A model of words gives the same answers from the run, the saved model, the exported function and the script."""

import csv
import io
import json
import runpy
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from lrcore import DataError, Experiment, load_model, model_to_json, read_table, run
from lrcore.export.script import script
from lrcore.export.source import scoring_function
from lrcore.export.spreadsheet import to_csv

FORMAT_3 = Path(__file__).with_name("model-format-3.json")
PIECES = [
    "Free",
    "FREE",
    "ｆｒｅｅ",
    "lunch",
    "don't",
    "don’t",
    "£5",
    "NA",
    "café",
    "cafe\u0301",
    "İyi",
    "ΟΔΟΣ",
    "नमस्ते",
    "🎉",
    "7",
]
PIECES += ["恭喜中奖", "明天开会", "無料です", "ﾌﾟﾚｾﾞﾝﾄ", '"""; raise SystemExit #', "=1+1", "a\\b {0}", "two\nlines"]
MODELS = {
    "alone": {"features": ["body"], "text": ["body"]},
    "mixed": {"features": ["hour", "body", "town", "subject"], "text": ["body", "subject"], "degree": 2},
    "three classes": {"target": "folder", "features": ["subject", "body"], "text": ["body", "subject"]},
    "numbers as words": {"features": ["hour"], "text": ["hour"]},
}


@cache
def file():
    rng = np.random.default_rng(0)
    body, subject = ([" ".join(rng.choice(PIECES, size)) for _ in range(120)] for size in (5, 2))
    body[:5] = "See you at noon", "see you at noon.", "See you at noon", "", "NA"
    frame = pd.DataFrame({"body": body, "subject": subject, "hour": rng.integers(0, 48, 120) / 2})
    for name, levels in ("town", ["Ulm", "Bonn"]), ("folder", ["a", "b", "c"]), ("label", ["ham", "spam"]):
        frame[name] = rng.choice(levels, 120)
    return frame.to_csv(index=False).encode()


@cache
def trained(name):
    result = run(Experiment(**MODELS[name]), read_table(file()))
    exec(scoring_function(result.predictor()), exported := {})
    return result, load_model(model_to_json(result.predictor()).encode()), exported["score"]


messages = st.lists(st.sampled_from([*PIECES, " ", ", "]) | st.text(max_size=3), max_size=8).map("".join)
cells = messages | st.sampled_from([None, np.nan, "", "null", 7, 7.0])
rows = st.fixed_dictionaries(
    {
        "body": cells,
        "subject": cells,
        "hour": st.sampled_from([3, 7.5, "07.50", ""]),
        "town": st.sampled_from(["Ulm", "bonn", "Rom"]),
    }
)


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=20)
@given(row=rows)
def test_the_run_the_saved_model_and_the_exported_function_agree(name, row):
    result, model, score = trained(name)
    frame = pd.DataFrame([row], dtype=object)
    scored = result.predictor().predict(frame)
    assert model.predict(frame).equals(scored)
    assert score(row) == pytest.approx(scored.astype(object).where(scored.notna(), None).iloc[0].to_dict())


@pytest.mark.parametrize("name", MODELS)
def test_the_training_file_scores_as_it_was_trained(name):
    result, model, _ = trained(name)
    for part in result.dataset.train, result.dataset.test:
        scored = model.predict(file()).filter(like="p(").iloc[part.ids]
        assert scored.to_numpy() == pytest.approx(result.probabilities(part))


def test_a_model_of_format_3_opens():
    model = load_model(FORMAT_3)
    scored = model.predict('hour,SMS\n16,"FREE, free £5!"\n12,中奖 lunch\n12,\n,free\n'.encode())
    assert scored["p(spam)"][:3].tolist() == pytest.approx(expit([-1 + 0.5 + 2 + 1.5, -1 + 0.25 - 3, -1]))
    assert scored.flag.tolist() == ["", "", "", "hour is missing"]
    assert (model.weights[:, 1:] * model.terms_of(scored[:1])).tolist() == [[0.5, 2.0, 0.0, 1.5, 0.0]]
    assert "from hour and message" in repr(model)
    assert model_to_json(load_model(model_to_json(model).encode())) == model_to_json(model)
    with pytest.raises(DataError, match="needs the column message"):
        model.predict(pd.DataFrame({"hour": [1]}))


@pytest.mark.parametrize(
    ("vocabularies", "cause"),
    [
        ([{"name": "message", "words": ["a", "b", "c"]}], "one number for each term and each word"),
        ([{"name": "message", "words": ["a", "b", "c", "a"]}], "a word twice"),
        ([{"name": "message", "words": ["a", "b", "c", "d e"]}], "not one word"),
        ([{"name": "message", "words": ["a", "b", "c", 4]}], r"vocabularies\[0\].words\[3\]"),
        ([{"name": "message", "words": []}], r"vocabularies\[0\].words"),
        ([{"name": "hour", "words": ["a", "b", "c", "d"]}], "a column twice"),
        ([], "`schema` needs an entry"),
        (None, "vocabularies"),
    ],
)
def test_a_damaged_vocabulary_is_named(vocabularies, cause):
    with pytest.raises(DataError, match=f"damaged.*{cause}"):
        load_model(json.dumps(json.loads(FORMAT_3.read_bytes()) | {"vocabularies": vocabularies}).encode())


def test_no_message_is_taken_away_with_the_model():
    result, model, _ = trained("mixed")
    assert "see you at noon." in read_table(file()).schema["body"].merge
    for text in model_to_json(model), scoring_function(result.predictor()):
        assert "noon" in text and "at noon" not in text


@pytest.mark.parametrize("penalty", [{}, {"l2": 0.0}, {"l1": 0.01}])
def test_the_script_repeats_a_run_of_words(penalty, tmp_path, monkeypatch):
    table = read_table(file())
    result = run(Experiment(dataset="upload", iterations=10, **MODELS["alone"], **penalty), table)
    path = tmp_path / "repeat.py"
    path.write_text(script(result.as_it_ran, reading=table.reading, pasted=file()), encoding="utf-8")
    monkeypatch.setattr(sys, "argv", [path.name])
    assert (runpy.run_path(str(path))["result"].weights == result.weights).all()


def test_a_scored_message_stays_text_in_a_csv_file():
    scored = trained("alone")[1].predict(b'body\n=1+1 free\n"@lunch, ""now""\nor never"\n', quotes=True)
    written = list(csv.reader(io.StringIO(to_csv(scored).decode("utf-8-sig"))))
    assert [row[0] for row in written] == ["body", "'=1+1 free", '\'@lunch, "now"\nor never']


def test_bare_messages_are_not_cut_into_columns_at_their_spaces():
    lines = "".join(f"{'spam' if i % 2 else 'ham'}\tthis is message {i}\n" for i in range(20))
    model = run(Experiment(), read_table(lines.encode())).predictor()
    with pytest.raises(DataError, match="needs the column column 2"):
        model.predict(b"win a prize now\nsee you at noon\n")
    with pytest.raises(DataError, match="put “column 2” alone on its first line"):
        model.predict(b"message\nwin a prize, now\nsee you\n")
    assert len(model.predict(b"column 2\nwin a prize, now\nsee you\n")) == 2
