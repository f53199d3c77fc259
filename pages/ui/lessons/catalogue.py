"""The lessons, in teaching order. To add one, add an entry to LESSONS; its key is its link."""

from collections.abc import Callable

import numpy as np

from lrcore import Experiment
from lrcore.data.builtin import ABOUT
from lrcore.experiment import BATCH_DESCENT
from lrcore.optim.trace import Stop
from pages.ui.lessons import faulty
from pages.ui.lessons import measures as m
from pages.ui.lessons.lesson import Challenge, Knob, Lesson, Trial

RADIUS = Experiment(dataset="breast_cancer", features=["mean radius"], optimizer="newton")
TUMOURS = Experiment(dataset="breast_cancer", features=ABOUT["breast_cancer"].showcase)


def _near_the_optimum(within: float) -> Callable[[Trial], tuple[bool, str]]:
    return lambda t: (m.excess(t) <= within, f"The loss ends {m.excess(t):,.1%} above the optimum.")


def _sigmoid(t: Trial) -> str:
    line = m.straight_line(t) @ [np.ones(2), [t.run.dataset.train.X.min(), t.run.dataset.train.X.max()]]
    b, w = t.run.weights[0]
    return rf"""The straight line runs from {line[0]:.2f} to {line[1]:.2f} over these tumours, and no probability can
be below 0 or above 1. A step stays in bounds, but it is certain about every tumour and has no slope to learn from.

The sigmoid, $p = 1 / (1 + e^{{-z}})$, bends the line $z = b + w x$ into a smooth step. It has a plain meaning: $z$
is the logarithm of the **odds** $p / (1 - p)$. The best fit has $b = {b:.2f}$ and $w = {w:.2f}$, so one standard
deviation more of radius multiplies the odds of malignancy by $e^{{{w:.2f}}} \approx {np.exp(w):.0f}$."""


def _log_loss(t: Trial) -> str:
    by_log, by_square = (m.accuracy_with(t, path[-1]) for path in m.both_descents(t))
    return rf"""After 100 equal steps, descent on log-loss gets {by_log:.0%} of the training rows right, and descent
on squared error {by_square:.0%}. Where the model is confidently wrong the sigmoid is flat, so squared error is a
plateau there: its surface is not convex, and it gives almost no slope just where the most is to be learned.

Log-loss comes from **likelihood**, the probability that the model gives to the labels that really occurred. Its
negative logarithm, $-\ln p$ for each row, grows without limit as a wrong answer gets more confident. The surface is
a single bowl, so downhill always leads to the best fit, here a loss of {t.loss:.3f}."""


def _learning_rate(t: Trial) -> str:
    return f"""At a rate of 100 the loss ends at {t.loss:.2f}, above the {t.run.trace.losses[0]:.2f} where it began:
each step leaps across the valley and lands on the far wall. At 0.01 it creeps down to
{t.but(learning_rate=0.01).loss:.2f}. The best possible is {t.optimum.loss:.3f}.

Below $2/L$, here {2 / t.run.objective.smoothness():.1f}, no step can raise the loss; $L$ is the most that the loss
can curve. The bound is cautious, because the valley flattens near the bottom, so a somewhat larger rate is often
faster."""


def _scaling(t: Trial) -> str:
    spread = np.sqrt(t.run.objective.moments[1])
    return f"""Area varies by about {spread[0]:.0f} and smoothness by {spread[1]:.3f}. A rate small enough for the
first weight barely moves the second, so the loss ends at {t.loss:.2f} where {t.optimum.loss:.2f} is possible. The
valley is a long, thin trench.

As z-scores the features have the same spread and the valley is nearly round. The same number of steps, at a rate of
2, then reaches {t.but(scaling="zscore", learning_rate=2).loss:.2f}. Scaling changes the way to the optimum, not the
optimum's predictions."""


