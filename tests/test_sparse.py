import tracemalloc
import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from lrcore import LogisticRegression, SeparationWarning
from lrcore.errors import DataError
from lrcore.model import rank
from lrcore.model.objective import Objective
from lrcore.optim import careful, train
from lrcore.optim.careful import is_delicate
from lrcore.optim.separation import find_separation

NARROW, WIDE = 20, 300


def table(columns, classes=2, rows=400, filled=8):
    rng = np.random.default_rng(columns + classes)
    X = sparse.random_array((rows, columns), density=filled / columns, format="csr", rng=rng)
    return X, (X @ rng.standard_normal((columns, classes)) + rng.gumbel(size=(rows, classes))).argmax(axis=1)


def in_every_class(X, classes):
    """Each row once in each class, so that nothing can be separated, and some of them twice."""
    rows = np.append(np.tile(np.arange(X.shape[0]), classes), np.arange(0, X.shape[0], 2))
    return X[rows], np.append(np.arange(classes).repeat(X.shape[0]), np.arange(0, X.shape[0], 2) // 2 % classes)


def fit(X, y, **settings):
    with warnings.catch_warnings(action="error"):
        return LogisticRegression(**{"tol": 1e-11, **settings}).fit(X, y)


@pytest.mark.parametrize("columns", [NARROW, WIDE])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("optimizer", "l2", "l1"),
    [("auto", 0.01, 0), ("auto", 0, 0.003), ("auto", 0.01, 0.002), ("lbfgs", 0.01, 0), ("newton", 0.01, 0)],
)
def test_sparse_and_dense_agree(columns, classes, optimizer, l2, l1):
    X, y = table(columns, classes)
    ours, dense = (fit(x, y, optimizer=optimizer, l2=l2, l1=l1, class_weight="balanced") for x in (X, X.toarray()))
    assert abs(ours.coef_ - dense.coef_).max() < 1e-8
    assert ((ours.coef_ == 0) == (dense.coef_ == 0)).all() or not l1
    assert abs(ours.predict_proba(X) - dense.predict_proba(X.toarray())).max() < 1e-8


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("l2", "l1"), [(0.01, 0), (0, 0.003), (0.01, 0.002)])
def test_scikit_learn_agrees(classes, l2, l1):
    X, y = table(WIDE, classes)
    theirs = linear_model.LogisticRegression(
        C=1 / ((l2 + l1) * len(y)), l1_ratio=l1 / (l2 + l1), solver="saga" if l1 else "newton-cg", tol=1e-9
    )
    theirs.set_params(max_iter=5000, random_state=0).fit(X.toarray() if l1 else X, y)
    assert abs(fit(X, y, l2=l2, l1=l1).coef_ - theirs.coef_).max() < 1e-6


def untidy(X):
    """Every entry as two halves, with each row's columns in falling order and 64-bit indices."""
    places = np.concatenate([np.arange(*X.indptr[i : i + 2])[::-1].repeat(2) for i in range(X.shape[0])])
    return sparse.csr_array((X.data[places] / 2, X.indices[places].astype("i8"), 2 * X.indptr.astype("i8")), X.shape)


@pytest.mark.parametrize(
    "convert",
    [
        *(sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_array, sparse.dok_array, sparse.bsr_array),
        *(lambda X, kind=kind: X.astype(kind) for kind in (bool, np.int8, np.float32)),
        untidy,
    ],
)
def test_any_format_gives_the_same_fit_and_is_left_as_it_is(convert):
    X, y = table(WIDE, filled=1)
    X.data[:] = 1.0
    assert not X.sum(axis=0).all() and not X.sum(axis=1).all()
    given = convert(X)
    model = fit(given, y, l2=0.01)
    assert np.allclose(model.decision_function(given), fit(X.toarray(), y, l2=0.01).decision_function(X), atol=1e-8)
    if given.format == "csr":
        assert np.array_equal(given.indices, convert(X).indices) and np.array_equal(given.data, convert(X).data)


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity"), (1e200, "too large to square")])
def test_unusable_values_are_named(value, cause):
    X, y = table(WIDE)
    X.data[17] = value
    with pytest.raises(ValueError, match=cause):
        fit(X, y, l2=0.01)


