"""A run's prediction for every row of its table, in agreement with how the run is judged."""

import numpy as np
import pandas as pd

from lrcore.analysis.validation import HeldOut
from lrcore.data.cases import Cases
from lrcore.data.selection import counting_columns
from lrcore.model import Floats, Ints
from lrcore.predictor import decide
from lrcore.reading.table import Table
from lrcore.run import Run

STAND_IN = "; scored as the commonest category"


def predictions(run: Run, table: Table, threshold: float, judged: HeldOut | None = None) -> pd.DataFrame:
    """The columns of `Predictor.predict`, and `split`. If `judged` has folds, their predictions follow.

    With counts, a row's cases may lie on both sides of the split and in several folds, so each part says how many.
    """
    dataset = run.dataset
    scored = run.predictor(threshold).predict(table.frame).reset_index(drop=True)
    train, test = dataset.train, dataset.test

    # A saved model declines a row with an unseen category. Among the test rows it counts, so it needs its answer.
    declined = scored["prediction"].isna().to_numpy()[test.ids]
    if declined.any():
        answers = _answers(dataset.classes, test.ids[declined], run.probabilities(test)[declined], threshold)
        scored.loc[answers.index, answers.columns] = answers
        scored.loc[answers.index, "flag"] += STAND_IN

    split = np.full(len(scored), "not used", dtype=object)
    split[train.ids[train.ids >= 0]] = "train"
    split[test.ids] = np.where(split[test.ids] == "train", "train and test", "test")
    scored["split"] = split

    if dataset.counted:
        scored = scored.join(_counted_parts(run, table, threshold, judged))
    elif judged and judged.folds:
        scored["fold"] = pd.Series(judged.fold, judged.ids, dtype="Int64")
        scored = scored.join(_answers(dataset.classes, judged.ids, judged.p, threshold).add_prefix("out-of-fold "))
    return scored.set_axis(table.frame.index)


def _counted_parts(run: Run, table: Table, threshold: float, judged: HeldOut | None) -> pd.DataFrame:
    """Each row's cases in training, in the test and in each fold, with that fold's answer."""
    dataset, rows = run.dataset, len(table.frame)
    _, out_of = counting_columns(table, run.experiment.preparation)

    def counts(cases: Cases) -> pd.DataFrame:
        columns = {"cases": cases}
        if out_of:  # a row has cases of both classes
            columns[f"cases of {dataset.classes[1]}"] = cases.take(cases.y == 1)
        sums = {name: np.bincount(part.ids, part.counts, rows) for name, part in columns.items()}
        return pd.DataFrame(sums).astype(np.int64)

    parts = [counts(dataset.train.cases.take(dataset.train.ids >= 0)).add_prefix("train ")]
    if run.has_test_rows:
        parts.append(counts(dataset.test.cases).add_prefix("test "))
    if judged:
        for number in range(1, judged.folds + 1):
            own = judged.fold == number
            answers = _answers(dataset.classes, judged.ids[own], judged.p[own], threshold)
            parts.append(counts(judged.cases.take(own)).join(answers).add_prefix(f"out-of-fold {number} "))
    return pd.concat(parts, axis="columns")


def _answers(classes: tuple[str, ...], ids: Ints, p: Floats, threshold: float) -> pd.DataFrame:
    """One line for each row, even if it has cases of two classes."""
    labels = [classes[k] for k in decide(p, threshold)]
    shares = {f"p({label})": p[:, k] for k, label in enumerate(classes)}
    answers = pd.DataFrame({"prediction": labels, **shares}, index=ids)
    return answers[~answers.index.duplicated()]
