"""A run judged on rows that were held out from the fit, for the page and the report."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis import metrics
from lrcore.analysis.validation import HeldOut
from lrcore.display import formats
from lrcore.display.figures import evaluation
from lrcore.display.figures.style import Figure
from lrcore.model import Floats, Ints
from lrcore.predictor import decide


@dataclass(frozen=True, eq=False)
class Assessment:
    """What does not depend on the threshold is worked out once."""

    classes: tuple[str, ...]
    y: Ints
    p: Floats
    log_loss: float
    baseline: float
    rankings: dict[int, metrics.Ranking]
    cross_validated: bool

    @classmethod
    def of(cls, rows: HeldOut, classes: tuple[str, ...]) -> "Assessment":
        y, p = rows.y, rows.p
        rankings = {k: ranking for k in _judged(classes) if (ranking := metrics.ranking(y == k, p[:, k]))}
        return cls(classes, y, p, rows.log_loss, rows.baseline, rankings, cross_validated=rows.folds > 0)

    def headlines(self, threshold: float) -> list[tuple[str, str, str]]:
        """Label, value and note."""
        confusion = metrics.confusion(self.y, self.p, threshold)
        low, high = confusion.interval()
        per_class, two = confusion.per_class(), len(self.classes) == 2
        shares, whose = (
            (per_class.iloc[1], "of the positive class") if two else (per_class.mean(skipna=False), "mean over classes")
        )
        return [
            (
                "Cross-validated accuracy" if self.cross_validated else "Accuracy",
                formats.percent(confusion.accuracy),
                f"{confusion.correct:,} of {confusion.rows:,}; 95% interval {low:.1%} to {high:.1%}",
            ),
            ("Majority baseline", formats.percent(self.baseline), "always the commonest class"),
            ("Precision", formats.percent(shares["precision"]), whose),
            ("Recall", formats.percent(shares["recall"]), whose),
            ("F1", formats.number(shares["f1"]), whose),
            ("Log-loss", formats.loss(self.log_loss), "lower is better"),
        ]

    def per_class(self, threshold: float) -> pd.DataFrame:
        shares = metrics.confusion(self.y, self.p, threshold).per_class()
        ranked = [self.rankings.get(k) for k in _judged(self.classes)]
        shares = shares.iloc[_judged(self.classes)]
        return pd.DataFrame(
            {
                "Class": [self.classes[k] for k in shares.index],
                "Rows" if self.cross_validated else "Test rows": [f"{rows:,}" for rows in shares["rows"]],
                "Precision": list(map(formats.percent, shares["precision"])),
                "Recall": list(map(formats.percent, shares["recall"])),
                "F1": list(map(formats.number, shares["f1"])),
                "ROC AUC": [formats.number(ranking.auc if ranking else np.nan) for ranking in ranked],
                "Average precision": [
                    formats.number(ranking.average_precision if ranking else np.nan) for ranking in ranked
                ],
            }
        )

    def confident_mistakes(self, threshold: float, most: int) -> tuple[Ints, Ints]:
        """The places of the rows that are surest of a wrong class, surest first, and those classes."""
        guesses = decide(self.p, threshold)
        wrong = np.flatnonzero(guesses != self.y)
        confidence = self.p[wrong, guesses[wrong]]
        surest = wrong[np.argsort(-confidence, kind="stable")[:most]]
        return surest, guesses[surest]

    def figures(self, threshold: float) -> list[Figure]:
        confusion = metrics.confusion(self.y, self.p, threshold)
        bins = {k: metrics.calibration(self.y == k, self.p[:, k]) for k in _judged(self.classes)}
        ranked = evaluation.ranking_charts(self.rankings, confusion, self.classes)
        return [
            evaluation.confusion_chart(confusion, self.classes),
            *ranked,
            evaluation.calibration_chart(bins, self.classes),
        ]


def _judged(classes: tuple[str, ...]) -> list[int]:
    return [1] if len(classes) == 2 else list(range(len(classes)))
