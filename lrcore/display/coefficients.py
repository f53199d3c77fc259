"""A coefficient table's fit, put into words, for the page, the report and notebooks."""

from lrcore.analysis.findings import CollinearColumns, SeparatedClasses
from lrcore.analysis.inference import SUGGESTED_L2
from lrcore.analysis.summary import Summary
from lrcore.display import formats
from lrcore.display.findings import note
from lrcore.grammar import class_name

NAMED_REDUNDANT = 2  # more would crowd the description, and the table marks them
METHODS = {
    "ordinary": "An unpenalised maximum-likelihood fit",
    "firth": "A fit by Firth's method, with Wald intervals",
    "l2": f"A fit with an L2 penalty of {SUGGESTED_L2} on z-scores, which shrinks the coefficients and leaves no "
    "p-values",
    "none": "No estimate exists for an unpenalised fit",
}


def origin(summary: Summary, with_test_rows: bool) -> str:
    """How it was fitted, and on what."""
    method, unit = METHODS[summary.method], summary.unit
    if with_test_rows:
        return f"{method}, on all {summary.n_rows:,} complete {unit}s of the table, test {unit}s included."
    return f"{method}, on {summary.n_rows:,} training {unit}s."


def scope(summary: Summary) -> list[str]:
    """Which odds are modelled, and what was left out."""
    if summary.positive is not None:
        return [f"It models {odds_of(summary, summary.positive)}.", *fit_notes(summary)]
    return [f"Each class is compared with {summary.reference}.", *fit_notes(summary)]


def fit_notes(summary: Summary) -> list[str]:
    """What was left out of the fit."""
    notes = []
    for finding in summary.findings:
        if isinstance(finding, CollinearColumns) and len(finding.columns) > NAMED_REDUNDANT and summary.predictor:
            notes.append(f"{len(finding.columns):,} terms are dropped as redundant.")
        elif not isinstance(finding, SeparatedClasses):
            notes.append(note(finding))
    return notes


def fit_statistics(summary: Summary) -> list[tuple[str, str, str]]:
    own, null = (formats.fixed(value, ",.2f") for value in (summary.log_likelihood, summary.null_log_likelihood))
    lines = [("Log-likelihood", own, f"intercept alone: {null}")]
    if summary.method != "ordinary":
        return lines
    return [
        *lines,
        (
            "Likelihood ratio",
            f"{summary.lr_statistic:,.2f}",
            f"{summary.lr_degrees} df, {formats.p_is(summary.lr_p_value)}",
        ),
        ("AIC", f"{summary.aic:,.1f}", "lower is better"),
        ("BIC", f"{summary.bic:,.1f}", "lower is better"),
        ("McFadden's R²", f"{summary.mcfadden_r2:.3f}", "0 is the intercept alone"),
    ]


def outcome(summary: Summary, label: object) -> str:
    """A class, for the middle of a sentence. Its name may be any kind of word, so it is quoted."""
    name = class_name(summary.target, label)
    return f"“{name}”" if name == str(label) else name


def odds_of(summary: Summary, label: object) -> str:
    name = outcome(summary, label)
    if summary.positive is None:
        return f"the odds of {name} against {outcome(summary, summary.design.classes.labels[0])}"
    return f"the odds of {name}"
