import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from lrcore import Experiment, run
from lrcore.model.objective import Objective
from lrcore.optim.separation import find_separation
from lrcore.optim.train import find_optimum
from tests.problems import overlapping


def separation(X, y):
    return find_separation(Objective(np.array(X, float).reshape(len(y), -1), np.array(y), np.ones(max(y) + 1)))


def separable(X, y):
    """Konis's linear program, on every margin at once."""
    classes, x = np.eye(y.max() + 1), np.column_stack([np.ones(len(y)), X])
    margins = np.array(
        [np.kron(classes[label] - other, row) for row, label in zip(x, y, strict=True) for other in classes]
    )
    return linprog(-margins.sum(0), A_ub=-margins, b_ub=np.zeros(len(margins)), bounds=(-1, 1)).fun < -1e-6


@settings(max_examples=250)
@given(
    st.integers(0, 10**6),
    st.integers(6, 60),
    st.integers(1, 4),
    st.integers(2, 4),
    st.booleans(),
    st.sampled_from([0.5, 4]),
)
def test_agrees_with_a_plain_linear_program(seed, rows, columns, classes, coarse, signal):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 2, (rows, columns)).astype(float) if coarse else rng.standard_normal((rows, columns))
    y = (X @ rng.standard_normal((columns, classes)) * signal + rng.gumbel(size=(rows, classes))).argmax(1)
    y[:classes] = np.arange(classes)
    assert (separation(X, y) is not None) == separable(X, y)
    assert (find_optimum(Objective(X, y, np.ones(classes))).separation is not None) == separable(X, y)


def test_names_the_column_or_class(table_b):
    complete = separation(table_b.x, [0, 0, 0, 0, 1, 1, 1, 1])
    assert complete.complete and complete.columns == (0,)
    quasi = separation(np.column_stack([table_b.x, [0, 0, 0, 0, 0, 0, 1, 1]]), table_b.y)
    assert not quasi.complete and quasi.columns == (1,)
    assert separation(table_b.x, [0, 0, 0, 1, 2, 1, 2, 2]).classes == (0,)
    assert separation(table_b.x, table_b.y) is None


def test_a_rare_combination_in_a_large_table():
    X, y = overlapping(50_000, 6)
    X[:, 4] = X[:, 2]
    X[np.flatnonzero(y)[[7, 900]], 4] += 1
    assert separation(X, y).columns == (2, 4)
    X[np.flatnonzero(y == 0)[5], 4] += 1
    assert separation(X, y) is None


@pytest.mark.parametrize("dataset", ["iris", "iris_binary", "breast_cancer", "wine", "digits", "penguins"])
def test_separated_built_in_sets_never_claim_an_optimum(dataset):
    assert run(Experiment(dataset=dataset, optimizer="auto")).trace.stop == "separated"
    assert run(Experiment(dataset=dataset, optimizer="auto", l2=0.01)).trace.stop == "converged"
