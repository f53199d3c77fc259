"""From a row's probabilities to the loss, and to the slope of the loss."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lrcore.analysis.gradient_check import finite_difference
from lrcore.display.steps.arithmetic import Number, Term, call, equation, exp, figures
from lrcore.display.steps.lines import SHORT, Line, Walk
from lrcore.display.steps.predict import SURE, class_name, classes
from lrcore.grammar import counted
from lrcore.model import formulas, loops
from lrcore.optim.sampling import on_rows

SMALLEST = 1e-99  # that a calculator holds


def lines(walk: Walk) -> Iterator[Line]:
    yield _loss(walk)
    yield _residual(walk)
    yield _row_gradient(walk)
    yield _batch_gradient(walk)
    yield _check(walk)


def _loss(walk: Walk) -> Line:
    row = walk.row
    if walk.softmax:
        right, wrong, shortfall = row.p[row.label], row.not_p[row.label], Number(row.z.max()) - row.z[row.label]
        formula, source = r"\ell = -\ln p_{\text{true class}}", formulas.softmax_log_loss
        rest = walk.added_up("loss", np.exp(row.z - row.z.max()), lambda k: exp(Number(row.z[k]) - row.z.max()))
    else:
        right, wrong = (row.p[0], row.not_p[0]) if row.label == 1 else (row.not_p[0], row.p[0])
        formula, source = r"\ell = -y \ln p - (1 - y) \ln(1 - p)", formulas.log_loss  # type: ignore[assignment]
        shortfall, rest = Number(abs(row.z[0])), 1 + exp(-abs(row.z[0]))

    meaning = "The less probability the model gave to the row's true class, the larger its loss."
    written_from_p = not walk.softmax and row.label == 0 and right >= SURE
    if right < SMALLEST:
        meaning += " That one is too small to write, so the loss is worked out from the score, as the source does."
        working = shortfall + call("ln({})", np.log, rest)
    elif wrong < SURE or written_from_p:
        working = call("−ln(1 − {})", lambda wrong: -np.log1p(-wrong), wrong)
    else:
        working = call("−ln({})", lambda right: -np.log(right), right)
    return Line("loss", "Log-loss", formula, meaning, (source,), [("loss", equation(working, row.loss))])


def _residual(walk: Walk) -> Line:
    row, sums = walk.row, []
    for k in classes(walk, "r"):
        if row.not_p[k] >= SURE:
            working = formulas.residual(Number(row.p[k]), int(row.y[k]))
        elif row.y[k] == 0:
            working = call("(1 − {}) − 0", lambda not_p: 1 - not_p, row.not_p[k])
        else:
            working = call("−({})", np.negative, row.not_p[k])
        sums.append((class_name(walk, k, "r"), equation(working, row.residual[k])))
    if walk.softmax:
        meaning = "How far each probability is from $y$, which is 1 for the true class and 0 for the others."
    else:
        meaning = f"How far the probability is from the label, $y = {row.label}$."
    meaning += " It is also the slope of the loss along the score."
    if (row.not_p[row.y == 1] < SURE).any():
        meaning += " So near 1, $p - 1$ is written as $-(1 - p)$."
    formula = f"r{walk.sub} = p{walk.sub} - y{walk.sub}"
    return Line("r", "Residual", formula, meaning, (formulas.residual,), sums, shortened=len(row.z) > SHORT)


def weight_in_words(walk: Walk) -> str:
    """What a row's loss is multiplied by; empty if nothing."""
    objective, factors = walk.run.objective, []
    if (objective.class_weight != 1).any():
        factors.append("the weight of the row's class")
    if objective.counts is not None:
        mean = f"{objective.cases:,.0f} cases / {counted(objective.rows, 'row')}"
        if len(np.unique(ids := walk.run.dataset.train.ids)) < len(ids):
            mean += " (a table row's events and non-events are rows of their own here)"
        factors.append(f"the row's count divided by the mean count, which is {mean}")
    return ", times ".join(factors)


def _row_gradient(walk: Walk) -> Line:
    row, x = walk.row, np.append(1.0, walk.row.x)
    r: Term = Number(row.residual[walk.k])
    formula = rf"\nabla \ell = r{walk.sub} \cdot (1, x)"
    meaning = "How this row's loss changes with each weight: a feature takes blame in proportion to its size."
    if walk.words:
        meaning += " So each word of the message takes the same blame, and an absent word takes none."
    if weight := weight_in_words(walk):
        r, formula = row.weight * r, rf"\nabla \ell = c \, r{walk.sub} \cdot (1, x)"
        meaning += f" $c$ is {weight}."
    return walk.each_weight(
        "own", "This row's gradient", formula, meaning, (formulas.gradient,),
        sum_of=lambda j: equation(formulas.gradient(r, x[j]), row.gradient[walk.k, j]),
    )  # fmt: skip


def _batch_gradient(walk: Walk) -> Line:
    update, l2, rows = walk.update, walk.run.objective.l2, len(walk.update.rows)

    def sum_of(j: int) -> str:
        working = Number(update.total[walk.k, j]) / rows
        if l2 and j:
            working += formulas.penalty_slope(Number(update.before[walk.k, j]), l2)
        return equation(working, update.gradient[walk.k, j])

    formula = r"g = \dfrac{1}{n} \sum_{i=1}^{n} \nabla \ell_i"
    meaning = f"The update learns from {counted(rows, 'row')}, so it takes the mean of their gradients."
    if rows == 1:
        meaning = "The update learns from one row, the one that was drawn, and takes its gradient."
    if rows > 1 and walk.run.objective.counts is not None:
        meaning += " Each row's $c$ lets it count for all its cases."
    if l2:
        formula += r" + \lambda_2 w"
        meaning += " The L2 penalty adds a pull towards 0 on all but the intercept."
    if walk.words and (rows > 1 or l2):
        meaning += " Words that this message lacks can have a gradient too; they follow the same lines, unlisted."
    source = loops.average, formulas.penalty_slope
    return walk.each_weight("g", "The batch's gradient", formula, meaning, source, sum_of=sum_of)


def _check(walk: Walk) -> Line:
    objective, update = walk.run.objective, walk.update
    batch = objective if len(update.rows) == objective.rows else on_rows(objective, update.rows)
    rows = [
        (
            walk.names[j],
            figures(update.gradient[walk.k, j]),
            figures(finite_difference(batch, update.before, walk.k, j)),
        )
        for j in walk.followed[:SHORT]
    ]
    return Line(
        "check",
        "Check it without calculus",
        r"g \approx \dfrac{J(w + h) - J(w - h)}{2h}",
        "Nudge one weight by a tiny $h$, and see how the batch's mean loss $J$ really changes.",
        (finite_difference,),
        table=pd.DataFrame(rows, columns=["Weight", "g", "Measured"]),
    )