@pytest.mark.parametrize("columns", [NARROW, WIDE])
@pytest.mark.parametrize("penalty", [{}, {"l2": 0.1}, {"l1": 0.1}])
def test_a_table_of_zeros_learns_the_intercept(columns, penalty):
    model = fit(sparse.csr_array((8, columns)), np.arange(8) < 6, **penalty)
    assert model.intercept_[0] == pytest.approx(np.log(3)) and not model.coef_.any()


def test_newton_refuses_a_vocabulary():
    with pytest.raises(DataError, match="Use L-BFGS or Auto"):
        fit(*table(3000), optimizer="newton", l2=0.1)


@pytest.mark.parametrize("penalty", [{}, {"l2": 1e-3}, {"l1": 1e-4}])
def test_a_wide_fit_takes_less_memory_than_its_table(penalty):
    X, y = table(2000, rows=4000, filled=60)
    X = sparse.hstack([X, sparse.eye_array(len(y), 1)], format="csr")
    with warnings.catch_warnings(action="ignore", category=SeparationWarning):
        model = LogisticRegression(**penalty).fit(X, y)
        tracemalloc.start()
        model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.data.nbytes + X.indices.nbytes


def test_separated_words_are_not_chased_for_long(monkeypatch):
    monkeypatch.setattr(train, "CHASE_WORK", 0)
    with pytest.warns(SeparationWarning, match="in some of the rows"):
        model = LogisticRegression().fit(*table(WIDE))
    assert model.trace_.stop == "separated" and model.n_iter_ == train.LEAST_CHASE


def test_after_a_count_vectorizer():
    messages = [
        "win a prize now",
        "claim your prize",
        "win cash",
        "see you at lunch",
        "lunch now",
        "your keys are here",
    ]
    labels = ["spam"] * 3 + ["ham"] * 3
    spam_filter = make_pipeline(CountVectorizer(), LogisticRegression(l2=0.01)).fit(messages, labels)
    assert spam_filter.predict(["a cash prize", "keys at lunch"]).tolist() == ["spam", "ham"]
    with pytest.warns(SeparationWarning, match="set l2 above 0"):
        make_pipeline(CountVectorizer(), LogisticRegression()).fit(messages, labels)


@pytest.mark.parametrize("columns", [NARROW, WIDE])
@pytest.mark.parametrize("classes", [2, 3])
def test_overlapping_classes_need_no_penalty_even_with_redundant_columns(columns, classes):
    X, y = in_every_class(table(columns)[0], classes)
    X = sparse.hstack([X, X[:, :3], np.ones((len(y), 1))])
    model = fit(X, y, tol=1e-8)
    theirs = linear_model.LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-10).fit(X, y)
    assert model.trace_.stop == "converged"
    assert abs(model.predict_proba(X) - theirs.predict_proba(X)).max() < 1e-5


@pytest.mark.parametrize("columns", [NARROW, WIDE])
@pytest.mark.parametrize("classes", [2, 3])
def test_two_columns_that_together_separate_one_row_are_found(columns, classes):
    X, y = in_every_class(table(columns)[0], classes)
    twin = X[:, [0]] + sparse.eye_array(len(y), 1)
    found = find_separation(Objective(sparse.hstack([X, twin]), y, np.ones(classes)))
    assert found.proven and not found.complete and found.columns == (0, columns)


@pytest.mark.parametrize("columns", [NARROW, WIDE])
@pytest.mark.parametrize("penalty", [{"l2": 0.01}, {"l1": 0.003}])
def test_a_column_of_timestamps(columns, penalty):
    X, y = table(columns)
    seconds = (np.arange(len(y)) % 7 + y)[:, None]
    near, far = (fit(sparse.hstack([X, start + seconds]), y, **penalty) for start in (0.0, 1.7e9))
    assert abs(near.coef_ - far.coef_).max() < 1e-7


