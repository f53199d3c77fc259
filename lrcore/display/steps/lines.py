"""One row's way through one update: each formula in LaTeX, then again with the numbers in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lrcore.grammar import counted
from lrcore.model import Floats, kernels
from lrcore.model.objective import Objective
from lrcore.model.scores import outcome, scores
from lrcore.optim.replay import Update
from lrcore.optim.sampling import on_rows
from lrcore.run import Run


class Line(NamedTuple):
    title: str
    formula: str
    numbers: str


def num(value: float) -> str:
    digits, _, power = f"{value + 0.0:.4g}".partition("e")
    return rf"{{{digits}{{\times}}10^{{{int(power)}}}}}" if power else f"{{{digits}}}"


def factor(value: float) -> str:
    return f"{{({num(value)})}}" if value < 0 else num(value)


def shortened(items: Iterable[str], separator: str, gap: str, most: int = 5) -> str:
    parts = list(items)
    return separator.join(parts if len(parts) <= most else [*parts[: most - 2], gap, parts[-1]])


def vector(values: Iterable[float]) -> str:
    return "(" + shortened(map(num, values), r",\allowbreak\ ", r"\ldots") + ")"


@dataclass(frozen=True, eq=False)
class Walk:
    """`k` is the row of the weights to follow: under softmax, one class's."""

    run: Run
    update: Update
    done: int
    row: int
    k: int

    @cached_property
    def alone(self) -> Objective:
        """The row as an objective of its own, without the penalty."""
        objective = self.run.objective
        return Objective(objective.X[[self.row]], objective.y[[self.row]], objective.class_weight)

    def lines(self) -> list[Line]:
        return [*self._inputs(), *self._prediction(), *self._gradients(), *self._update()]

    def check(self, most: int = 6) -> list[tuple[int, float, float]]:
        """For the first weights: the place, the batch's gradient, and (J(w + h) - J(w - h)) / 2h."""
        batch, results = on_rows(self.run.objective, self.update.rows), []
        smooth = Objective(batch.X, batch.y, batch.class_weight, batch.l2)
        sizes = np.append(1.0, np.maximum(abs(batch.units).sum(axis=0), 1.0))
        for j in range(min(most, smooth.shape[1])):
            h = np.zeros(smooth.shape)
            h[self.k, j] = 1e-5 / sizes[j]
            above, below = (smooth.evaluate(self.update.before + sign * h).loss for sign in (1, -1))
            results.append((j, float(self.update.gradient[self.k, j]), (above - below) / (2 * h[self.k, j])))
        return results

    @property
    def _sub(self) -> str:
        return "" if len(self.update.before) == 1 else f"_{{{self.k}}}"

    def _inputs(self) -> Iterator[Line]:
        terms, x, scaling = self.run.dataset.terms, self.alone.X[0], self.run.experiment.preparation.scaling
        raw = terms.raw(x)
        yield Line(
            "Raw values", r"x^{\text{raw}}", vector(np.where(abs(raw) < 1e-12 * terms.spread[: len(raw)], 0, raw))
        )
        if scaling == "none":
            yield Line("Scaled values: scaling is off", r"x_j = x^{\text{raw}}_j", vector(x[: len(raw)]))
        else:
            fractions = (
                rf"\dfrac{{{num(a)} - {factor(b)}}}{{{num(c)}}}"
                for a, b, c in zip(raw, terms.centre, terms.spread, strict=False)
            )
            spread = r"\text{deviation}_j" if scaling == "zscore" else r"\max_j - \min_j"
            worked = "(" + shortened(fractions, r",\allowbreak\ ", r"\ldots", 4) + ") = " + vector(x[: len(raw)])
            yield Line("Scaled values", rf"x_j = \dfrac{{x^{{\text{{raw}}}}_j - \text{{mean}}_j}}{{{spread}}}", worked)
        if terms.products:
            yield Line(
                "With polynomial terms, scaled in the same way",
                r"x = (x_1, x_2, \ldots, x_1^2, x_1 x_2, \ldots)",
                vector(x),
            )

    def _prediction(self) -> Iterator[Line]:
        x, label, w, k = self.alone.X[0], int(self.alone.y[0]), self.update.before[self.k], self._sub
        z = scores(self.alone.X, self.update.before)
        p, loss, _ = outcome(z, label)
        z, p = z[0], p[0]
        products = shortened(
            (rf"{factor(a)} \cdot {factor(b)}" for a, b in zip(w[1:], x, strict=True)), " + ", r"\cdots", 4
        )
        yield Line("Score", rf"z{k} = b{k} + w{k} \cdot x", f"{num(w[0])} + {products} = {num(z[self.k])}")
        if len(z) == 1:
            yield Line("Sigmoid", r"p = \dfrac{1}{1 + e^{-z}}", rf"\dfrac{{1}}{{1 + e^{{{num(-z[0])}}}}} = {num(p[0])}")
            yield Line("Label", r"y \in \{0, 1\}", f"y = {label}")
            inside = num(p[0]) if label else f"(1 - {num(p[0])})"
            yield Line("Loss", r"\ell = -y \ln p - (1 - y) \ln(1 - p)", rf"-\ln {inside} = {num(loss[0])}")
        else:
            yield Line("Every class's score", "z = b + W x", vector(z))
            total = shortened((f"e^{{{num(value)}}}" for value in z), " + ", r"\cdots", 3)
            worked = rf"\dfrac{{e^{{{num(z[self.k])}}}}}{{{total}}} = {num(p[self.k])},\allowbreak\quad p = {vector(p)}"
            yield Line("Softmax", rf"p{k} = \dfrac{{e^{{z{k}}}}}{{\sum_j e^{{z_j}}}}", worked)
            yield Line(
                "One-hot label",
                r"y_j = 1 \text{ for the true class, else } 0",
                f"y = {vector(np.arange(len(z)) == label)}",
            )
            yield Line("Loss", r"\ell = -\sum_j y_j \ln p_j", rf"-\ln {num(p[label])} = {num(loss[0])}")
        y = label if len(z) == 1 else int(label == self.k)
        yield Line("Residual", f"r{k} = p{k} - y{k}", f"{num(p[self.k])} - {y} = {num(p[self.k] - y)}")

    def _gradients(self) -> Iterator[Line]:
        objective, k, rows = self.run.objective, self._sub, len(self.update.rows)
        own, weight = self.alone.evaluate(self.update.before).gradient[self.k], objective.class_weight[self.alone.y[0]]
        c, c_value = (r"c \, ", rf"{num(weight)} \cdot ") if (objective.class_weight != 1).any() else ("", "")
        worked = rf"{c_value}{factor(own[0] / weight)} \cdot {vector([1, *self.alone.X[0]])} = {vector(own)}"
        yield Line(
            "This row's gradient" + ", with its class weight c" * bool(c),
            rf"\nabla \ell = {c}r{k} \cdot (1, x)",
            worked,
        )
        pull, gradient = objective.l2 * np.append(0, self.update.before[self.k, 1:]), self.update.gradient[self.k]
        penalty, penalty_value = (rf" + \lambda_2 (0, w{k})", f" + {vector(pull)}") if objective.l2 else ("", "")
        worked = rf"\dfrac{{1}}{{{rows}}} \cdot {vector((gradient - pull) * rows)}{penalty_value} = {vector(gradient)}"
        yield Line(
            f"The batch's gradient, over {counted(rows, 'row')}",
            rf"g = \dfrac{{1}}{{m}} \sum_{{i=1}}^{{m}} \nabla \ell_i{penalty}",
            worked,
        )

    def _update(self) -> Iterator[Line]:
        update, solver, k = self.update, self.run.experiment.solver, self._sub
        before, after, g, rate = update.before[self.k], update.after[self.k], update.gradient[self.k], num(update.rate)
        change = after - before
        if not solver.first_order:
            inverse = "H^{-1}" if solver.optimizer == "newton" else r"\tilde H^{-1}"
            title = "Direction, from " + (
                "the Hessian H" if solver.optimizer == "newton" else "an estimate of the Hessian"
            )
            formula = (
                r"d = \arg\min_d\allowbreak\ g \cdot d + \tfrac12 d^\top H d + \lambda_1 |w + d|_1"
                if self.run.objective.l1
                else f"d = -{inverse} g"
            )
            yield Line(title, formula, vector(change / update.rate))
            yield Line(
                "Update, with the length α from a line search",
                r"\Delta = \alpha \, d",
                rf"{rate} \cdot {vector(change / update.rate)} = {vector(change)}",
            )
        else:
            yield from self._rate()
            yield from self._memory(g)
            if self.run.objective.l1:
                yield Line("Gradient step", r"-\eta \, g", rf"-{rate} \cdot {vector(g)} = {vector(-update.rate * g)}")
                yield Line(
                    "Update, once L1 has shrunk each weight towards 0",
                    r"\Delta = -\eta \, g - \text{shrinkage}",
                    f"{vector(-update.rate * g)} - {vector(-update.rate * g - change)} = {vector(change)}",
                )
            else:
                rule = {
                    "adam": r"\dfrac{\hat m}{\sqrt{\hat s} + \epsilon}",
                    "momentum": r"(g + \beta v)" if solver.nesterov else "v",
                }.get(solver.optimizer, "g")
                yield Line(
                    "Update",
                    rf"\Delta = -\eta \, {rule}",
                    rf"-{rate} \cdot {vector(-change / update.rate)} = {vector(change)}",
                )
        yield Line(
            "New weights",
            rf"(b{k}, w{k}) \leftarrow (b{k}, w{k}) + \Delta",
            f"{vector(before)} + {vector(change)} = {vector(after)}",
        )

    def _rate(self) -> Iterator[Line]:
        solver, rate = self.run.experiment.solver, num(self.update.rate)
        if solver.schedule == "inverse":
            yield Line(
                "Learning rate",
                r"\eta = \dfrac{t_0}{t + t_1}",
                rf"\dfrac{{{num(solver.t0)}}}{{{self.done} + {num(solver.t1)}}} = {rate}",
            )
        elif solver.schedule == "cosine":
            total = solver.iterations * solver.updates_per_pass(self.run.objective.rows)
            worked = rf"{num(solver.learning_rate)} \cdot \dfrac{{1 + \cos({self.done} \pi / {total})}}{{2}} = {rate}"
            yield Line("Learning rate", r"\eta = \eta_0 \cdot \dfrac{1 + \cos(t \pi / T)}{2}", worked)

    def _memory(self, g: Floats) -> Iterator[Line]:
        solver, old, new = self.run.experiment.solver, self.update.memory_before, self.update.memory_after
        if old is None or new is None:
            return
        (v, s), (v_new, s_new) = old[:, self.k], new[:, self.k]
        if solver.optimizer == "momentum":
            yield Line(
                "Velocity",
                r"v \leftarrow \beta v + g",
                rf"{num(solver.momentum)} \cdot {vector(v)} + {vector(g)} = {vector(v_new)}",
            )
        elif solver.optimizer == "adam":
            for title, name, i, beta, power, was, now in (
                ("Mean gradient", "m", 1, kernels.ADAM_BETA1, 1, v, v_new),
                ("Mean squared gradient", "s", 2, kernels.ADAM_BETA2, 2, s, s_new),
            ):
                formula = (
                    rf"{name} \leftarrow \beta_{i} {name} + (1 - \beta_{i}) g{'^2' * (power == 2)},\allowbreak\quad "
                    rf"\hat {name} = {name} / (1 - \beta_{i}^t)"
                )
                worked = rf"{num(beta)} \cdot {vector(was)} + {num(1 - beta)} \cdot {vector(g**power)} = {vector(now)}"
                yield Line(
                    title,
                    formula,
                    rf"{worked},\allowbreak\quad \hat {name} = {vector(now / (1 - beta ** (self.done + 1)))}",
                )
