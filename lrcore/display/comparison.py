"""Models side by side as one HTML table, for the page, the report and notebooks. It suits any theme."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lrcore.analysis.lineup import Lineup
from lrcore.analysis.summary import Summary
from lrcore.data.encoding import Column
from lrcore.display import formats, verdict
from lrcore.display.coefficients import odds_of
from lrcore.display.meaning.sentences import Interval, Reader, ratio_text
from lrcore.grammar import counted

MOST_ROWS = 120  # for all the classes together
ROWS_A_SCREEN = 10  # then the headings come again
ALONE = "Alone"
_METHODS = {"ordinary": "", "firth": "Firth's method", "l2": "with a penalty", "none": "no estimate"}
# The other two classes keep MathJax from reading a name with dollar signs as a formula.
_CLASSES = "lr-models tex2jax_ignore mathjax_ignore"
_STYLE = (Path(__file__).parent / "comparison.css").read_text(encoding="utf-8")

Steps = Callable[[Iterable[Column]], Mapping[str, float]]  # gives those that were chosen for these columns


class Cell(NamedTuple):
    coefficient: float
    method: str
    log_ratio: Interval | None = None  # a term of a curve has none
    step: str = ""  # that the ratio is for
    condition: str = ""  # where it holds, if that is not everywhere


class Meaning(NamedTuple):
    """Terms share a row only if they mean the same, and a level means something else against another reference."""

    name: str
    columns: frozenset[str]
    references: tuple[str, ...]


Row = dict[str, Cell]  # by the heading above each


def for_notebook(lineup: Lineup) -> str:
    first = lineup.first
    return side_by_side(lineup, about=f"Both are models of {first.target}, on {counted(first.n_rows, first.unit)}.")


def side_by_side(lineup: Lineup, steps: Steps = lambda columns: {}, about: str = "") -> str:
    """The verdict, the table, and the notes on it."""
    classes = range(1, len(lineup.first.design.classes.labels))
    body = "".join(line for k in classes for line in _terms(lineup, k, steps, MOST_ROWS // len(classes)))
    preference = verdict.preference(lineup)
    parts = [
        f"<p><strong>{escape(preference)}</strong> {escape(about)}</p>" if preference else "",
        f"<table><thead>{_heading(lineup)}</thead><tbody>{body}</tbody>",
        f"<tfoot>{''.join(_scores(lineup))}</tfoot></table>",
        *(f"<p>{escape(text)}</p>" for text in [*verdict.tests(lineup), *verdict.caveats(lineup)]),
        f"<p>{_small(_key(lineup.first))}</p>",
    ]
    width = f"--columns: {len(lineup.models) + 2}"
    return f'<div class="{_CLASSES}" style="{width}"><style>{_STYLE}</style>{"".join(parts)}</div>'


def _heading(lineup: Lineup) -> str:
    parts = {
        name: verdict.parts_of(list(fit.design.features), fit.design.preparation) for name, fit in lineup.models.items()
    }
    first = next(iter(parts))
    heads = [ALONE + _small("each feature by itself (crude)")]
    for name, fit in lineup.models.items():
        heads.append(
            escape(name) + _small(verdict.formula(parts[name], first, parts[first])) + _mark(_METHODS[fit.method])
        )
    return "<tr><th></th>" + "".join(f'<th scope="col">{head}</th>' for head in heads) + "</tr>"


def _terms(lineup: Lineup, k: int, steps: Steps, most: int) -> Iterator[str]:
    """The lines of one class."""
    headings, labels = [ALONE, *lineup.models], lineup.first.design.classes.labels
    rows = _rows(lineup, k, steps)
    if len(labels) > 2:
        yield _part(f"{labels[k]} against {labels[0]}", headings)
    for place, (name, row) in enumerate(rows[:most]):
        if place and place % ROWS_A_SCREEN == 0:
            yield _part("", headings)
        step = next((cell.step for cell in row.values() if cell.step), "")
        flips = _flips({heading: row[heading] for heading in headings if heading in row})
        cells = {heading: _cell(cell) + flips.get(heading, "") for heading, cell in row.items()}
        if ALONE in row and row[ALONE].method != "none":
            cells[ALONE] += _mark(_METHODS[row[ALONE].method])
        yield _line(name, step, {heading: cells.get(heading, "") for heading in headings})
    if len(rows) > most:
        left_out = f"{counted(len(rows) - most, 'more term')} not shown"
        yield f'<tr><th colspan="{len(headings) + 1}">{_small(left_out)}</th></tr>'


def _rows(lineup: Lineup, k: int, steps: Steps) -> list[tuple[str, Row]]:
    """The terms of a feature stay together, whichever model has them, and products follow."""
    rows: dict[Meaning, Row] = {}
    intercepts: Row = {}
    for heading, fit in lineup.models.items():
        reader = Reader(fit, k, steps(fit.design.terms.columns))
        intercepts[heading] = Cell(reader.intercept["coef"], fit.method)
        for meaning, cell in _cells(reader):
            rows.setdefault(meaning, {})[heading] = cell
    for fit in lineup.alone:
        for meaning, cell in _cells(Reader(fit, k, steps(fit.design.terms.columns))):
            if meaning in rows:
                rows[meaning][ALONE] = cell
    places = {columns: place for place, columns in enumerate(dict.fromkeys(meaning.columns for meaning in rows))}
    order = sorted(rows, key=lambda meaning: (len(meaning.columns), places[meaning.columns]))
    return [*((meaning.name, rows[meaning]) for meaning in order), ("Intercept", intercepts)]


def _cells(reader: Reader) -> Iterator[tuple[Meaning, Cell]]:
    fit, terms = reader.fit, reader.terms
    for place in np.flatnonzero(fit.design.kept).tolist():
        references = tuple(level for name in terms.made_of[place] for level in fit.design.column(name).levels[:1])
        cell, parts = Cell(reader.line(place)["coef"], fit.method), reader.parts(place)
        if parts:
            step = ", ".join(f"against {part.reference}" if part.column.levels else part.label for part in parts)
            if len(parts) > 1:
                step += ": a ratio of odds ratios"
            condition = reader.condition(parts[0].column.name) if len(parts) == 1 else ""
            cell = cell._replace(log_ratio=reader.log_ratio(place), step=step, condition=condition)
        yield Meaning(terms.names[place], frozenset(terms.made_of[place]), references), cell


def _flips(row: Row) -> dict[str, str]:
    """Marks for the cells whose sign is not that of the first. One that holds only somewhere says something else."""
    ratios = {name: cell.log_ratio for name, cell in row.items() if cell.log_ratio and not cell.condition}
    known = [ratio for ratio in ratios.values() if not math.isnan(ratio.value)]
    marks = {}
    for name, ratio in ratios.items():
        if known and ratio.value * known[0].value < 0:
            is_clear = all(one.low * one.high > 0 for one in (ratio, known[0]))
            marks[name] = _mark("sign flips") if is_clear else _mark("sign flips, maybe by chance", "faint")
    return marks


def _cell(cell: Cell) -> str:
    if cell.method == "none":
        return _small("no estimate (separation)")
    coefficient = f"<b>{formats.coefficient(cell.coefficient)}</b>"
    if not cell.log_ratio:
        return coefficient
    value, low, high = cell.log_ratio
    interval = "" if math.isnan(low) else f" <span>({ratio_text(low)} to {ratio_text(high)})</span>"
    only = _small(f"only {cell.condition}") if cell.condition else ""
    return f"{coefficient}<small>odds × {ratio_text(value)}{interval}</small>{only}"


def _scores(lineup: Lineup) -> Iterator[str]:
    """Only AIC and the loss have a best: more terms always raise the likelihood."""
    fits = lineup.models.items()
    likelihoods = {name: math.nan if fit.method == "none" else fit.log_likelihood for name, fit in fits}
    yield _part("How well it fits", ["", *lineup.models])
    counting = "with the intercept" if lineup.first.positive is not None else "of all classes, with the intercepts"
    yield _line("Terms", counting, _numbers({name: len(fit.terms) for name, fit in fits}, ","))
    yield _line("Log-likelihood", "", _numbers(likelihoods, ",.2f"))
    yield _line("AIC", "lower is better", _numbers({name: fit.aic for name, fit in fits}, ",.1f", ranked=True))
    yield _line("Cross-validated loss", "lower is better", _numbers(lineup.cv_losses, ".4f", ranked=True))


def _numbers(values: Mapping[str, float], form: str, ranked: bool = False) -> dict[str, str]:
    known = {name: value for name, value in values.items() if not math.isnan(value)}
    cells = dict.fromkeys(values, _small("not available"))
    for name, value in known.items():
        text = format(value, form).replace("-", "−")
        cells[name] = f"<b>{text}</b>" if ranked and len(known) > 1 and value == min(known.values()) else text
    return {ALONE: ""} | cells


def _key(fit: Summary) -> str:
    odds = "the odds" if fit.positive is None else odds_of(fit, fit.positive)
    return (
        "A term's bold number is its coefficient, for one unit. Beneath it is the odds ratio and 95% interval: what "
        f"the row's step multiplies {odds} by, adjusted for the model's other features. The terms of a curve have none."
    )


def _part(title: str, headings: list[str]) -> str:
    heads = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    return f'<tr class="part"><th>{escape(title)}</th>{heads}</tr>'


def _line(title: str, about: str, cells: dict[str, str]) -> str:
    """Each cell carries its heading, for a screen so narrow that a row becomes a card."""
    own = "".join(f'<td data-name="{escape(name)}">{cell}</td>' for name, cell in cells.items())
    breakable = escape(title).replace("=", "=<wbr>")  # better there than inside a level's name
    return f'<tr><th scope="row">{breakable}{_small(about)}</th>{own}</tr>'


def _small(text: str) -> str:
    return f"<small>{escape(text)}</small>" if text else ""


def _mark(text: str, look: str = "plain") -> str:
    return f'<mark class="{look}">{escape(text)}</mark>' if text else ""