@pytest.mark.parametrize("columns", [NARROW, WIDE])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", [{"l2": 0.002}, {"l1": 0.002}])
@pytest.mark.parametrize(("size", "entries"), [(1e9, 1), (1e11, 3)])
def test_a_far_row_on_its_own_side_changes_nothing(columns, classes, penalty, size, entries):
    X, y = table(columns, classes)
    right = fit(X, y, **penalty)
    far = np.zeros((1, columns))
    far[0, np.argsort(-abs(right.coef_).max(axis=0))[:entries]] = size
    share = len(y) / (len(y) + 1)
    penalty = {name: strength * share for name, strength in penalty.items()}
    model = fit(sparse.vstack([X, far]), np.append(y, right.predict(far)), tol=1e-6, **penalty)
    assert model.trace_.losses[-1] == pytest.approx(right.trace_.losses[-1] * share, abs=3e-6)


def test_far_values_on_any_side_give_a_wide_table_its_dense_loss():
    X, y = table(WIDE)
    X.data[::500] = 10.0 ** np.linspace(5, 12, len(X.data[::500]))
    ours, dense = (fit(x, y, l2=0.002, tol=1e-6).trace_.losses[-1] for x in (X, X.toarray()))
    assert ours == pytest.approx(dense, abs=2e-6)


def test_a_far_value_of_a_rare_word_is_seen():
    X = sparse.lil_array((20_000, WIDE))
    X[:, 0], X[[7, 12_345], 1] = 1.0, [[1e9], [1.0]]
    assert is_delicate(Objective(X, np.arange(20_000) % 2, np.ones(2), l2=0.01))


@pytest.mark.parametrize("fault", ["far", "collinear"])
def test_the_careful_method_keeps_a_narrow_table_sparse(fault, monkeypatch):
    monkeypatch.setattr(rank, "BLOCK_ROWS", 200)
    monkeypatch.setattr(careful, "SPARSE_ROWS", 500)
    X, y = table(60, rows=8000, filled=2)
    if fault == "far":
        X.data[:3] = 1e11
    else:  # each of the later columns is an earlier one with a trace of the class
        first = X[:, :30]
        trace = (y[:, None] + np.random.default_rng(0).normal(size=first.shape)) * 1e-6
        X = sparse.hstack([first, first * (1 + trace)], format="csr")
    objective = Objective(X, y, np.ones(2))
    assert is_delicate(objective)
    ours, dense = (fit(x, y, tol=1e-6).trace_.losses[-1] for x in (X, X.toarray()))
    assert ours == pytest.approx(dense, abs=2e-6)
    tracemalloc.start()
    x = rank.basis(objective.X).x
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert x.nnz < 2 * (X.nnz + len(y)) and peak < X.toarray().nbytes


@pytest.mark.parametrize("rows", [400, 20_000])
@pytest.mark.parametrize("penalty", [{}, {"l2": 0.001}, {"l1": 0.001}])
def test_a_narrow_table_takes_the_same_steps_in_both_layouts(rows, penalty):
    X, y = table(40, rows=rows)
    ours, dense = (fit(x, y, tol=1e-6, **penalty) for x in (X, X.toarray()))
    assert ours.n_iter_ == dense.n_iter_ and abs(ours.coef_ - dense.coef_).max() < 1e-8


@pytest.mark.parametrize("optimizer", ["sgd", "minibatch"])
def test_a_run_that_reads_no_loss_reports_those_that_it_met(optimizer):
    X, y = table(WIDE)
    ours, dense = (fit(x, y, optimizer=optimizer, l2=0.01, tol=0, max_iter=9) for x in (X, X.toarray()))
    assert abs(ours.coef_ - dense.coef_).max() < 1e-10
    assert ours.trace_.losses[[0, -1]] == pytest.approx(dense.trace_.losses[[0, -1]])
    assert ours.trace_.losses == pytest.approx(dense.trace_.losses, rel=0.1)
    still = fit(X, y, optimizer=optimizer, l2=0.01, tol=0, max_iter=9, learning_rate=1e-12, start="random")
    assert still.trace_.losses == pytest.approx(still.trace_.losses[0])
    with pytest.warns(ConvergenceWarning, match="diverged"):
        wild = LogisticRegression(optimizer, l2=5, tol=0, learning_rate=0.5).fit(X, y)
    assert np.isfinite(wild.coef_).all() and wild.n_iter_ < 10
