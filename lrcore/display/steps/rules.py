"""The words for each update rule. Its arithmetic comes from the rule itself."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lrcore.optim import rules


class Words(NamedTuple):
    title: str
    formula: str
    meaning: str


class RuleWords(NamedTuple):
    symbol: str  # of the direction
    lines: dict[str, Words]  # for each field of the state, and for "direction" if that is something more


_VELOCITY = Words(
    "Velocity",
    r"v \leftarrow \beta v + g",
    "Most of the last direction carries on, so steps gather speed along a valley and cancel across it.",
)
_BY_USUAL_SIZE = Words(
    "Direction",
    r"d = \dfrac{g}{\sqrt{s} + \epsilon}",
    r"A weight whose gradients have been large takes smaller steps. A tiny $\epsilon$ keeps the division away from 0.",
)

WORDS: dict[Callable[..., Any], RuleWords] = {
    rules.plain: RuleWords("g", {}),
    rules.momentum: RuleWords("v", {"v": _VELOCITY}),
    rules.nesterov: RuleWords(
        "d",
        {
            "v": _VELOCITY,
            "direction": Words("Look ahead", r"d = g + \beta v", "The step already allows for the next velocity."),
        },
    ),
    rules.adagrad: RuleWords(
        "d",
        {
            "s": Words("Sum of squares", r"s \leftarrow s + g^2", "It only grows, so the steps shrink by themselves."),
            "direction": _BY_USUAL_SIZE,
        },
    ),
    rules.rmsprop: RuleWords(
        "d",
        {
            "s": Words(
                "Mean square",
                r"s \leftarrow \rho s + (1 - \rho) \, g^2",
                "A running average of the squared gradient. It forgets, so the steps do not die away.",
            ),
            "direction": _BY_USUAL_SIZE,
        },
    ),
    rules.adam: RuleWords(
        "d",
        {
            "m": Words(
                "Mean gradient",
                r"m \leftarrow \beta_1 m + (1 - \beta_1) \, g",
                "A running average of the gradient, in which noise cancels.",
            ),
            "s": Words(
                "Mean square",
                r"s \leftarrow \beta_2 s + (1 - \beta_2) \, g^2",
                "A running average of its square, which measures how large this weight's gradients are.",
            ),
            "m_hat": Words(
                "Correct the mean",
                r"\hat m = m \,/\, (1 - \beta_1^{\,t + 1})",
                "The average began at 0, so it is too small until it has seen enough updates.",
            ),
            "s_hat": Words(
                "Correct the square",
                r"\hat s = s \,/\, (1 - \beta_2^{\,t + 1})",
                "The same for the square, which needs far more of them.",
            ),
            "direction": Words(
                "Direction",
                r"d = \dfrac{\hat m}{\sqrt{\hat s} + \epsilon}",
                r"Each gradient is measured against its usual size. A tiny $\epsilon$ keeps the division away from 0.",
            ),
        },
    ),
}
