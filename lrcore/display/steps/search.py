"""How Newton's method, and those that estimate its Hessian, turn the gradient into new weights."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from lrcore.display.steps.arithmetic import Number, equation, figures, total
from lrcore.display.steps.lines import SHORT, Line, Walk
from lrcore.display.steps.measure import weight_in_words
from lrcore.grammar import counted
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim import careful, curvature
from lrcore.optim.auto import adaptive
from lrcore.optim.orthant import orthant_lbfgs
from lrcore.optim.proximal import proximal_newton
from lrcore.optim.replay import SearchStep
from lrcore.optim.second_order import Memory, Way, line_search, propose

SHORT_MATRIX, LARGEST_MATRIX = 6, 100  # rows and columns that are shown before and after opening it

# For each way to a direction: its formula, its meaning and its source.
_DIRECTIONS = {
    Way.ESTIMATE: (
        r"d = -\tilde H^{-1} g",
        r"The gradient is corrected by $\tilde H$, an estimate of the loss's curvature that earlier steps refine.",
        (propose, Memory.__call__),
    ),
    Way.DIAGONAL: (
        r"d = -D^{-1} g",
        "The usual direction did not lower the loss, so the gradient is corrected only for each feature's own spread.",
        (propose, curvature.diagonal),
    ),
    Way.CAREFUL: (
        r"d = -H^{-1} g",
        "The usual steps stopped short, as nearly equal columns or a huge value can make them. So this Newton step is "
        "solved on columns that have first been made independent.",
        (careful.Careful,),
    ),
    Way.SAMPLE: (
        r"d = w_{\text{sample}} - w",
        "On a tall table the first step goes straight to the optimum of a sample of the rows, if that is better.",
        (adaptive,),
    ),
    Way.NOWHERE: ("d = 0", "No step lowers the loss any more, so the weights stay.", (line_search,)),
}
_UNDER_L1 = (
    r"d = \arg\min_d\allowbreak\ g \cdot d + \tfrac12 d^\top \tilde H d + \lambda_1 |w + d|_1",
    "The direction leads to the lowest point of a bowl that imitates the loss, with the L1 penalty added exactly.",
    (proximal_newton,),
)
_WIDE_UNDER_L1 = (
    r"d = -\tilde H^{-1} (g + \lambda_1 \operatorname{sign} w)",
    r"The slope, with the L1 penalty's, is corrected by $\tilde H$, an estimate of the curvature. A weight at 0 moves "
    "only if the loss pulls harder than the penalty, and one that would change its sign stops at 0.",
    (orthant_lbfgs,),
)


def lines(walk: Walk, step: SearchStep) -> Iterator[Line]:
    if step.hessian is not None:
        yield _hessian(walk, step.hessian)
    if step.hessian is not None and step.solved is not None and walk.softmax:
        yield _pinned(walk, step.hessian, step.solved)
    yield _direction(walk, step)
    if step.solved is not None:
        yield _solved(walk, step, step.solved)

    update, move, k = walk.update, step.move, walk.k
    yield walk.each_weight(
        "step", "New weights", r"w \leftarrow w + \alpha \, d",
        r"There is no learning rate. The whole step, $\alpha = 1$, is tried first, and shortened until the loss falls.",
        (line_search,),
        sum_of=lambda j: equation(
            Number(update.before[k, j]) + Number(move.length) * move.direction[k, j], update.after[k, j]
        ),
    )  # fmt: skip


def _hessian(walk: Walk, H: Floats) -> Line:
    names = walk.names
    formula = r"H = \dfrac{1}{n} \sum_i p_i (1 - p_i) \, x_i x_i^\top"
    meaning = "How fast each slope changes along each weight: the curvature of the loss. Here $x$ starts with a 1."
    if walk.softmax:
        names = [f"{label}: {name}" for label in walk.run.dataset.class_names for name in names]
        formula = r"H_{kl} = \dfrac{1}{n} \sum_i p_{ik} (\delta_{kl} - p_{il}) \, x_i x_i^\top"
        meaning += r" There is a block for each pair of classes; $\delta_{kl}$ is 1 if they are the same, else 0."
    if weight_in_words(walk):
        formula = formula.replace(r"\sum_i", r"\sum_i c_i \,")
    if walk.run.objective.l2:
        formula += r" + \lambda_2 I"
        meaning += " The penalty adds to the diagonal, but not for an intercept."
    order = _followed_first(walk)
    size = min(len(order), LARGEST_MATRIX if walk.opened == "H" else SHORT_MATRIX)
    if size < len(H):
        meaning += f" These are {size} of its {len(H):,} rows and columns."
    shown = order[:size]
    rows = [[f"({a + 1}) {names[a]}", *map(figures, H[a, shown])] for a in shown]
    table = pd.DataFrame(rows, columns=["", *(f"({a + 1})" for a in shown)])
    source = Objective.hessian if walk.softmax else Objective.shared_hessian
    return Line("H", "The Hessian", formula, meaning, (source,), table=table, shortened=len(order) > SHORT_MATRIX)


def _followed_first(walk: Walk) -> list[int]:
    """The followed weights' places in the Hessian, from the followed class's block on."""
    K, width = walk.update.before.shape
    return [k % K * width + j for k in range(walk.k, walk.k + K) for j in walk.followed]


def _pinned(walk: Walk, H: Floats, solved: Floats) -> Line:
    K, width = walk.update.before.shape

    def sum_of(j: int) -> str:
        own, same_feature = walk.k * width + j, H.diagonal()[j::width]
        added = total([Number(value) for value in same_feature]) if K <= SHORT else Number(same_feature.sum())
        return equation(Number(H[own, own]) + added / Number(K) ** 2, solved[own, own])

    return walk.each_weight(
        "pinned", "Make it solvable", r"\tilde H = H + S",
        "Adding one number to the intercept, or to a feature's weight, in every class changes no probability. Unless "
        "a penalty acts on it, the loss is flat that way, so $H$ is singular. $S$ adds curvature along those shifts "
        "alone: to each entry that pairs a feature with itself, the sum of that feature's diagonal entries over the "
        "number of classes squared. Here is the new diagonal.",
        (curvature.pinned,), sum_of=sum_of,
    )  # fmt: skip


def _direction(walk: Walk, step: SearchStep) -> Line:
    if step.solved is not None:
        meaning = "The direction leads to the bottom of a bowl with this slope and this curvature."
        if walk.softmax:
            meaning += " All classes are solved together, so it depends on their gradients too."
        if step.held:
            meaning += (
                " Some features repeat others, or the loss is flat along them, so the matrix is singular. The system "
                f"is solved without {counted(len(step.held), 'weight')}, whose direction stays 0."
            )
        words = f"d = -{_matrix(walk)}^{{-1}} g", meaning, (propose, curvature.Cholesky)
    elif walk.run.objective.l1 and step.move.way == Way.ESTIMATE:
        words = _WIDE_UNDER_L1 if walk.run.objective.wide else _UNDER_L1  # type: ignore[assignment]
    else:
        words = _DIRECTIONS[step.move.way]  # type: ignore[assignment]
    return walk.each_weight("d", "Direction", *words, sum_of=lambda j: figures(step.move.direction[walk.k, j]))


def _solved(walk: Walk, step: SearchStep, solved: Floats) -> Line:
    d, width = step.move.direction.ravel(), len(walk.names)
    order = list(dict.fromkeys([*_followed_first(walk), *range(len(d))]))  # absent words count here too

    def sum_of(j: int) -> str:
        if walk.k * width + j in step.held:
            return "left out of the system"
        row = solved[walk.k * width + j]
        working = walk.added_up("solved", row * d, lambda a: Number(row[a]) * d[a], order)
        return equation(working, -walk.update.gradient[walk.k, j])

    meaning = "Solving is long work, but checking is not: each row of the matrix, times $d$, undoes that gradient."
    formula, source = rf"{_matrix(walk)} \, d = -g", (curvature.Cholesky.__call__,)
    line = walk.each_weight("solved", "Check the direction", formula, meaning, source, sum_of=sum_of)
    return replace(line, shortened=len(d) > SHORT)


def _matrix(walk: Walk) -> str:
    return r"\tilde H" if walk.softmax else "H"
