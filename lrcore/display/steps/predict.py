"""From a row's features to its probabilities."""

from collections.abc import Iterator

import numpy as np

from lrcore.data.words import Vocabulary, words_of
from lrcore.display.steps import features
from lrcore.display.steps.arithmetic import Number, Term, equation, exp
from lrcore.display.steps.lines import LONGEST, SHORT, Line, Walk
from lrcore.grammar import counted, shortened
from lrcore.model import formulas

SURE = 1e-3  # a probability this close to 1 is written as 1 - p
LARGE_SCORE = 200  # a calculator cannot raise e to much more
SHORT_MESSAGE = 30  # terms of a score that are written out, so that most messages show every word
LONGEST_MESSAGE = 2000  # characters


def lines(walk: Walk) -> Iterator[Line]:
    if walk.words:
        yield _words(walk)
    yield from features.lines(walk)
    yield _score(walk)
    yield _softmax(walk) if walk.softmax else _sigmoid(walk)


def _words(walk: Walk) -> Line:
    sums = []
    for text in walk.run.dataset.terms.vocabularies:
        message, present = walk.messages[text.name], walk.words[text.name]
        sums += [
            (text.name, shortened(message, LONGEST_MESSAGE).strip() or "(empty)"),
            ("1, present", _quoted(list(present)) or "no word"),
            ("0, absent", f"{len(text.words) - len(present):,} of the vocabulary's {counted(len(text.words), 'word')}"),
        ]
        if unknown := text.unknown_in(message):
            sums.append(("not in the vocabulary", _quoted(unknown)))
    meaning = (
        "Each word of the vocabulary is a feature: 1 if it is present in the message, however often, and 0 if not. "
        "The order of the words plays no part."
    )
    formula = r"x_{\text{word}} = 1 \text{ or } 0"
    return Line("words", "The message", formula, meaning, (words_of, Vocabulary.present_in), sums)


def _quoted(words: list[str]) -> str:
    listed = ", ".join(f"“{word}”" for word in words[:LONGEST])
    return listed if len(words) <= LONGEST else f"{listed} and {len(words) - LONGEST:,} more"


def _score(walk: Walk) -> Line:
    x, weights = np.append(1.0, walk.row.x), walk.update.before
    short = SHORT_MESSAGE if walk.words else SHORT

    def feature(j: int) -> Number:
        return Number(x[j], walk.names[j] if walk.words else "")

    def working(w: np.ndarray) -> Term:
        return walk.added_up(
            "z", w * x, lambda j: Number(w[j]) * feature(j) if j else Number(w[0]), walk.followed, short
        )

    sums = [(class_name(walk, k, "z"), equation(working(weights[k]), walk.row.z[k])) for k in classes(walk, "z")]
    if walk.softmax:
        meaning = "Each class weighs the features in its own way. The highest score is the prediction."
    else:
        meaning = "The intercept, plus each feature times its weight. Above 0 the model leans to class 1."
    if walk.words:
        meaning += " A word that is present adds its weight. The absent ones add 0, so they are left out."
    formula = rf"z{walk.sub} = b{walk.sub} + w{walk.sub} \cdot x"
    is_cut = len(weights) > SHORT or len(walk.followed) > short
    return Line("z", "Score", formula, meaning, (formulas.score,), sums, shortened=is_cut)


def _sigmoid(walk: Walk) -> Line:
    (z,), (p,), (not_p,) = walk.row.z, walk.row.p, walk.row.not_p
    name = walk.run.dataset.class_names[1]
    meaning = "The sigmoid squeezes the score into a probability for class 1."
    sums = [(f"p({name})", equation(1 / (1 + exp(-z)), p))]
    if not_p < SURE:
        meaning += " Here it is so near 1 that $1 - p = 1 / (1 + e^z)$ is shown instead."
        sums = [(f"1 − p({name})", equation(1 / (1 + exp(z)), not_p))]
    return Line("p", "Probability", r"p = \dfrac{1}{1 + e^{-z}}", meaning, (formulas.sigmoid,), sums)


def _softmax(walk: Walk) -> Line:
    row, sums = walk.row, []
    meaning = "Softmax makes every score positive, and shares a probability of 1 out in proportion."
    powers, values = exponentials(walk)
    if abs(row.z).max() > LARGE_SCORE:
        meaning += " The highest score is first taken off them all, which changes no share."
    everything = walk.added_up("p", values, powers.__getitem__)
    for k in classes(walk, "p"):
        if row.not_p[k] < SURE:
            others = walk.added_up("p", np.delete(values, k), (powers[:k] + powers[k + 1 :]).__getitem__)
            sums.append((f"1 − {class_name(walk, k, 'p')}", equation(others / everything, row.not_p[k])))
        else:
            sums.append((class_name(walk, k, "p"), equation(powers[k] / everything, row.p[k])))
    formula = r"p_k = \dfrac{e^{z_k}}{\sum_j e^{z_j}}"
    return Line("p", "Probabilities", formula, meaning, (formulas.softmax,), sums, shortened=len(values) > SHORT)


def exponentials(walk: Walk) -> tuple[list[Term], np.ndarray]:
    """e to the power of each score, as working and as values."""
    z = walk.row.z
    if abs(z).max() > LARGE_SCORE:
        return [exp(Number(score) - z.max()) for score in z], np.exp(z - z.max())
    return [exp(score) for score in z], np.exp(z)


def classes(walk: Walk, line: str) -> list[int]:
    """Those that a line shows, always with the followed one and the row's own."""
    if not walk.softmax:
        return [0]
    return sorted({*walk.first(line, len(walk.row.z)), walk.k, walk.row.label})


def class_name(walk: Walk, k: int, symbol: str) -> str:
    return f"{symbol}({walk.run.dataset.class_names[k]})" if walk.softmax else {"z": "score", "r": "residual"}[symbol]
