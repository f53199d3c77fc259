import inspect
import re
from functools import cache
from textwrap import indent

import numpy as np
import pytest

from lrcore import run
from pages.ui.lessons import faulty
from pages.ui.lessons import measures as m
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.lessons.examples import BREAST_CANCER, IRIS, TWO_IRISES

cached_run = cache(run)


def sigmoid(t):
    X = t.run.dataset.train.X
    assert m.straight_line(t) @ [1, X.max()] > 1 and m.straight_line(t) @ [1, X.min()] < 0


def log_loss(t):
    by_log, by_square = (m.accuracy_with(t, path[-1]) for path in m.both_descents(t))
    assert by_log > 0.85 and by_square < 0.5
    start, best = m.by_hand(t), t.run.weights
    logs, squares = m.both_losses(t, np.array([2 * start - best, start, best]))
    assert logs[1] < (logs[0] + logs[2]) / 2 and squares[1] > (squares[0] + squares[2]) / 2  # only one is convex


def learning_rate(t):
    assert t.loss > t.run.trace.losses[0] > t.but(learning_rate=0.01).loss > 2 * t.optimum.loss
    safe = t.but(learning_rate=2 / t.run.objective.smoothness())
    assert (np.diff(safe.run.trace.losses) < 0).all() and t.but(learning_rate=10).loss < safe.loss


def scaling(t):
    assert m.excess(t) > 1 and (np.diff(t.run.trace.losses) < 0).all()
    assert t.but(scaling="zscore").optimum.loss == pytest.approx(t.optimum.loss)


def sgd(t):
    assert t.run.trace.losses[1] < t.but(optimizer="gd").run.trace.losses[1]
    assert m.excess(t) > 0.02 > 4 * m.excess(t.but(schedule="cosine"))


def softmax(t):
    assert np.allclose(t.run.probabilities(t.run.dataset.test).sum(axis=1), 1) and t.run.weights.shape == (3, 3)


def overfitting(t):
    assert t.loss < t.but(degree=2).loss < t.but(degree=1).loss
    assert m.log_loss_on_test(t) > m.log_loss_on_test(t.but(degree=1)) > m.log_loss_on_test(t.but(l2=0.01))
    assert m.size(t) > 10 * m.size(t.but(l2=0.01))


def separation(t):
    assert t.optimum.separation.complete
    assert m.size(t.but(iterations=100)) + 1 < m.size(t) < m.size(t.but(iterations=10_000)) - 1


def imbalance(t):
    lower = t.but(threshold=0.1)
    assert 0.94 < m.matrix(t).accuracy < 0.96 and m.recall(t) < 0.25
    assert m.matrix(lower).accuracy < m.matrix(t).accuracy and m.recall(lower) > m.recall(t)


def bugs(t):
    a, b, c, d = map(faulty.comparison, "ABCD")
    assert a.right.mean() > 0.95 and a.wrong.mean() < 0.7
    assert (b.wrong[-1], b.right[-1]) == pytest.approx((69.6, 14.4), abs=0.05)
    assert (c.wrong[1], c.right[1]) == pytest.approx((0.482, 2.739), abs=5e-4)
    assert (d.wrong[1], d.right[1]) == pytest.approx((2.7387412713, 0.5236602579))


@pytest.mark.parametrize("slug", LESSONS)
def test_what_the_text_claims_holds(slug):
    trial = LESSONS[slug].opening(cached_run)
    globals()[slug.replace("-", "_")](trial)
    assert "nan" not in LESSONS[slug].explanation(trial).replace("malignan", "")


@pytest.mark.parametrize("slug", [slug for slug, lesson in LESSONS.items() if lesson.challenge])
def test_the_challenge_fails_at_the_start_and_has_an_answer(slug):
    lesson = LESSONS[slug]
    trial, challenge = lesson.opening(cached_run), lesson.challenge
    assert set(challenge.answer) <= {*lesson.controls, *lesson.knobs}
    assert not challenge.check(trial)[0]
    met, measure = challenge.check(trial.but(**challenge.answer))
    assert met, measure


def test_the_presets_are_the_worked_examples():
    losses = [run(example).trace.losses[-1] for example in (BREAST_CANCER, IRIS, TWO_IRISES)]
    assert losses == pytest.approx([0.0399097083, 0.0442916365, 0.11438992], abs=1e-8)


@pytest.mark.parametrize("bug", faulty.BUGS.values(), ids=list(faulty.BUGS))
def test_the_code_on_the_page_is_what_runs_and_its_right_line_mends_it(bug):
    def built(code):
        names = vars(faulty).copy()
        exec(f"def program({', '.join(inspect.signature(bug.program).parameters)}):\n{indent(code, '    ')}", names)
        return bug.compare(names["program"])

    assert (built(bug.code).wrong == bug.compare(bug.program).wrong).all()
    mended = built(re.sub(f"{bug.mended.split()[0]} = .*", bug.mended, bug.code))
    assert mended.wrong == pytest.approx(mended.right, rel=1e-8)
