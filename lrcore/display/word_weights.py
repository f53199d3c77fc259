"""What stands in for the coefficient table of a model of words: the run's own weights, for the page and the report."""

import numpy as np
import pandas as pd

from lrcore.analysis.contributions import score_parts
from lrcore.display import formats
from lrcore.grammar import counted
from lrcore.model import Floats
from lrcore.predictor import Predictor
from lrcore.run import Run

MOST_TELLING = 15  # words for each class


def description(run: Run) -> str:
    words = counted(sum(len(text.words) for text in run.dataset.terms.vocabularies), "word")
    return (
        f"A coefficient table makes no sense for {words}: words usually separate the classes, which leaves no "
        "standard errors or p-values. "
        "These are the run's own weights. A word adds its weight to the score of each message that holds it."
    )


def every_word(run: Run) -> pd.DataFrame:
    """Heaviest first. Two classes have one score between them, which is the second's."""
    train, terms, first = run.dataset.train, run.dataset.terms, len(run.dataset.terms.centre)
    words = pd.DataFrame(
        {
            "column": terms.features[first:],
            "word": [word for text in terms.vocabularies for word in text.words],
            f"training_{run.dataset.unit}s": (train.counts @ train.X)[first:].astype(int),
        }
    )
    by_class = [
        words.assign(**{"class": label, "weight": weights[1 + first :]}).sort_values(
            "weight", ascending=False, kind="stable"
        )
        for label, weights in zip(_scored_classes(run), run.weights, strict=True)
    ]
    return pd.concat(by_class, ignore_index=True)


def most_telling(run: Run) -> dict[str, pd.DataFrame]:
    """For each class, a table of the words that speak for it most."""
    words, classes = every_word(run), run.dataset.class_names
    if len(classes) == 2:
        sides = [words[words["weight"] < 0].iloc[::-1], words[words["weight"] > 0]]
    else:
        sides = [words[(words["class"] == label) & (words["weight"] > 0)] for label in run.dataset.classes]
    return {name: _shown(side.head(MOST_TELLING), run.dataset.unit) for name, side in zip(classes, sides, strict=True)}


def other_terms(run: Run) -> pd.DataFrame:
    """The intercept, and any numbers and categories, in the units that they are scaled to."""
    terms = run.dataset.terms
    names = ["intercept", *terms.names[: len(terms.centre)]]
    weights = np.vectorize(formats.number)(run.weights[:, : len(names)], 4)
    columns = {f"Weight for {label}": row for label, row in zip(_scored_classes(run), weights, strict=True)}
    return pd.DataFrame({"Term": names, **columns})


def parts_by_word(model: Predictor, x: Floats, label: int) -> pd.Series:
    """`score_parts`, with each message's part split into its words."""
    terms = model.terms
    by_term = pd.Series(model.weights[label if len(model.classes) > 2 else 0, 1:] * x, terms.names)
    words = by_term.iloc[len(terms.centre) :]
    others = score_parts(model, x, label).drop([text.name for text in terms.vocabularies])
    return pd.concat([words[words != 0], others])


def _scored_classes(run: Run) -> tuple[str, ...]:
    return run.dataset.classes[-len(run.weights) :]


def _shown(words: pd.DataFrame, unit: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Word": words["word"],
            "Column": words["column"],
            "Weight": words["weight"].map(formats.number),
            f"Training {unit}s": words[f"training_{unit}s"].map("{:,}".format),
        }
    )
