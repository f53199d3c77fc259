"""A run judged on rows that were held out from the fit, for the page and the report."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis import metrics
from lrcore.analysis.validation import HeldOut
from lrcore.display import formats
from lrcore.display.figures import evaluation
from lrcore.display.figures.style import Figure


@dataclass(frozen=True, eq=False)
class Verdict:
    """What can be said by counting the right and wrong answers."""

    rows: HeldOut
    classes: tuple[str, ...]

    def confusion(self, threshold: float) -> metrics.Confusion:
        return metrics.confusion(self.rows.y, self.rows.p, threshold, self.rows.cases.weights)

    def headlines(self, threshold: float) -> list[tuple[str, str, str]]:
        """Label, value and note."""
        confusion = self.confusion(threshold)
        low, high = confusion.interval()
        per_class, two = confusion.per_class(), len(self.classes) == 2
        shares, whose = (
            (per_class.iloc[1], "of the positive class") if two else (per_class.mean(skipna=False), "mean over classes")
        )
        return [
            (
                "Cross-validated accuracy" if self.rows.folds else "Accuracy",
                formats.percent(confusion.accuracy),
                f"{confusion.correct:,} of {confusion.rows:,}; 95% interval {low:.1%} to {high:.1%}",
            ),
            ("Majority baseline", formats.percent(self.rows.baseline), "always the commonest class"),
            ("Precision", formats.percent(shares["precision"]), whose),
            ("Recall", formats.percent(shares["recall"]), whose),
            ("F1", formats.number(shares["f1"]), whose),
            ("Log-loss", formats.loss(self.rows.log_loss), "lower is better"),
        ]

    def confusion_chart(self, threshold: float) -> Figure:
        return evaluation.confusion_chart(self.confusion(threshold), self.classes, self.rows.unit)


@dataclass(frozen=True, eq=False)
class Assessment(Verdict):
    """With the rankings, which take longer. They do not depend on the threshold, so they are worked out once."""

    rankings: dict[int, metrics.Ranking]

    @classmethod
    def of(cls, rows: HeldOut, classes: tuple[str, ...]) -> "Assessment":
        y, p, counts = rows.y, rows.p, rows.cases.weights
        rankings = {k: ranking for k in _judged(classes) if (ranking := metrics.ranking(y == k, p[:, k], counts))}
        return cls(rows, classes, rankings)

    def per_class(self, threshold: float) -> pd.DataFrame:
        shares = self.confusion(threshold).per_class()
        ranked = [self.rankings.get(k) for k in _judged(self.classes)]
        shares = shares.iloc[_judged(self.classes)]
        heading = f"{self.rows.unit.capitalize()}s" if self.rows.folds else f"Test {self.rows.unit}s"
        return pd.DataFrame(
            {
                "Class": [self.classes[k] for k in shares.index],
                heading: [f"{rows:,}" for rows in shares["rows"]],
                "Precision": list(map(formats.percent, shares["precision"])),
                "Recall": list(map(formats.percent, shares["recall"])),
                "F1": list(map(formats.number, shares["f1"])),
                "ROC AUC": [formats.number(ranking.auc if ranking else np.nan) for ranking in ranked],
                "Average precision": [
                    formats.number(ranking.average_precision if ranking else np.nan) for ranking in ranked
                ],
            }
        )

    def curves(self, threshold: float) -> list[Figure]:
        """ROC, precision against recall, and calibration."""
        y, p, counts = self.rows.y, self.rows.p, self.rows.counts
        bins = {k: metrics.calibration(y == k, p[:, k], counts) for k in _judged(self.classes)}
        ranked = evaluation.ranking_charts(self.rankings, self.confusion(threshold), self.classes)
        return [*ranked, evaluation.calibration_chart(bins, self.classes, self.rows.unit)]

    def figures(self, threshold: float) -> list[Figure]:
        return [self.confusion_chart(threshold), *self.curves(threshold)]


def _judged(classes: tuple[str, ...]) -> list[int]:
    return [1] if len(classes) == 2 else list(range(len(classes)))
