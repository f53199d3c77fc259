"""A coefficient table for a notebook. It has no scripts and suits any theme."""

from html import escape

from lrcore.analysis.findings import SeparatedClasses
from lrcore.analysis.summary import Summary
from lrcore.display import coefficients, markup
from lrcore.display.findings import separation_warning
from lrcore.display.meaning import checks
from lrcore.display.meaning.rows import sheet
from lrcore.display.meaning.table import table
from lrcore.grammar import counted

# The other two classes keep MathJax from reading a name with dollar signs as a formula.
_CLASSES = "lr-summary tex2jax_ignore mathjax_ignore"
_STYLE = """
.lr-summary .tiles { display: flex; flex-wrap: wrap; gap: 0.5em 2em; margin-top: 0.8em }
.lr-summary .tiles div { display: grid }
"""


def summary(fit: Summary) -> str:
    method = coefficients.METHODS[fit.method]
    if fit.method == "l2":  # the page's sentence names the page's own strength
        method = "A fit with an L2 penalty on z-scores, which shrinks the coefficients and leaves no p-values"
    sentences = [f"{method}, on {counted(fit.n_rows, fit.unit)}.", *coefficients.scope(fit)]
    parts = [_paragraph(f"Logistic regression for {fit.target}.", " ".join(sentences))]
    for finding in fit.findings:
        if isinstance(finding, SeparatedClasses):
            headline, evidence = separation_warning(finding)
            parts.append(_paragraph(f"{headline}:", evidence))
            if not fit.predictor:
                remedy = ", ".join(f"{name}={value}" for name, value in finding.fix.items())
                parts.append(f"<p><code>{remedy}</code> gives finite estimates.</p>")
    if fit.predictor:
        for check in checks.affordable(fit):
            headline, evidence, _ = checks.wording(check, fit)
            parts.append(_paragraph(f"{headline}.", evidence))
        parts.append(table(fit, sheet(fit), ".terms"))
        if checks.is_unchecked(fit):
            parts.append(f"<p>{checks.UNCHECKED}</p>")
        parts.append(markup.tiles(coefficients.fit_statistics(fit)))
    return f'<div class="{_CLASSES}"><style>{_STYLE}</style>{"".join(parts)}</div>'


def _paragraph(lead: str, text: str) -> str:
    return f"<p><strong>{escape(lead)}</strong> {escape(text)}</p>"
