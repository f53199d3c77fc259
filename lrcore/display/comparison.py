"""Models side by side as one HTML table, for the page, the report and notebooks. It suits any theme."""

import math
from collections.abc import Callable
from html import escape
from typing import NamedTuple

import numpy as np

from lrcore.analysis.lineup import Entry, Lineup
from lrcore.display import formats, verdict
from lrcore.display.meaning.increments import round_step
from lrcore.grammar import class_name, counted

MOST_TERMS = 80  # rows shown for a class
SMALL = 0.001  # four decimals would leave a smaller coefficient one digit, or none
ALONE = "Alone"
FLIPS, MAY_FLIP = "sign flips", "sign may flip"
_METHODS = {"ordinary": "", "firth": "Firth's method", "l2": "with a penalty", "none": "no estimate"}
# The other two classes keep MathJax from reading a name with dollar signs as a formula.
_CLASSES = "lr-models tex2jax_ignore mathjax_ignore"
_STYLE = """
.lr-models { container-type: inline-size; max-width: calc(15rem * (var(--columns) + 1)) }
.lr-models p { margin: 0.5em 0 }
.lr-models table { display: table; width: 100%; margin: 0; border-collapse: collapse; table-layout: fixed }
.lr-models table :is(td, th) { padding: 0.3em 0.8em 0.3em 0; border: 0; text-align: left; vertical-align: top;
  line-height: 1.3; overflow-wrap: anywhere; font-variant-numeric: tabular-nums }
.lr-models table tr { border-bottom: 1px solid rgb(138 148 158 / 0.3) }
.lr-models table :is(th, b) { font-weight: 600 }
.lr-models small { display: block; font-size: 0.85em; font-weight: 400; opacity: 0.85 }
.lr-models span { display: inline-block }
.lr-models mark { padding: 0 0.4em; border-radius: 0.3em; background: rgb(230 159 0 / 0.3); color: inherit;
  font-size: 0.85em; white-space: nowrap }
.lr-models table .part th { padding-top: 1em }
@container (max-width: 40rem) {
  .lr-models :is(table, thead, tbody) { display: block }
  .lr-models table tr { display: grid; grid-template-columns: 1fr 1fr; padding: 0.2em 0 }
  .lr-models table :is(td, th) { padding-block: 0.1em }
  .lr-models table th { grid-column: 1 / -1 }
  .lr-models table :is(td:empty, th:empty, .part [scope=col]) { display: none }
  .lr-models td::before { display: block; font-size: 0.8em; opacity: 0.85; content: attr(data-name) }
}
"""


class Meaning(NamedTuple):
    """Terms share a row only if they mean the same: a level's coefficient depends on its reference."""

    name: str
    against: tuple[str, ...]


INTERCEPT = Meaning("intercept", ())


class Cell(NamedTuple):
    coef: float
    low: float
    high: float
    step: float | None  # None if the term has no odds ratio of its own
    per: str
    conditional: bool  # the term is part of a product too, so its coefficient holds only where that is 0


def for_notebook(lineup: Lineup) -> str:
    about = f"Two models of {lineup.target}, on the same {counted(lineup.cases, lineup.unit)}."
    return side_by_side(lineup, about)


def side_by_side(lineup: Lineup, about: str = "") -> str:
    """The verdict, the table, and the notes on it. `about` says which rows were used."""
    rows = {label: _rows(lineup, place) for place, label in enumerate(lineup.classes[1:])}
    body = "".join(_terms(lineup, label, own) for label, own in rows.items())
    table = f"<table><thead>{_heading(lineup)}</thead><tbody>{body}{_scores(lineup)}</tbody></table>"
    every_row = [row for own in rows.values() for row in own.values()]
    preference = verdict.preference(lineup)
    parts = [
        f"<p><strong>{escape(preference)}</strong> {escape(about)}</p>" if preference or about else "",
        table,
        *(f"<p>{escape(text)}</p>" for text in [*verdict.tests(lineup), *verdict.caveats(lineup)]),
        f"<p><small>{escape(_key(lineup, every_row))}</small></p>",
    ]
    columns = f"--columns: {max(3, len(lineup.models) + 1)}"
    return f'<div class="{_CLASSES}" style="{columns}"><style>{_STYLE}</style>{"".join(parts)}</div>'


def _rows(lineup: Lineup, class_place: int) -> dict[Meaning, dict[str, Cell]]:
    """For each term, its cell under each heading that has it."""
    rows: dict[Meaning, dict[str, Cell]] = {}
    for name, model in [*lineup.models.items(), *((ALONE, model) for model in lineup.alone)]:
        for meaning, cell in _cells(model, class_place).items():
            if name != ALONE or (meaning in rows and meaning != INTERCEPT):
                rows.setdefault(meaning, {})[name] = cell
    if INTERCEPT in rows:
        rows[INTERCEPT] = rows.pop(INTERCEPT)  # last, as it says least
    return rows


def _cells(model: Entry, class_place: int) -> dict[Meaning, Cell]:
    terms, places = model.terms, np.flatnonzero(model.kept)
    numbers = model.table[["coef", "ci_low", "ci_high"]].to_numpy().reshape(-1, len(places) + 1, 3)[class_place]
    in_products = {j for product in terms.products for j in product}
    cells = {INTERCEPT: Cell._make([*numbers[0], None, "", False])}
    names = model.table.index.get_level_values(-1)[1 : len(places) + 1]
    for j, name, (coef, low, high) in zip(places, names, numbers[1:], strict=True):
        factors = (j,) if j < len(terms.factors) else terms.products[j - len(terms.factors)]
        against = tuple(terms.factors[k].levels[0] for k in factors if terms.factors[k].levels)
        step = None
        if j < len(terms.inputs) and not terms.factors[j].knots:
            step = 1.0 if against else round_step(terms.centre[j], terms.spread[j])
        per = f"per {formats.number(step)}" if step and not against else ""
        cells[Meaning(name, against)] = Cell(coef, low, high, step, per, j in in_products)
    return cells


