"""A run judged on its test rows, and a coefficient table put into words, for the page and the report."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis import metrics
from lrcore.analysis.findings import SeparatedClasses
from lrcore.analysis.inference import Summary
from lrcore.model import Floats, Ints
from lrcore.run import Run
from lrcore.words import class_name
from pages.ui import text
from pages.ui.figures import evaluation
from pages.ui.figures.style import Figure
from pages.ui.wording import note


@dataclass(frozen=True, eq=False)
class Assessment:
    """What does not depend on the threshold is worked out once."""

    classes: tuple[str, ...]
    y: Ints
    p: Floats
    log_loss: float
    baseline: float
    rankings: dict[int, metrics.Ranking]

    @classmethod
    def of(cls, run: Run) -> "Assessment":
        classes, test = run.dataset.class_names, run.dataset.test
        p, log_loss = run.probabilities(test), run.test_log_loss
        rankings = {k: ranking for k in _judged(classes) if (ranking := metrics.ranking(test.y == k, p[:, k]))}
        return cls(classes, test.y, p, log_loss, metrics.baseline(run.dataset), rankings)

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
                "Accuracy",
                text.percent(confusion.accuracy),
                f"{confusion.correct:,} of {confusion.rows:,}; 95% interval {low:.1%} to {high:.1%}",
            ),
            ("Majority baseline", text.percent(self.baseline), "always the commonest class"),
            ("Precision", text.percent(shares["precision"]), whose),
            ("Recall", text.percent(shares["recall"]), whose),
            ("F1", text.number(shares["f1"]), whose),
            ("Log-loss", text.loss(self.log_loss), "lower is better"),
        ]

    def per_class(self, threshold: float) -> pd.DataFrame:
        shares = metrics.confusion(self.y, self.p, threshold).per_class()
        ranked = [self.rankings.get(k) for k in _judged(self.classes)]
        shares = shares.iloc[_judged(self.classes)]
        return pd.DataFrame(
            {
                "Class": [self.classes[k] for k in shares.index],
                "Test rows": [f"{rows:,}" for rows in shares["rows"]],
                "Precision": list(map(text.percent, shares["precision"])),
                "Recall": list(map(text.percent, shares["recall"])),
                "F1": list(map(text.number, shares["f1"])),
                "ROC AUC": [text.number(ranking.auc if ranking else np.nan) for ranking in ranked],
                "Average precision": [
                    text.number(ranking.average_precision if ranking else np.nan) for ranking in ranked
                ],
            }
        )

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


def fit_notes(summary: Summary) -> list[str]:
    """What was left out of the fit."""
    return [note(finding) for finding in summary.findings if not isinstance(finding, SeparatedClasses)]


def fit_statistics(summary: Summary) -> list[tuple[str, str, str]]:
    lines = [
        ("Log-likelihood", f"{summary.log_likelihood:,.2f}", f"intercept alone: {summary.null_log_likelihood:,.2f}")
    ]
    if summary.method != "ordinary":
        return lines
    return [
        *lines,
        (
            "Likelihood ratio",
            f"{summary.lr_statistic:,.2f}",
            f"{summary.lr_degrees} df, p {'= ' * (summary.lr_p_value >= 0.001)}{text.p_value(summary.lr_p_value)}",
        ),
        ("AIC", f"{summary.aic:,.1f}", "lower is better"),
        ("BIC", f"{summary.bic:,.1f}", "lower is better"),
        ("McFadden's R²", f"{summary.mcfadden_r2:.3f}", "0 is the intercept alone"),
    ]


def coefficient_table(summary: Summary) -> pd.DataFrame:
    terms = summary.terms.reset_index()
    table = pd.DataFrame({name.capitalize(): terms[name].astype(str) for name in summary.terms.index.names})
    table["Coefficient"] = [text.number(value, 4) for value in terms["coef"]]
    if summary.method != "l2":
        table["Std. error"] = [text.number(value, 4) for value in terms["std_err"]]
        table["z"], table["p"] = [f"{z:.2f}" for z in terms["z"]], list(map(text.p_value, terms["p_value"]))
        table["95% interval"] = [
            f"{text.number(low)} to {text.number(high)}"
            for low, high in zip(terms["ci_low"], terms["ci_high"], strict=True)
        ]
    table["Odds ratio"] = [text.number(value, 4) for value in terms["odds_ratio"]]
    return table


def class_terms(summary: Summary) -> dict[str, pd.DataFrame]:
    """The terms of each class but the reference."""
    if summary.positive is not None:
        return {str(summary.positive): summary.terms}
    return {str(label): terms.droplevel(0) for label, terms in summary.terms.groupby(level=0, sort=False)}


def odds_of(summary: Summary, label: object) -> str:
    against = f" against {summary.reference}" * (summary.positive is None)
    return f"the odds of {class_name(summary.target, label)}{against}"


def term_sentences(summary: Summary, label: str) -> list[str]:
    if not summary.predictor:
        return []
    columns, terms, odds = summary.predictor.terms, class_terms(summary)[label], odds_of(summary, label)
    sentences = [
        f"With every number at 0 and every category at its reference, {odds} are "
        f"{text.number(terms['odds_ratio'].iloc[0])}."
    ]
    for name, term in terms.iloc[1:].iterrows():
        place = columns.inputs.index(name if name in columns.inputs else "intercept")
        column, unit = columns.owners[place], _round_step(columns.centre[place], columns.spread[place])
        cause = (
            f"{name}, compared with {column.levels[0]},"
            if column.levels
            else f"Each {text.number(unit)} more of {name}"
        )
        ratio, low, high = (
            text.number(value)
            for value in np.exp(np.clip(unit * term[["coef", "ci_low", "ci_high"]].to_numpy(float), -700, 700))
        )
        interval = f" ({low} to {high}{'; it may have no effect' * int(term['p_value'] >= 0.05)})" * (
            summary.method != "l2"
        )
        sentences.append(f"{cause} multiplies {odds} by {ratio}{interval}.")
    return sentences


def _round_step(mean: float, spread: float) -> float:
    """A power of ten near the column's spread; 1 for a column of 0s and 1s, whose variance is mean * (1 - mean)."""
    return 1.0 if np.isclose(spread**2, mean * (1 - mean), atol=0) else 10.0 ** round(np.log10(spread) - 0.2)
