"""Has the model learned something about a rare class that a threshold of 0.5 hides?"""

import numpy as np

from lrcore.analysis.findings import Majority, RareClass
from lrcore.analysis.metrics import THRESHOLDS, commonest_class, confusion, judged_rows, ranking
from lrcore.run import Run

SELDOM = 0.25  # a class is seldom predicted if it is named less than this share as often as it occurs
LEAST_GAIN = 1.0  # in log-likelihood, over giving every case the same probability


def rare_class(run: Run, majority: Majority, loss: float) -> RareClass | None:
    """`loss` is the run's on the judged cases."""
    dataset = run.dataset
    if len(dataset.classes) > 2:
        return None
    rows, rare = judged_rows(dataset), 1 - commonest_class(dataset)
    p, sizes = run.probabilities(rows), rows.cases.by_class(2)
    predicted = int(confusion(rows.y, p, counts=rows.counts).counts[:, rare].sum())
    shares = dataset.train.cases.by_class(2) / dataset.train.cases.total
    gain = -loss * sizes.sum() - sizes @ np.log(shares)
    if not run.has_test_rows:  # AIC's price for the weights, which were fitted to these cases
        gain -= run.objective.size - 1
    if predicted >= SELDOM * sizes[rare] or gain < LEAST_GAIN:
        return None

    threshold = float(THRESHOLDS[abs(THRESHOLDS - shares[1]).argmin()])
    ranked = ranking(rows.y == 1, p[:, 1], rows.cases.weights)
    if ranked is None or ranked.auc <= 0.5:
        return None
    called_rare = confusion(rows.y, p, threshold, rows.counts).counts[:, rare] / sizes
    return RareClass(
        **vars(majority),
        rare=dataset.class_names[rare],
        share=float(sizes[rare] / sizes.sum()),
        predicted=predicted,
        auc=ranked.auc,
        threshold=threshold,
        recall=float(called_rare[rare]),
        false_rate=float(called_rare[1 - rare]),
    )
