"""A table that looks like counts asks, and an ordinary one does not."""

import numpy as np
import pandas as pd
import pytest

from lrcore import AmbiguityError, DataError, Experiment, run, summarize
from lrcore.data.prepare import prepare
from lrcore.reading.table import Table

DOSES = pd.DataFrame({"x": [1, 2, 3, 4], "killed": [10, 25, 45, 80], "n": 100})


def crossed(count="count"):
    levels = [["first", "second", "third"], ["f", "m"], ["no", "yes"]]
    frame = pd.MultiIndex.from_product(levels, names=["Class", "sex", "Survived"]).to_frame(index=False)
    return frame.assign(**{count: [4, 90, 80, 40, 9, 60, 120, 20, 70, 65, 300, 0]})


def answers(frame, **settings):
    """The arguments of each answer, or none if nothing is asked."""
    try:
        prepare(Table.of(frame), Experiment(**settings).preparation)
    except AmbiguityError as error:
        return [choice.options for choice in error.questions[0].choices]
    return []


@pytest.mark.parametrize("name", ["count", "Freq", "N", "weight", "n_cases"])
def test_a_count_is_asked_about_with_the_target_beside_it(name):
    numbered = crossed(name).iloc[:-1].reset_index(names="row")
    assert answers(numbered) == [{"target": "Survived", "count": name}, {"numeric": [name]}]


@pytest.mark.parametrize("names", [["x", "killed", "n"], ["dose", "wilted", "Total"], ["x", "y", "trials"]])
def test_events_are_told_from_a_dose_that_stays_below_the_total_too(names):
    frame = DOSES.set_axis(names, axis=1).assign(**{names[0]: [30, 50, 70, 90]})
    assert answers(frame)[0] == {"target": names[1], "out_of": names[2]}


def test_a_yes_or_no_is_the_target_wherever_it_stands():
    frame = crossed().rename(columns={"Class": "deck", "Survived": "rescued"})
    assert answers(frame[["count", "deck", "rescued", "sex"]])[0] == {"target": "rescued", "count": "count"}


def test_events_are_found_beside_a_column_that_would_pass_for_a_target():
    frame = pd.concat([DOSES.assign(sex="f"), DOSES.assign(sex="m", killed=[5, 20, 41, 66])])
    assert answers(frame.rename(columns={"killed": "wilted"}))[0] == {"target": "wilted", "out_of": "n"}


def test_the_error_names_the_arguments_and_each_of_them_settles_it():
    with pytest.raises(DataError, match=r"“count”.*count='count'.*numeric=\['count'\]"):
        summarize(crossed(), "Survived")
    with pytest.raises(DataError, match=r"target='killed', out_of='n'"):
        run(Experiment(), DOSES)
    assert summarize(DOSES, "killed", out_of="n").terms.loc["x"].iloc[0] == pytest.approx(1.1736, abs=1e-4)
    for settled in {"count": "count"}, {"features": ["sex"]}, {"numeric": ["count"]}:
        assert not answers(crossed(), target="Survived", **settled)


@pytest.mark.parametrize("rows", [12, 40, 500])
@pytest.mark.parametrize("target", ["smokes", "party"])
def test_a_table_of_people_is_not_asked_about(rows, target):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        people = {
            "sex": rng.choice(["f", "m"], rows),
            "n_children": rng.integers(0, 4, rows),
            "weight": rng.integers(50, 110, rows),
            "total": rng.integers(40, 100, rows),
            "count": rng.integers(0, 9, rows),
            target: np.arange(rows) % (2 if target == "smokes" else 3),
        }
        frame = pd.DataFrame(people)
        assert not answers(frame) and not answers(frame, target=target)
        assert not answers(frame[["sex", "weight", target]])
