"""A run's prediction for every row of its table, in agreement with how the run is judged."""

import numpy as np
import pandas as pd

from lrcore.analysis.validation import HeldOut
from lrcore.model import Floats, Ints
from lrcore.predictor import decide
from lrcore.reading.table import Table
from lrcore.run import Run

STAND_IN = "; scored as the commonest category"


def predictions(run: Run, table: Table, threshold: float, judged: HeldOut | None = None) -> pd.DataFrame:
    """The columns of `Predictor.predict`, and `split`. If `judged` has folds, their predictions follow."""
    dataset = run.dataset
    scored = run.predictor(threshold).predict(table.frame).reset_index(drop=True)

    # A saved model declines a row with an unseen category. Among the test rows it counts, so it needs its answer.
    declined = scored["prediction"].isna().to_numpy()[dataset.test.ids]
    ids = dataset.test.ids[declined]
    if len(ids):
        answers = _answers(dataset.classes, ids, run.probabilities(dataset.test)[declined], threshold)
        scored.loc[ids, answers.columns] = answers
        scored.loc[ids, "flag"] += STAND_IN

    split = np.full(len(scored), "not used", dtype=object)
    split[dataset.train.ids[dataset.train.ids >= 0]] = "train"
    split[dataset.test.ids] = "test"
    scored["split"] = split

    if judged and judged.folds:
        scored["fold"] = pd.Series(judged.fold, judged.ids, dtype="Int64")
        scored = scored.join(_answers(dataset.classes, judged.ids, judged.p, threshold).add_prefix("out-of-fold "))
    return scored.set_axis(table.frame.index)


def _answers(classes: tuple[str, ...], ids: Ints, p: Floats, threshold: float) -> pd.DataFrame:
    labels = [classes[k] for k in decide(p, threshold)]
    shares = {f"p({label})": p[:, k] for k, label in enumerate(classes)}
    return pd.DataFrame({"prediction": labels, **shares}, index=ids)
