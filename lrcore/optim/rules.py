"""The update rules of gradient descent, for one weight.

A rule turns the weight's gradient g into a direction, and remembers what it needs in a state that starts as zeros.
`t` counts the updates before this one, and `beta` is the Momentum setting.
"""

from typing import NamedTuple

from numpy import sqrt

from lrcore.model import Real
from lrcore.model.compiling import formula
from lrcore.model.formulas import shrink

BETA1, BETA2 = 0.9, 0.999  # how much of its two averages Adam keeps
DECAY = 0.9  # how much of its average RMSProp keeps
EPSILON = 1e-8  # keeps a division away from 0


@formula
def step(w: Real, rate: float, direction: Real) -> Real:
    """Every rule ends in a step against its direction."""
    return w - rate * direction


class Debt(NamedTuple):
    owed: Real
    taken: Real


@formula
def owing(owed: float, rate: float, l1: float) -> float:
    """Each update adds this much to what a weight owes the L1 penalty."""
    return owed + rate * l1


@formula
def proximal(w: float, old: Debt, rate: float, l1: float) -> tuple[float, Debt]:
    """The L1 penalty, after a step. A run on all rows forgets its debt, so it shrinks w by rate * l1.

    One noisy row would kick a weight off 0 again. So a noisy run gives back what it has taken, and shrinks by all
    that is owed so far: the cumulative penalty of Tsuruoka, Tsujii and Ananiadou.
    """
    owed = owing(old.owed, rate, l1)
    unshrunk = w + old.taken
    shrunk = shrink(unshrunk, owed)
    return shrunk, Debt(owed, unshrunk - shrunk)


class Nothing(NamedTuple):
    pass


@formula
def plain(g: Real, old: Nothing, t: float, beta: float) -> tuple[Real, Nothing]:
    return g, old


class Velocity(NamedTuple):
    v: Real


@formula
def momentum(g: Real, old: Velocity, t: float, beta: float) -> tuple[Real, Velocity]:
    v = beta * old.v + g
    return v, Velocity(v)


@formula
def nesterov(g: Real, old: Velocity, t: float, beta: float) -> tuple[Real, Velocity]:
    v, new = momentum(g, old, t, beta)
    return g + beta * v, new


class Squares(NamedTuple):
    s: Real


@formula
def adagrad(g: Real, old: Squares, t: float, beta: float) -> tuple[Real, Squares]:
    s = old.s + g**2
    return g / (sqrt(s) + EPSILON), Squares(s)


@formula
def rmsprop(g: Real, old: Squares, t: float, beta: float) -> tuple[Real, Squares]:
    s = DECAY * old.s + (1 - DECAY) * g**2
    return g / (sqrt(s) + EPSILON), Squares(s)


class Averages(NamedTuple):
    m: Real
    s: Real
    m_hat: Real
    s_hat: Real


@formula
def adam(g: Real, old: Averages, t: float, beta: float) -> tuple[Real, Averages]:
    m = BETA1 * old.m + (1 - BETA1) * g
    s = BETA2 * old.s + (1 - BETA2) * g**2
    m_hat = m / (1 - BETA1 ** (t + 1))
    s_hat = s / (1 - BETA2 ** (t + 1))
    return m_hat / (sqrt(s_hat) + EPSILON), Averages(m, s, m_hat, s_hat)
