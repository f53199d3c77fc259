"""How gradient descent turns the gradient into new weights."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from lrcore.display.steps.arithmetic import Number, Term, call, equation
from lrcore.display.steps.lines import Line, Walk
from lrcore.display.steps.rules import WORDS
from lrcore.model import formulas
from lrcore.optim import rules, schedules
from lrcore.optim.replay import RuleStep


def lines(walk: Walk, step: RuleStep) -> Iterator[Line]:
    if walk.run.experiment.solver.schedule != "constant":
        yield _rate(walk, step)
    yield from _rule(walk, step)
    yield _step(walk, step)
    if walk.run.objective.l1:
        yield from _shrinking(walk, step)


def _rate(walk: Walk, step: RuleStep) -> Line:
    solver, t = walk.run.experiment.solver, Number(walk.update.done)
    if solver.schedule == "inverse":
        formula, working = r"\eta = \dfrac{t_0}{t + t_1}", solver.t0 / (t + solver.t1)
        meaning = "The rate falls as updates go by, so that noisy steps can settle."
    else:
        updates = solver.iterations * solver.updates_per_pass(walk.run.objective.rows)
        cosine = call("cos(π × {} / {})", lambda t, updates: np.cos(np.pi * t / updates), t, updates)
        formula, working = r"\eta = \eta_0 \, \dfrac{1 + \cos(\pi t / T)}{2}", solver.learning_rate * (1 + cosine) / 2
        meaning = "The rate falls smoothly to 0 over all $T$ updates. The angle is in radians."
    return Line("rate", "Learning rate", formula, meaning, (schedules.rates,), [("rate", equation(working, step.rate))])


def _rule(walk: Walk, step: RuleStep) -> Iterator[Line]:
    solver, k = walk.run.experiment.solver, walk.k
    apply, State = solver.rule()
    results = step.new._asdict() | {"direction": step.direction}

    @cache
    def working(j: int) -> dict[str, Term]:
        """The rule itself writes it, by running on Numbers. Each part uses the results of those before it."""
        g, old = Number(walk.update.gradient[k, j]), State(*(Number(values[k, j]) for values in step.old))
        direction, new = apply(g, old, Number(walk.update.done), Number(solver.momentum))
        parts: dict[str, Term] = {}
        known: dict[Term, Term] = {}
        for name, term in (new._asdict() | {"direction": direction}).items():
            parts[name] = term.using(known)
            known[term] = Number(results[name][k, j])
        return parts

    def sum_of(name: str, j: int) -> str:
        return equation(working(j)[name], results[name][k, j])

    for name, words in WORDS[apply].lines.items():
        yield walk.each_weight(name, *words, (apply,), sum_of=partial(sum_of, name))


def _step(walk: Walk, step: RuleStep) -> Line:
    update, k, apply = walk.update, walk.k, walk.run.experiment.solver.rule().apply
    title, result = "New weights", update.after
    if walk.run.objective.l1:
        title, result = "Step", step.stepped

    def sum_of(j: int) -> str:
        return equation(rules.step(Number(update.before[k, j]), step.rate, Number(step.direction[k, j])), result[k, j])

    formula = rf"w \leftarrow w - \eta \, {WORDS[apply].symbol}"
    meaning = r"Each weight, and the intercept, moves downhill by an amount that the learning rate $\eta$ scales."
    return walk.each_weight("step", title, formula, meaning, (rules.step,), sum_of=sum_of)


def _shrinking(walk: Walk, step: RuleStep) -> Iterator[Line]:
    update, k, earlier = walk.update, walk.k, step.debt.owed
    owed: Term = Number(step.rate) * walk.run.objective.l1
    formula, meaning, unshrunk = (
        r"a = \eta \, \lambda_1",
        "The L1 penalty takes this much off each weight but the intercept.",
        "w",
    )
    if earlier:
        owed, formula, unshrunk = Number(earlier) + owed, r"a \leftarrow a + \eta \, \lambda_1", "(w + q)"
        meaning = "One noisy step would lift a weight off 0, so the penalty of all the updates so far is added up."
    yield Line("owed", "The L1 penalty's due", formula, meaning, (rules.owing,), [("due", equation(owed, step.owed))])

    def sum_of(j: int) -> str:
        w, taken, after = step.stepped[k, j], step.debt.taken[k, j], update.after[k, j]
        if j == 0:
            return equation(Number(w) - 0, after)
        start = Number(w) + taken if earlier else Number(w)
        if w + taken >= 0:
            return equation(call("max({}, 0)", partial(max, 0.0), start - step.owed), after)
        return equation(call("min({}, 0)", partial(min, 0.0), start + step.owed), after)

    meaning = "Each weight but the intercept moves towards 0 by $a$, and stops there."
    if earlier:
        meaning += " It first gets back $q$, all that the penalty has taken from it before."
    formula = rf"w \leftarrow \operatorname{{sign}} {unshrunk} \cdot \max(|{unshrunk.strip('()')}| - a, 0)"
    yield walk.each_weight("shrink", "New weights", formula, meaning, (formulas.shrink, rules.proximal), sum_of=sum_of)
