"""What static/words.js needs to show a model of words: a message to begin with, and the worst mistakes."""

import numpy as np

from lrcore.analysis.metrics import judged_rows
from lrcore.data.prepare import Dataset, Rows
from lrcore.data.words import WORD
from lrcore.display.figures.sample import Scene
from lrcore.grammar import shortened
from lrcore.model import Floats
from lrcore.model.scores import outcome, scores

MOST_MISTAKES = 6
LONGEST = 400  # characters of a message that are shown
USUAL_WORDS = 12  # in the message to begin with
CANDIDATES = 200  # rows among which it is chosen


def panel(dataset: Dataset, weights: Floats) -> Scene | None:
    """`weights` has a matrix for each frame. None if no term is a word."""
    if not dataset.texts:
        return None
    judged = judged_rows(dataset)
    others = len(dataset.terms.centre)
    return {
        "id": str(hash((*dataset.texts, *dataset.classes))),
        "pattern": WORD,
        "example": _messages(dataset, _example(judged, weights[-1])),
        "average": dataset.train.counts @ dataset.train.X[:, :others] / dataset.train.cases.total,
        "part": "test" if judged is dataset.test else "training",
        "rows": judged.cases.total,
        **_mistakes(dataset, judged, weights),
    }


def _messages(dataset: Dataset, row: int) -> list[str]:
    return [shortened(messages[row], LONGEST) for messages in dataset.texts.values()]


def _example(rows: Rows, weights: Floats) -> int:
    """A message of a handy length, if possible one of the last class that the model gets right."""
    X, y = rows.X[:CANDIDATES], rows.y[:CANDIDATES]
    is_wrong = outcome(scores(X, weights)).guesses != y
    best = np.lexsort([abs((X != 0).sum(axis=1) - USUAL_WORDS), -y, is_wrong])[0]
    return int(rows.ids[best])


def _mistakes(dataset: Dataset, rows: Rows, weights: Floats) -> Scene:
    """At each frame, how many there are, and those with the highest loss."""
    counts, worst = [], []
    messages: dict[str, list[str]] = {}
    for frame in weights:
        losses, guesses = outcome(scores(rows.X, frame), rows.y)
        wrong = np.flatnonzero(guesses != rows.y)
        first = wrong[np.argsort(-losses[wrong], kind="stable")[:MOST_MISTAKES]]
        chances = np.exp(-losses[first])  # of the true class
        counts.append(rows.counts[wrong].sum())
        worst.append(
            [
                {"row": rows.ids[i], "label": rows.y[i], "guess": guesses[i], "p": p}
                for i, p in zip(first, chances, strict=True)
            ]
        )
        messages |= {str(row): _messages(dataset, row) for row in rows.ids[first]}
    return {"counts": counts, "worst": worst, "messages": messages}