def _heading(lineup: Lineup) -> str:
    parts = {name: verdict.parts_of(model.features, model.preparation) for name, model in lineup.models.items()}
    first = next(iter(parts))
    heads = [f"{ALONE}<small>each feature by itself (crude)</small>"]
    for name, model in lineup.models.items():
        about = verdict.formula(parts[name], first, parts[first])
        heads.append(f"{escape(name)}{_small(about)}{_mark(_METHODS[model.method])}")
    return "<tr><th></th>" + "".join(f'<th scope="col">{head}</th>' for head in heads) + "</tr>"


def _terms(lineup: Lineup, label: str, rows: dict[Meaning, dict[str, Cell]]) -> str:
    names, lines = [ALONE, *lineup.models], []
    if len(lineup.classes) > 2:
        lines.append(_part(f"{label} against {lineup.classes[0]}", names))
    for meaning, row in list(rows.items())[:MOST_TERMS]:
        about = next(iter(row.values())).per or ", ".join(f"against {level}" for level in meaning.against)
        flips = {} if meaning == INTERCEPT else _flips([(name, row[name]) for name in names if name in row])
        cells = {name: _cell(row[name]) + _mark(flips.get(name, "")) if name in row else "" for name in names}
        lines.append(_line(escape(meaning.name) + _small(about), cells))
    if len(rows) > MOST_TERMS:
        left_out = f"{counted(len(rows) - MOST_TERMS, 'more term')} not shown"
        lines.append(f'<tr><th colspan="{len(names) + 1}">{_small(left_out)}</th></tr>')
    return "".join(lines)


def _flips(row: list[tuple[str, Cell]]) -> dict[str, str]:
    """The cells whose sign is not that of the first one in their row."""
    plain = [(name, cell) for name, cell in row if not (cell.conditional or math.isnan(cell.coef)) and cell.step]
    flips = {}
    for name, cell in plain[1:]:
        first = plain[0][1]
        if cell.coef * first.coef < 0:
            is_clear = cell.low * cell.high > 0 and first.low * first.high > 0
            flips[name] = FLIPS if is_clear else MAY_FLIP
    return flips


def _cell(cell: Cell) -> str:
    if math.isnan(cell.coef):
        return _small("no estimate")
    digits = f"{cell.coef:+.2e}" if 0 < abs(cell.coef) < SMALL else f"{cell.coef:+.4f}"
    coef = f"<b>{digits.replace('-', '−')}</b>{' †' if cell.conditional else ''}"
    if cell.step is None:
        return coef
    with np.errstate(over="ignore"):
        ratio, low, high = map(formats.number, np.exp(cell.step * np.array([cell.coef, cell.low, cell.high])))
    interval = "" if math.isnan(cell.low) else f" <span>({low} to {high})</span>"
    return f"{coef}<small>odds × {ratio}{interval}</small>"


def _scores(lineup: Lineup) -> str:
    """The best is bold only where lower is better: more terms always raise the likelihood."""

    def line(title: str, about: str, value: Callable[[Entry], float], form: str, ranked: bool = False) -> str:
        values = {name: math.nan if model.method == "none" else value(model) for name, model in lineup.models.items()}
        known = [number for number in values.values() if not math.isnan(number)]
        cells = {ALONE: ""}
        for name, number in values.items():
            text = "none" if math.isnan(number) else format(number, form).replace("-", "−")
            cells[name] = f"<b>{text}</b>" if ranked and len(known) > 1 and number == min(known) else text
        return _line(title + _small(about), cells)

    return "".join(
        [
            _part("How well it fits", ["", *lineup.models]),
            line("Terms", "intercepts included", lambda model: len(model.table), ","),
            line("Log-likelihood", "", lambda model: model.log_likelihood, ",.2f"),
            line("AIC", "lower is better", lambda model: model.aic, ",.1f", ranked=True),
            line("Cross-validated loss", "lower is better", lambda model: model.cv_loss, ".4f", ranked=True),
        ]
    )


def _key(lineup: Lineup, rows: list[dict[str, Cell]]) -> str:
    odds = "the odds of a class"
    if len(lineup.classes) == 2:
        odds = f"the odds of {class_name(lineup.target, lineup.classes[1])}"
    sentences = [
        f"Each cell has the coefficient, for one unit, and beneath it the odds ratio with its 95% interval: what the "
        f"row's step multiplies {odds} by. In a model, it is adjusted for that model's other features."
    ]
    if any(cell.conditional for row in rows for cell in row.values()):
        sentences.append(
            "† The term is also part of a product, so this holds only where the other part is 0 or at its reference."
        )
    return " ".join(sentences)


def _part(title: str, names: list[str]) -> str:
    heads = "".join(f'<th scope="col">{escape(name)}</th>' for name in names)
    return f'<tr class="part"><th>{escape(title)}</th>{heads}</tr>'


def _line(head: str, cells: dict[str, str]) -> str:
    """Each cell carries its heading, for a screen so narrow that a row becomes a card."""
    own = "".join(f'<td data-name="{escape(name)}">{cell}</td>' for name, cell in cells.items())
    return f'<tr><th scope="row">{head}</th>{own}</tr>'


def _small(text: str) -> str:
    return f"<small>{escape(text)}</small>" if text else ""


def _mark(text: str) -> str:
    return f"<mark>{escape(text)}</mark>" if text else ""
