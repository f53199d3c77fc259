"""One HTML file that holds the whole evaluation, Plotly included, and opens offline."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from plotly.offline import get_plotlyjs

from lrcore.analysis.findings import SeparatedClasses
from lrcore.analysis.summary import Summary
from lrcore.analysis.truth import Truth
from lrcore.analysis.validation import HeldOut
from lrcore.display import coefficients, description, markup, word_weights
from lrcore.display.assessment import Assessment
from lrcore.display.figures.effect import effect_chart
from lrcore.display.figures.style import Figure, to_json
from lrcore.display.findings import separation_warning
from lrcore.display.meaning import checks
from lrcore.display.meaning.effect import Picture
from lrcore.display.meaning.rows import sheet
from lrcore.display.meaning.table import table
from lrcore.display.settings import CONTROLS, label_of, shown
from lrcore.experiment import NOT_FOR_WORDS, SETTINGS
from lrcore.run import Run

_STYLE = """
body { font: 16px/1.5 sans-serif; color: #1c2430; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; display: block; overflow-x: auto; margin: 1rem 0 }
td, th { padding: 0.2rem 0.8rem; border-bottom: 1px solid #d8dee6; text-align: left }
.tiles, .charts { display: grid; gap: 0.6rem; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)) }
.charts { grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); margin-top: 1rem }
.tiles div { display: grid; align-content: start; padding: 0.5rem 0.8rem; background: #f1f4f8; font-size: 0.85rem }
.tiles div { grid-row: span 3; grid-template-rows: subgrid; row-gap: 0 }
.tiles strong { font-size: 1.5rem }
.lr-coefficients { margin: 1rem 0; font-size: 0.9rem }
"""
_DRAW = """
for (const chart of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(chart.dataset.figure);
  layout.margin.t = 40;
  Plotly.newPlot(chart, data, layout, { displayModeBar: false, showSendToCloud: false, responsive: true });
}
"""


class Choices(NamedTuple):
    """How the visitor looks at the model."""

    steps: Mapping[str, float] | None = None
    truth: Truth | None = None
    effect: Picture | None = None
    scale: str = "probability"
    more: Sequence[str] = ()  # HTML for the end


def report(
    run: Run,
    threshold: float,
    fitted: list[str],
    rows: HeldOut | str,
    summary: Summary | None,
    about_summary: str,
    table_notes: tuple[str, ...],
    choices: Choices,
) -> str:
    """`fitted` says in sentences what the model is. `rows` are those that it is judged on, or why there are none."""
    dataset = run.dataset
    title = escape(f"Logistic regression for {dataset.target}")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" '
        f'content="width=device-width"><title>{title}</title>',
        f"<style>{_STYLE}</style><h1>{title}</h1>",
        "<h2>What was fitted</h2>",
        _list([*fitted, *table_notes, *dataset.notes, _settings(run)]),
        "<h2>How good it is</h2>",
        *_quality(rows, dataset.class_names, threshold),
        f"<h2>What it says</h2><p>{escape(about_summary)}</p>",
    ]
    if dataset.texts:
        for name, words in word_weights.most_telling(run).items():
            parts += [f"<h3>The most telling words for {escape(name)}</h3>", markup.table(words)]
        parts += ["<h3>Beside the words</h3>", markup.table(word_weights.other_terms(run))]
    if summary:
        parts += _meaning(summary, choices)
    parts += choices.more
    return "\n".join([*parts, f"<script>{get_plotlyjs()}</script><script>{_DRAW}</script></html>"])


def _meaning(fit: Summary, choices: Choices) -> list[str]:
    warnings = [separation_warning(finding) for finding in fit.findings if isinstance(finding, SeparatedClasses)]
    warnings += [checks.wording(check, fit)[:2] for check in checks.affordable(fit)]
    parts = [f"<p><strong>{escape(headline)}.</strong> {escape(evidence)}</p>" for headline, evidence in warnings]
    if checks.is_unchecked(fit):
        parts.append(f"<p>{checks.UNCHECKED}</p>")
    if fit.predictor:
        parts.append(table(fit, sheet(fit, (), choices.steps, choices.truth), "coefficients.csv"))
        parts.append(markup.tiles(coefficients.fit_statistics(fit)))
    if effect := choices.effect:
        chart = _charts([effect_chart(effect, choices.scale)])
        parts += ["<h2>Effects</h2>", chart, f"<p>{escape(' '.join(effect.notes))}</p>"]
    return parts


def _quality(rows: HeldOut | str, classes: tuple[str, ...], threshold: float) -> list[str]:
    if isinstance(rows, str):
        return [f"<p>{escape(rows)}</p>"]
    judged = Assessment.of(rows, classes)
    how = " ".join([description.how_judged(rows), *description.fold_warnings(rows)])
    return [
        f"<p>{escape(how)}</p>",
        markup.tiles(judged.headlines(threshold)),
        _charts(judged.figures(threshold)),
        markup.table(judged.per_class(threshold)),
    ]


def _settings(run: Run) -> str:
    experiment = run.experiment

    def value(name: str) -> str:
        if name in CONTROLS and name != "features":
            return shown(experiment[name])
        return SETTINGS[name].to_text(experiment[name])

    names = [name for name in experiment.to_query() if name in SETTINGS and experiment.applies(name)]
    names = [name for name in names if name != "removed"]  # those rows have a sentence of their own
    if not run.dataset.terms.columns:
        names = [name for name in names if name not in NOT_FOR_WORDS]
    return "; ".join(f"{label_of(name)}: {value(name)}" for name in names) + "."


def _list(lines: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(line)}</li>" for line in lines if line) + "</ul>"


def _charts(figures: list[Figure]) -> str:
    return (
        '<div class="charts">'
        + "".join(f'<div data-figure="{escape(to_json(figure).decode())}"></div>' for figure in figures)
        + "</div>"
    )