def _sgd(t: Trial) -> str:
    batch = t.but(optimizer=BATCH_DESCENT)
    return f"""After one pass SGD has a loss of {t.run.trace.losses[1]:.2f} and batch descent
{batch.run.trace.losses[1]:.2f}: in that pass SGD made {t.run.objective.rows} small updates, and batch descent made
one.

But each row pulls its own way, so at a constant rate SGD never settles. It ends {m.excess(t):.0%} above the optimum.
A rate that decays takes large steps early and small ones late: with the cosine schedule it ends
{m.excess(t.but(schedule="cosine")):.2%} above."""


def _softmax(t: Trial) -> str:
    p = t.run.probabilities(t.run.dataset.test)
    unsure = p[p.max(axis=1).argmin()]
    shares = ", ".join(f"{label} {share:.2f}" for label, share in zip(t.run.dataset.classes, unsure, strict=True))
    return rf"""Each class has its own weights and its own score. Softmax, $p_k = e^{{z_k}} / \sum_j e^{{z_j}}$,
turns the scores into probabilities that add up to 1, so one class can only gain what the others lose. The test
penguin that the model is least sure of gets {shares}.

The boundary between two classes is where their scores tie, which is a straight line; where all three tie, the lines
meet. With these two features {m.accuracy_on_test(t):.0%} of the test rows are right."""


def _overfitting(t: Trial) -> str:
    tamed = t.but(l2=0.01)
    return f"""Degree 6 gives the model {t.run.objective.size} weights for {t.run.objective.rows} training rows. It
bends around every one of them, noise included: its training loss is {t.loss:.3f}, and its test loss
{m.log_loss_on_test(t):.2f}. A plain straight line has a test loss of {m.log_loss_on_test(t.but(degree=1)):.2f}.

An L2 penalty charges for large weights, and sharp bends need large weights. At 0.01 the same degree has a test loss
of {m.log_loss_on_test(tamed):.2f}, and the weights' size falls from {m.size(t):.0f} to {m.size(tamed):.1f}."""


def _separation(t: Trial) -> str:
    sizes = [m.size(t.but(iterations=steps)) for steps in (100, 1000, 10_000)]
    return f"""A line splits these two species without a mistake. Doubling the weights keeps that line and makes
every answer surer, so the loss always falls a little further. The weights' size is {sizes[0]:.1f} after 100 steps,
{sizes[1]:.1f} after 1,000 and {sizes[2]:.1f} after 10,000, and it never stops.

No best fit exists, so the coefficients only tell how long you trained. A penalty makes large weights cost something,
which gives the loss a bottom again. Firth's method, on the Evaluate page, does so with standard errors."""


def _imbalance(t: Trial) -> str:
    counts, lower = m.matrix(t).counts, t.but(threshold=0.1)
    return f"""The model is {m.matrix(t).accuracy:.1%} accurate and finds {counts[1, 1]} of the {counts[1].sum()}
rare cases. Always answering 0 scores {counts[0].sum() / counts.sum():.1%} and finds none. At a threshold of 0.1
accuracy falls to {m.matrix(lower).accuracy:.1%}, while the cases found rise to {m.matrix(lower).counts[1, 1]}.

The right threshold depends on what each error costs. A **spam** filter must not lose real mail, so it sets a high
one. A screening **diagnosis** must not miss the ill, so it sets a low one. For **credit default** one bad loan
outweighs many good ones, and for **churn** a needless offer is cheap beside a lost customer."""


def _bugs(t: Trial) -> str:
    a, b, c, d = map(faulty.comparison, "ABCD")
    return f"""None of them raises an error, and three still give a good classifier.

- **Summing the gradient** multiplies the rate by the number of rows. The first step raises the loss to
  {d.wrong[1]:.2f}, where the right one lowers it to {d.right[1]:.2f}.
- **A constant inside the log** caps each row's loss, and so hides trouble. After a step at far too high a rate it
  reports {c.wrong[1]:.3f}, while the true loss is {c.right[1]:.3f}.
- **The gradient of least squares** belongs to another model. Unlike $p - y$, its residual has no bound, so at these
  rates the weights blow up. Mean test accuracy is {a.wrong.mean():.0%}, against {a.right.mean():.0%}.
- **Updating the true class only** never pushes the wrong ones down. The weights grow to {b.wrong[-1]:.1f}, against
  {b.right[-1]:.1f}.

A check by finite differences, as on the Step by step page, catches all four: in each, the gradient and the loss
disagree."""


