"""Step by step follows one message."""

import numpy as np
import pandas as pd
import pytest

from lrcore import Experiment, run
from lrcore.display.steps.lines import LONGEST, Walk
from lrcore.optim.replay import replay, row_of
from lrcore.optim.table import OPTIMIZERS
from tests.display.test_steps import faults, lines, typed, walks

FIRST = "Zebra, apple & zebra <b>again</b>"


def notes(classes, first=FIRST):
    rng = np.random.default_rng(0)
    words = ["the", "a", "cat", "dog", "sat", "ran", "on", "under", "mat", "tree", "red", "blue"]
    messages = [first, "", *(" ".join(rng.choice(words, 6)) for _ in range(58))]
    return pd.DataFrame(
        {"note": messages, "title": rng.choice(words, 60), "age": rng.normal(size=60), "kind": np.arange(60) % classes}
    )


def walk_of(frame, row=0, opened="", **settings):
    usual = {"target": "kind", "features": ["note"], "text": ["note"], "test_share": 0, "iterations": 5, "l2": 0.01}
    result = run(Experiment(**usual | settings), frame)
    update = replay(result.objective, result.experiment.solver, 1)
    place = result.dataset.train.ids.tolist().index(row)
    messages = {name: texts[row] for name, texts in result.dataset.texts.items()}
    return Walk(result, update, row_of(result.objective, place, update.before), 0, opened, messages)


def line_of(walk, name):
    return next(line for line in lines(walk) if line.name == name)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_line_holds_with_two_texts_and_a_number(optimizer, classes):
    columns = {"features": ["note", "age", "title"], "text": ["note", "title"]}
    for row in 0, 1:
        walk = walk_of(notes(classes), row, optimizer=optimizer, **columns)
        assert faults(walk) == []
        check = line_of(walk, "check").table
        exact, measured = ([float(typed(text)) for text in check[column]] for column in ("g", "Measured"))
        assert exact == pytest.approx(measured, rel=2e-3, abs=1e-8)


@pytest.mark.parametrize(
    "settings",
    [{"optimizer": "gd"}, {"optimizer": "sgd"}, {"optimizer": "minibatch", "l1": 1e-4}, {"optimizer": "auto"}],
    ids=str,
)
def test_so_does_every_line_of_the_spam_filter(settings):
    for walk in walks(Experiment(dataset="messages", l2=0.001, iterations=3, **settings), [0, 2, -1], rows=(0, 1)):
        assert faults(walk) == []


def test_a_rare_words_faded_weight_is_not_taken_for_rounding_noise():
    settings = {"optimizer": "adam", "batch_size": 1, "learning_rate": 0.02, "iterations": 8}
    for walk in walks(Experiment(dataset="messages", l2=0.001, **settings), [5000, -1], (0, 1), opened="g"):
        assert faults(walk) == []


def test_the_lines_list_the_words_of_the_message_as_they_come():
    walk, words = walk_of(notes(2)), ["“zebra”", "“apple”", "“b”", "“again”"]
    assert line_of(walk, "words").sums == [
        ("note", FIRST),
        ("1, present", ", ".join(words)),
        ("0, absent", "12 of the vocabulary's 16 words"),
    ]
    assert [name for name, _ in line_of(walk, "step").sums] == ["intercept", *words]
    assert line_of(walk, "z").sums[0][1].count("× 1\N{NO-BREAK SPACE}[“") == len(words)


def test_a_message_without_words_scores_the_intercept():
    walk = walk_of(notes(2), row=1)
    assert line_of(walk, "words").sums[:2] == [("note", "(empty)"), ("1, present", "no word")]
    assert walk.row.z[0] == walk.update.before[0, 0]


@pytest.mark.parametrize("name", ["z", "step"])
def test_an_opened_line_of_a_very_long_message_is_bounded(name):
    walk = walk_of(notes(2, " ".join(f"w{number}" for number in range(5 * LONGEST))), opened=name, optimizer="gd")
    assert faults(walk) == []
    assert "801 more" in str(line_of(walk, name).sums)
    assert all(len(str(line.sums)) < 80 * LONGEST for line in lines(walk))
