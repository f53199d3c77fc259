import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrcore import Experiment, SettingError
from lrcore.data.cases import Cases, folds
from lrcore.data.prepare import prepare
from lrcore.notation import INTERACTION, LOG, Term, parse
from lrcore.reading.table import Table
from pages.ui.server.reading import Reading
from pages.ui.session.link import masked, unmasked

NAMES = st.text('ab :`(),"=', min_size=1) | st.just("log(a)")


@given(st.lists(NAMES, min_size=2, max_size=2, unique=True))
def test_any_name_can_be_in_a_term_and_in_a_link(names):
    terms = [Term(INTERACTION, tuple(names)), Term(LOG, (names[0],))]
    experiment = Experiment(terms=terms, reference={names[0]: names[1]})
    assert experiment.preparation.parsed_terms == terms
    assert Experiment().with_query(experiment.to_query()) == (experiment, [])


def test_spellings_of_terms():
    assert parse(" log( mass (g) ) : `Q1: sex` ") == [
        Term(LOG, ("mass (g)",)),
        Term(INTERACTION, ("mass (g)", "Q1: sex")),
    ]
    assert Experiment(terms=["a:b", "b:a"]).preparation.terms == ("a:b",)
    for wrong in (
        ["a"],
        ["a:a"],
        ["a:b:c"],
        ["exp(a)"],
        ["log(dose: mg)"],
        ["log(a)", "curve(a)"],
        "a:b",
        ["`" * 100_001],
    ):
        with pytest.raises(SettingError, match=r"^terms"):
            Experiment(terms=wrong)


def test_terms_leave_with_their_columns():
    experiment = Experiment(features=["a", "b", "c"], terms=["a:b", "log(c)"], reference={"b": "x"})
    assert experiment.changed(features=["a", "c"]).preparation.terms == ("log(c)",)
    assert experiment.changed(categorical=["c"]).preparation.terms == ("a:b",)
    assert experiment.changed(count="c").preparation.features == ("a", "b")
    assert experiment.changed(numeric=["b"]).preparation.reference == ()


def test_a_link_holds_no_name_or_level_of_an_upload():
    table = Table.of(pd.DataFrame({"weight": [1, 2], "town": ["Leeds", "York"], "killed": 1, "tried": 2}))
    settings = {"terms": ["log(weight)", "weight:town"], "reference": {"town": "York"}, "positive": "not killed"}
    experiment = Experiment(dataset="upload", target="killed", out_of="tried", **settings)
    assert not any(word in str(masked(experiment).to_query()) for word in [*table.frame, "York"])
    assert unmasked(masked(experiment), table, Reading()) == experiment


def test_the_split_draws_cases_without_expanding_them():
    frame = pd.DataFrame({"x": [1, 2, 3], "clicks": [10, 200, 0], "shown": [300_000_000, 100_000_000, 5]})
    dataset = prepare(Table.of(frame), Experiment(target="clicks", out_of="shown").preparation)
    assert dataset.test.cases.by_class(2).tolist() == [119_999_939, 63]
    both = pd.DataFrame(Cases.joined([dataset.train.cases, dataset.test.cases])._asdict())
    assert both.groupby("ids")["counts"].sum().tolist() == frame.shown.tolist() and both.counts.min() > 0


def test_each_case_is_tested_in_one_fold():
    cases, tested = Cases(np.arange(4), np.array([0, 1, 0, 1]), np.array([500, 3, 1, 7])), np.zeros(4)
    for train, test in folds(cases, 5, seed=0):
        assert (train.total + test.total, test.by_class(2)[1]) == (511, 2)
        tested[test.ids] += test.counts
    assert tested.tolist() == cases.counts.tolist()