LESSONS = {
    "sigmoid": Lesson(
        "From a line to a probability",
        "Tumours are labelled 0 (benign) or 1 (malignant). Fit a straight line to the labels against radius. "
        "What does it predict for the largest tumour?",
        ("Just under 1", "Exactly 1", "More than 1"),
        right=2,
        preset=RADIUS,
        explanation=_sigmoid,
        knobs={"b": Knob("Intercept b", 0.0, -5, 5), "w": Knob("Weight w", 0.5, -8, 8)},
        exhibit="by hand",
        challenge=Challenge(
            "Move b and w by hand to within 0.01 of the best loss.",
            lambda t: (
                m.loss_by_hand(t) < t.loss + 0.01,
                f"Your loss is {m.loss_by_hand(t):.3f}; the best is {t.loss:.3f}.",
            ),
            {"b": -0.6, "w": 3.5},
        ),
    ),
    "log-loss": Lesson(
        "Why log-loss",
        "Start from a model that is confidently wrong. Which loss leads gradient descent out of it?",
        ("Log-loss", "Squared error", "Both, equally fast"),
        right=0,
        preset=RADIUS,
        explanation=_log_loss,
        knobs={"b": Knob("Starting b", 8.0, -10, 10, 0.5), "w": Knob("Starting w", -8.0, -10, 10, 0.5)},
        exhibit="two surfaces",
        challenge=Challenge(
            "Find a start with a negative w from which squared error, too, passes 85%.",
            lambda t: (
                (share := m.accuracy_with(t, m.both_descents(t)[1][-1])) > 0.85 and t.knobs["w"] < 0,
                f"Squared error reaches {share:.0%}.",
            ),
            {"b": 0.0, "w": -1.0},
        ),
    ),
    "learning-rate": Lesson(
        "The learning rate",
        "Gradient descent gets 20 steps at the very large rate of 100. Where does the loss end?",
        ("At the optimum, sooner", "Part of the way down", "Higher than it began"),
        right=2,
        preset=TUMOURS.replace(learning_rate=100, iterations=20),
        explanation=_learning_rate,
        controls=("learning_rate",),
        challenge=Challenge(
            "Come within 1% of the optimum in these 20 steps.", _near_the_optimum(0.01), {"learning_rate": 10}
        ),
    ),
    "scaling": Lesson(
        "Why scale features",
        "One feature is in the hundreds and the other in hundredths. With no scaling, how do 200 careful steps do?",
        ("They reach the optimum", "They end far from it"),
        right=1,
        preset=TUMOURS.replace(features=["mean area", "mean smoothness"], scaling="none", learning_rate=1e-5),
        explanation=_scaling,
        controls=("scaling", "learning_rate"),
        exhibit="training and landscape",
        challenge=Challenge(
            "Come within 1% of the optimum.", _near_the_optimum(0.01), {"scaling": "zscore", "learning_rate": 2}
        ),
    ),
    "sgd": Lesson(
        "Batch descent against SGD",
        "SGD learns from one row at a time, batch descent from all at once. Which has the lower loss after one "
        "pass over the data?",
        ("Batch descent", "SGD", "They tie"),
        right=1,
        preset=TUMOURS.replace(optimizer="sgd", learning_rate=0.5, iterations=20),
        explanation=_sgd,
        controls=("schedule", "learning_rate", "t0", "t1"),
        exhibit="race",
        challenge=Challenge(
            "Get SGD within 0.1% of the optimum in 20 passes.",
            _near_the_optimum(0.001),
            {"schedule": "cosine", "learning_rate": 0.1},
        ),
    ),
    "softmax": Lesson(
        "Softmax",
        "Three species, three scores. If one class's probability rises at some point, what do the other two do "
        "together?",
        ("Fall by the same amount", "Stay as they are", "It depends"),
        right=0,
        preset=Experiment(dataset="penguins", features=["flipper length (mm)", "body mass (g)"], learning_rate=2),
        explanation=_softmax,
        controls=("features",),
        challenge=Challenge(
            "Pass 93% on the test rows with only two features.",
            lambda t: (
                m.accuracy_on_test(t) > 0.93 and len(t.run.dataset.terms.inputs) <= 2,
                f"{m.accuracy_on_test(t):.1%}, with {len(t.run.dataset.terms.inputs)} of the 4 features.",
            ),
            {"features": ABOUT["penguins"].showcase},
        ),
    ),
    "overfitting": Lesson(
        "Curves, overfitting and regularisation",
        "A few noisy points lie in two circles. A degree-6 boundary fits the training rows best. How is its "
        "loss on new rows?",
        ("Also the best", "A little worse than degree 2", "Worse than a straight line's"),
        right=2,
        preset=Experiment(
            dataset="circles",
            size=140,
            noise=0.17,
            test_share=0.6,
            degree=6,
            optimizer="newton",
            iterations=30,
            data_seed=18,
        ),
        explanation=_overfitting,
        controls=("degree", "l2"),
        challenge=Challenge(
            "Pass 95% on the test rows.",
            lambda t: (m.accuracy_on_test(t) > 0.95, f"Test accuracy is {m.accuracy_on_test(t):.1%}."),
            {"degree": 2, "l2": 0.01},
        ),
    ),
    "separation": Lesson(
        "When no best fit exists",
        "A line splits two iris species perfectly. What do the weights do if training goes on and on?",
        ("Settle", "Grow without end", "Shrink to 0"),
        right=1,
        preset=Experiment(
            dataset="iris_binary", features=ABOUT["iris_binary"].showcase, learning_rate=2, iterations=1000
        ),
        explanation=_separation,
        controls=("iterations", "l2"),
        challenge=Challenge(
            "Make the run converge.",
            lambda t: (t.run.trace.stop == Stop.CONVERGED, f"The weights' size is {m.size(t):.1f}."),
            {"l2": 0.01},
        ),
    ),
    "imbalance": Lesson(
        "When accuracy misleads",
        "One row in twenty is a case that matters, and the model is about 95% accurate. How many of those "
        "cases does it find?",
        ("About 95% of them", "About half", "Fewer than a quarter"),
        right=2,
        preset=Experiment(dataset="blobs", classes=2, size=2000, balance=0.05, noise=0.45, optimizer="newton"),
        explanation=_imbalance,
        knobs={"threshold": Knob("Predict class 1 above", 0.5, 0.01, 0.99, 0.01)},
        exhibit="threshold",
        challenge=Challenge(
            "Find 70% of the rare cases while accuracy stays above 70%.",
            lambda t: (
                m.recall(t) >= 0.7 and m.matrix(t).accuracy > 0.7,
                f"Found {m.recall(t):.0%}, at an accuracy of {m.matrix(t).accuracy:.0%}.",
            ),
            {"threshold": 0.05},
        ),
    ),
    "bugs": Lesson(
        "Spot the bug",
        "Four programs each hold one classic mistake. How many of them stop with an error?",
        ("All four", "Two", "None"),
        right=2,
        preset=TUMOURS,
        explanation=_bugs,
        knobs={
            "bug": Knob("Program", "A", options=tuple(faulty.BUGS)),
            "verdict": Knob(
                "Its mistake", "Choose…", options=("Choose…", *sorted(bug.name for bug in faulty.BUGS.values()))
            ),
        },
        exhibit="bug",
        challenge=Challenge(
            "Name the mistake in the program on show.",
            lambda t: (t.knobs["verdict"] == faulty.BUGS[t.knobs["bug"]].name, "Then try the other three."),
            {"bug": "A", "verdict": faulty.BUGS["A"].name},
        ),
    ),
}
