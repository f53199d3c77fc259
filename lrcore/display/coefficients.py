"""A coefficient table put into words, for the page, the report and notebooks."""

import numpy as np
import pandas as pd

from lrcore.analysis.findings import SeparatedClasses
from lrcore.analysis.inference import SUGGESTED_L2
from lrcore.analysis.summary import Summary
from lrcore.display import formats
from lrcore.display.findings import note
from lrcore.grammar import class_name, counted

METHODS = {
    "ordinary": "An unpenalised maximum-likelihood fit",
    "firth": "A fit by Firth's method, with Wald intervals",
    "l2": f"A fit with an L2 penalty of {SUGGESTED_L2} on z-scores, which shrinks the coefficients and leaves no "
    "p-values",
    "none": "No estimate exists for an unpenalised fit",
}


def description(summary: Summary, with_test_rows: bool) -> str:
    method = METHODS[summary.method]
    if with_test_rows:
        sentences = [f"{method}, on all {summary.n_rows:,} complete rows of the table, test rows included."]
    else:
        sentences = [f"{method}, on {summary.n_rows:,} training rows."]
    return " ".join(sentences + scope(summary))


def scope(summary: Summary) -> list[str]:
    """Which odds are modelled, and what was left out."""
    if summary.positive is not None:
        return [f"It models {odds_of(summary, summary.positive)}.", *fit_notes(summary)]
    return [f"Each class is compared with {summary.reference}.", *fit_notes(summary)]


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
        ("Likelihood ratio", f"{summary.lr_statistic:,.2f}", _likelihood_ratio_test(summary)),
        ("AIC", f"{summary.aic:,.1f}", "lower is better"),
        ("BIC", f"{summary.bic:,.1f}", "lower is better"),
        ("McFadden's R²", f"{summary.mcfadden_r2:.3f}", "0 is the intercept alone"),
    ]


def _likelihood_ratio_test(summary: Summary) -> str:
    p = formats.p_value(summary.lr_p_value)
    if summary.lr_p_value >= 0.001:
        return f"{summary.lr_degrees} df, p = {p}"
    return f"{summary.lr_degrees} df, p {p}"  # "p < 0.001"


def coefficient_table(summary: Summary) -> pd.DataFrame:
    terms = summary.terms.reset_index()
    table = pd.DataFrame({name.capitalize(): terms[name].astype(str) for name in summary.terms.index.names})
    table["Coefficient"] = [formats.number(value, 4) for value in terms["coef"]]
    if summary.method != "l2":
        table["Std. error"] = [formats.number(value, 4) for value in terms["std_err"]]
        table["z"], table["p"] = (
            [f"{z:.2f}".replace("-", "−") for z in terms["z"]],
            list(map(formats.p_value, terms["p_value"])),
        )
        table["95% interval"] = [
            f"{formats.number(low)} to {formats.number(high)}"
            for low, high in zip(terms["ci_low"], terms["ci_high"], strict=True)
        ]
    table["Odds ratio"] = [formats.number(value, 4) for value in terms["odds_ratio"]]
    return table


def class_terms(summary: Summary) -> dict[str, pd.DataFrame]:
    """The terms of each class but the reference."""
    if summary.positive is not None:
        return {str(summary.positive): summary.terms}
    return {str(label): terms.droplevel(0) for label, terms in summary.terms.groupby(level=0, sort=False)}


def odds_of(summary: Summary, label: object) -> str:
    name = class_name(summary.target, label)
    if summary.positive is None:
        return f"the odds of {name} against {summary.reference}"
    return f"the odds of {name}"


def term_sentences(summary: Summary, label: str) -> list[str]:
    if not summary.predictor:
        return []
    columns, terms, odds = summary.predictor.terms, class_terms(summary)[label], odds_of(summary, label)
    sentences = [
        f"With every number at 0 and every category at its reference, {odds} are "
        f"{formats.number(terms['odds_ratio'].iloc[0])}."
    ]
    for name, term in terms.iloc[1:].iterrows():
        place = columns.inputs.index(name if name in columns.inputs else "intercept")
        column, unit = columns.owners[place], _round_step(columns.centre[place], columns.spread[place])
        if column.levels:
            cause = f"{name}, compared with {column.levels[0]},"
        elif summary.predictor.schema[column.name].kind == "date":
            unit = max(unit, 1)
            cause = f"Each {counted(round(unit), 'day')} later in {name}"
        else:
            cause = f"Each {formats.number(unit)} more of {name}"
        ratio, low, high = (
            formats.number(value)
            for value in np.exp(np.clip(unit * term[["coef", "ci_low", "ci_high"]].to_numpy(float), -700, 700))
        )
        if summary.method == "l2":
            sentences.append(f"{cause} multiplies {odds} by {ratio}.")
        elif term["p_value"] >= 0.05:
            sentences.append(f"{cause} multiplies {odds} by {ratio} ({low} to {high}; it may have no effect).")
        else:
            sentences.append(f"{cause} multiplies {odds} by {ratio} ({low} to {high}).")
    return sentences


def _round_step(mean: float, spread: float) -> float:
    """A power of ten near the column's spread; 1 for a column of 0s and 1s, whose variance is mean * (1 - mean)."""
    return 1.0 if np.isclose(spread**2, mean * (1 - mean), atol=0) else 10.0 ** round(np.log10(spread) - 0.2)
