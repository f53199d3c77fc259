"""A coefficient table for a notebook. It has no scripts and sets no colours, so it suits any theme."""

from html import escape

from lrcore.analysis.findings import SeparatedClasses
from lrcore.analysis.summary import Summary
from lrcore.display import coefficients, markup
from lrcore.display.findings import separation_warning
from lrcore.grammar import counted

MOST_TERMS = 60  # rows shown
# The other two classes keep MathJax from reading a name with dollar signs as a formula.
_CLASSES = "lr-summary tex2jax_ignore mathjax_ignore"
_STYLE = """
.lr-summary .table { overflow-x: auto }
.lr-summary .table table { margin: 0.5em 0; border-collapse: collapse; table-layout: auto }
.lr-summary .table :is(td, th) { padding: 0.3em 0.7em; text-align: right; font-variant-numeric: tabular-nums }
.lr-summary .table td:not([data-name=Term]) { white-space: nowrap; max-width: none }
.lr-summary .tiles { display: flex; flex-wrap: wrap; gap: 0.5em 2em; margin-top: 0.8em }
.lr-summary .tiles div { display: grid }
"""


def summary(fit: Summary) -> str:
    method = coefficients.METHODS[fit.method]
    if fit.method == "l2":  # the page's sentence names the page's own strength
        method = "A fit with an L2 penalty on z-scores, which shrinks the coefficients and leaves no p-values"
    sentences = [f"{method}, on {counted(fit.n_rows, 'row')}.", *coefficients.scope(fit)]
    parts = [_paragraph(f"Logistic regression for {fit.target}.", " ".join(sentences))]
    for finding in fit.findings:
        if isinstance(finding, SeparatedClasses):
            headline, evidence = separation_warning(finding)
            parts.append(_paragraph(f"{headline}:", evidence))
            if not fit.predictor:
                remedy = ", ".join(f"{name}={value}" for name, value in finding.fix.items())
                parts.append(f"<p><code>{remedy}</code> gives finite estimates.</p>")
    if fit.predictor:
        parts.append(markup.table(coefficients.coefficient_table(fit).head(MOST_TERMS)))
        if len(fit.terms) > MOST_TERMS:
            parts.append(f"<p>The first {MOST_TERMS} of {len(fit.terms):,} terms; <code>.terms</code> has all.</p>")
        parts.append(markup.tiles(coefficients.fit_statistics(fit)))
    return f'<div class="{_CLASSES}"><style>{_STYLE}</style>{"".join(parts)}</div>'


def _paragraph(lead: str, text: str) -> str:
    return f"<p><strong>{escape(lead)}</strong> {escape(text)}</p>"
