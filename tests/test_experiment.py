import json
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrcore import Experiment, SettingError, run
from lrcore.experiment import SETTINGS, Solver
from lrcore.optim.table import OPTIMIZERS, PLAIN, FirstOrder

FORMAT_1_DEFAULTS = (
    "dataset=iris&size=300&noise=0.2&balance=0.5&classes=3&data_seed=0&target=&positive=&features=&categorical="
    "&numeric=&impute=false&test_share=0.3&split_seed=0&stratify=true&scaling=zscore&degree=1&axes=&added=&removed="
    "&l2=0&l1=0&class_weight=none&optimizer=gd&learning_rate=0.5&iterations=200&batch_size=0&momentum=0.9"
    "&nesterov=false&schedule=constant&t0=5&t1=50&start=zeros&seed=0&tol=1e-6&min_change=0&v=1"
)


def test_stored_links_keep_their_meaning():
    query = dict(parse_qsl(FORMAT_1_DEFAULTS, keep_blank_values=True))
    assert Experiment(dataset="moons", degree=3).with_query(query) == (Experiment(), [])


@given(
    features=st.lists(st.text(min_size=1).filter(lambda name: "\0" not in name), max_size=4),
    learning_rate=st.floats(1e-12, 1000),
    stratify=st.booleans(),
    added=st.lists(st.tuples(st.integers(0, 4), st.floats(-1e9, 1e9), st.floats(-1e9, 1e9)), max_size=3),
)
def test_links_and_json_round_trip(**settings):
    experiment = Experiment(**settings)
    assert Experiment().with_query(experiment.to_query()) == (experiment, [])
    assert Experiment(**json.loads(json.dumps(experiment.settings()))) == experiment


@given(st.sampled_from(list(SETTINGS)), st.text() | st.sampled_from(["nan", "inf", "-1", "1e999", "9" * 5000, "1:2"]))
def test_junk_in_a_link_is_read_or_named(name, text):
    experiment, problems = Experiment().with_query({"seed": "7", name: text})
    assert not problems or (problems[0].setting in (name, "") and experiment[name] == SETTINGS[name].default)
    assert name == "seed" or experiment.solver.seed == 7


def test_unknown_settings_and_impossible_pairings_are_refused():
    with pytest.raises(SettingError, match="no setting called rate"):
        Experiment(rate=1)
    with pytest.raises(SettingError, match="proximal"):
        Experiment(optimizer="lbfgs", l1=0.1)


OTHER_VALUES = {
    "size": 50,
    "noise": 0.5,
    "balance": 0.3,
    "classes": 4,
    "data_seed": 1,
    "learning_rate": 0.1,
    "batch_size": 7,
    "momentum": 0.5,
    "nesterov": True,
    "t0": 1,
    "t1": 9,
}


@pytest.mark.parametrize(
    "settings",
    [{"optimizer": name, "schedule": schedule} for name in OPTIMIZERS for schedule in ("constant", "inverse")]
    + [{"dataset": "moons"}, {"dataset": "blobs"}],
    ids=str,
)
def test_a_setting_applies_exactly_when_it_changes_the_run(settings):
    experiment = Experiment(iterations=3, **settings)
    losses = list(run(experiment).trace.losses)
    for name, value in OTHER_VALUES.items():
        has_effect = list(run(experiment.replace(**{name: value})).trace.losses) != losses
        assert experiment.applies(name) == has_effect, name


def test_a_new_optimizer_needs_only_its_line_in_the_table(monkeypatch):
    monkeypatch.setitem(OPTIMIZERS, "new", FirstOrder(PLAIN, extras=("momentum",), takes_l1=True))
    monkeypatch.setitem(SETTINGS, "optimizer", replace(SETTINGS["optimizer"], choices=tuple(OPTIMIZERS)))
    experiment = Experiment(optimizer="new")
    assert all(map(experiment.applies, ["momentum", "l1", "learning_rate", "schedule"]))
    assert not any(map(experiment.applies, ["nesterov", "batch_size", "t0"]))
    assert not Experiment(optimizer="newton").applies("l1")


def test_only_plain_steps_on_all_rows_are_batch_descent():
    assert [name for name in OPTIMIZERS if Solver(optimizer=name).batch_descent] == ["gd"]


EDITED = Experiment(dataset="blobs", positive="b", features=["x", "y"], added=[(0, 1, 1)], removed=[3], l2=0.1)


@pytest.mark.parametrize(
    ("changes", "resets"),
    [
        ({"noise": 0.5}, {}),
        ({"size": 300, "features": ["x", "y"]}, {}),
        ({"size": 50}, {"removed": ()}),
        ({"axes": ["y", "x"]}, {"added": ()}),
        ({"axes": ["y", "x"], "added": [(1, 2, 2)]}, {}),
        ({"classes": 2}, {"added": (), "removed": ()}),
        ({"target": "x"}, {"positive": "", "features": ["y"], "added": ()}),
        ({"dataset": "wine"}, {"positive": "", "features": (), "added": (), "removed": ()}),
    ],
)
def test_a_change_resets_what_it_makes_meaningless_and_replace_does_not(changes, resets):
    assert EDITED.changed(**changes) == EDITED.replace(**changes, **resets)
    assert all(EDITED.replace(**changes)[name] == EDITED[name] for name in resets)
