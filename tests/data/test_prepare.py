import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import PolynomialFeatures

from lrcore import DataError, Experiment, read_table, run
from lrcore.analysis.leaks import giveaways
from lrcore.data.builtin import ABOUT, load
from lrcore.data.prepare import prepare
from lrcore.experiment import REAL, SYNTHETIC
from lrcore.reading.table import Table


def prepared(frame, **settings):
    return prepare(Table(frame), Experiment(**settings).preparation)


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "a": rng.normal(50, 9, 80),
            "b": rng.random(80),
            "town": rng.choice(["c", "a", "b"], 80),
            "y": rng.integers(0, 2, 80),
        }
    )


@pytest.mark.parametrize("name", REAL + SYNTHETIC)
def test_built_in_sets_can_be_learned(name):
    result = run(Experiment(dataset=name, optimizer="auto", l2=1e-5, degree=6 if name in SYNTHETIC else 1))
    assert result.test_accuracy > 0.75
    assert bool(ABOUT[name].credit) == (name in REAL)


def test_synthetic_size_balance_and_seed():
    frame, again, other = (
        load(Experiment(dataset="moons", size=200, balance=0.1, data_seed=s).source).frame for s in (1, 1, 2)
    )
    assert frame["class"].value_counts().to_dict() == {0: 180, 1: 20}
    assert frame.equals(again) and not frame.equals(other)


@pytest.mark.parametrize("scaling", ["zscore", "range", "none"])
def test_scaling_is_learned_from_training_rows(mixed, scaling):
    dataset = prepared(mixed, scaling=scaling, features=["a"])
    train, test = (mixed.a.to_numpy()[rows.ids] for rows in (dataset.train, dataset.test))
    expected = {
        "zscore": (test - train.mean()) / train.std(),
        "range": (test - train.mean()) / np.ptp(train),
        "none": test,
    }
    assert np.allclose(dataset.test.X[:, 0], expected[scaling])


def test_test_rows_teach_nothing(mixed):
    mixed.loc[::7, "a"] = np.nan
    before = prepared(mixed, impute=True, degree=2)
    mixed.loc[before.test.ids, ["a", "town"]] = 1e6, "new"
    after = prepared(mixed, impute=True, degree=2)
    assert (before.train.X == after.train.X).all()
    assert "town: 24 test rows with a level that no training row has" in after.notes[-1]


def test_polynomial_terms_match_scikit_learn(mixed):
    dataset = prepared(mixed, features=["a", "b"], scaling="none", degree=4)
    expected = PolynomialFeatures(4, include_bias=False).fit_transform(mixed[["a", "b"]].to_numpy()[dataset.test.ids])
    assert np.allclose(dataset.test.X, expected)
    assert dataset.terms.names[2:5] == ["a²", "a × b", "b²"]


def test_categories_have_a_reference_level_and_missing_rows_are_counted(mixed):
    mixed.loc[:2, "b"] = np.nan
    dataset = prepared(mixed)
    assert dataset.terms.names == ["a", "b", "town=b", "town=c"]
    assert (dataset.dropped, len(dataset.train.y) + len(dataset.test.y)) == (3, 77)


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("id", [f"S{i}" for i in range(8)], "an identifier"),
        ("row", range(8), "a row counter"),
        ("customer_id", [41, 7, 99, 12, 56, 3, 70, 18], "an identifier"),
        ("remark", [f"said a few words {i}" for i in range(8)], "free text"),
        ("day", pd.date_range("2024-01-01", periods=8), "a date"),
        ("tenth", [0.1] * 7 + [np.nan], "constant"),
        ("rare", [1, 2] + [np.nan] * 6, "mostly empty"),
    ],
)
def test_columns_left_out_by_default(table_b, name, values, why):
    table = Table(table_b.assign(**{name: values}))
    assert table.roles[name].left_out == why
    assert prepare(table, Experiment().preparation).terms.names == ["x"]


@pytest.mark.parametrize(
    "labels", [("No", "Yes"), (1, 2), ("否", "是"), ("阴性", "阳性"), (False, True), ("negative", "maybe")]
)
@pytest.mark.parametrize("rows", [slice(None), slice(1, None), slice(None, -1)])
def test_the_positive_class(table_b, labels, rows):
    frame = table_b.assign(y=[labels[k] for k in table_b.y])[rows]
    assert prepared(frame).classes == tuple(map(str, labels))
    assert prepared(frame, positive=str(labels[0])).classes == tuple(map(str, labels[::-1]))


def test_otherwise_the_rarer_class_is_positive_and_switching_keeps_the_split(mixed):
    frame = mixed.assign(y=["ant"] * 20 + ["bee"] * 60)
    assert prepared(frame).classes[1] == "ant"
    assert (prepared(frame).test.ids == prepared(frame, positive="bee").test.ids).all()


@pytest.mark.parametrize(
    ("change", "settings", "cause"),
    [
        ({"y": np.linspace(0, 1, 8)}, {"target": "y"}, "continuous"),
        ({"y": "a"}, {}, "only one class"),
        ({"y": ["common"] * 7 + ["odd"]}, {}, "Class odd of y is too rare"),
        ({"x": 3}, {}, "no usable feature: x is constant"),
        ({}, {"features": ["z"]}, "no column called z"),
        ({}, {"features": ["y"]}, "is the target"),
        ({}, {"positive": "7"}, "no class 7"),
    ],
)
def test_refusals_name_the_cause(table_b, change, settings, cause):
    with pytest.raises(DataError, match=cause):
        prepared(table_b.assign(**change), **settings)


def test_too_many_terms_are_refused_before_they_are_made():
    with pytest.raises(DataError, match="Too many cells"):
        run(Experiment(dataset="digits", degree=6))


def test_points_added_and_removed_by_hand(mixed):
    before = prepared(mixed, features=["a", "b"])
    after = prepared(mixed, features=["a", "b"], added=[(1, 70.0, 0.5)], removed=[int(before.test.ids[0])])
    assert after.terms.raw(after.train.X[-1]) == pytest.approx([70, 0.5]) and after.train.y[-1] == 1
    assert (after.test.ids == before.test.ids[1:]).all()


def test_features_that_give_the_target_away(mixed):
    frame = mixed.assign(refund=mixed.y * (1 + mixed.b), status=np.where(mixed.y, "left", mixed.town))
    assert giveaways(prepared(frame)) == ["refund", "status"]


@pytest.mark.parametrize(
    ("line", "target", "left_out"),
    [
        ("{code},{letter},{real},{real}", "column 2", ["column 1"]),
        ("{three},{real},{count},{real}", "column 1", []),
        ("{count}, State-gov {three}, {code}, {letter}, ?, >50K{two}", "column 6", ["column 5"]),
        ("A1{three}   {count} A3{two}   {real}  {two}", "column 5", []),
        ("{letter},x{three},y{two},{letter}", "column 4", []),
    ],
)
def test_files_without_a_header_as_public_archives_keep_them(line, target, left_out):
    rng = np.random.default_rng(0)
    cells = {"code": (10**5, 10**7), "three": (1, 4), "two": (0, 2), "count": (18, 60)}
    rows = [
        line.format(
            letter=rng.choice(["M", "B"]),
            real=round(rng.random(), 3),
            **{name: rng.integers(*span) for name, span in cells.items()},
        )
        for _ in range(200)
    ]
    table = read_table("\n".join(rows).encode())
    assert (len(table.frame), table.target) == (200, target)
    assert [name for name, role in table.roles.items() if role.left_out] == left_out
