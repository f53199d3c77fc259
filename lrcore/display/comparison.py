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
from lrcore.display.meaning.sentences import ENTANGLED, Interval, Part, Reader, label, ratio_and_ends
from lrcore.grammar import counted, listed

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
    note: str = ""  # where it holds, if that is not everywhere; or why there is no ratio


class Meaning(NamedTuple):
    """Terms share a row only if they mean the same, and a level means something else against another reference."""

    name: str
    columns: frozenset[str]
    references: frozenset[tuple[str, str]] = frozenset()  # columns, each with its level


Row = dict[str, Cell]  # by the heading above each


def for_notebook(lineup: Lineup) -> str:
    first = lineup.first
    return side_by_side(lineup, about=f"Both are models of {first.target}, on {counted(first.n_rows, first.unit)}.")


def side_by_side(lineup: Lineup, steps: Steps = lambda columns: {}, about: str = "", folded: str = "") -> str:
    """The verdict, the table, and the notes on it. `folded` names the rows, if they are only part of the table."""
    classes = range(1, len(lineup.first.design.classes.labels))
    body = "".join(line for k in classes for line in _terms(lineup, k, steps, MOST_ROWS // len(classes)))
    preference = verdict.preference(lineup)
    parts = [
        f"<p><strong>{escape(preference)}</strong> {escape(about)}</p>" if preference else "",
        f"<table><thead>{_heading(lineup)}</thead><tbody>{body}</tbody>",
        f"<tfoot>{''.join(_scores(lineup, folded))}</tfoot></table>",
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
    for place, (meaning, row) in enumerate(rows[:most]):
        if place and place % ROWS_A_SCREEN == 0:
            yield _part("", headings)
        step = next((cell.step for cell in row.values() if cell.step), "")
        flips = _flips(row)
        cells = {heading: _cell(cell) + flips.get(heading, "") for heading, cell in row.items()}
        if ALONE in row and row[ALONE].method != "none":
            cells[ALONE] += _mark(_METHODS[row[ALONE].method])
        others = _other_references(lineup, meaning)
        yield _line(meaning.name, step, {heading: cells.get(heading, others.get(heading, "")) for heading in headings})
    if len(rows) > most:
        left_out = f"{counted(len(rows) - most, 'more term')} not shown"
        yield f'<tr><th colspan="{len(headings) + 1}">{_small(left_out)}</th></tr>'


def _other_references(lineup: Lineup, meaning: Meaning) -> dict[str, str]:
    """Why a model that has these columns leaves the row blank, by its heading."""
    notes = {}
    for heading, fit in lineup.models.items():
        own = {column.name: column.levels[0] for column in fit.design.terms.columns if column.levels}
        others = [f"{name}={own[name]}" for name, level in sorted(meaning.references) if own.get(name, level) != level]
        if others and meaning.columns in map(frozenset, fit.design.terms.made_of):
            notes[heading] = _small(f"in other rows: its reference is {listed(others)}")
    return notes


def _rows(lineup: Lineup, k: int, steps: Steps) -> list[tuple[Meaning, Row]]:
    """The terms of a feature stay together, whichever model has them. A sign that flips is first, and products last."""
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
                rows[meaning] = {ALONE: cell} | rows[meaning]
    places = {columns: place for place, columns in enumerate(dict.fromkeys(meaning.columns for meaning in rows))}
    flipped = {
        meaning.columns for meaning, row in rows.items() if any(len(unsure) < 2 for unsure in _flipped(row).values())
    }
    order = sorted(rows, key=lambda one: (len(one.columns), one.columns not in flipped, places[one.columns]))
    return [*((meaning, rows[meaning]) for meaning in order), (Meaning("Intercept", frozenset()), intercepts)]


def _cells(reader: Reader) -> Iterator[tuple[Meaning, Cell]]:
    fit, terms = reader.fit, reader.terms
    for place in np.flatnonzero(fit.design.kept).tolist():
        columns = terms.made_of[place]
        references = frozenset((name, level) for name in columns for level in fit.design.column(name).levels[:1])
        cell, parts = Cell(reader.line(place)["coef"], fit.method), reader.parts(place)
        if parts and reader.is_entangled(place):
            cell = cell._replace(step=_step(parts), note=ENTANGLED)
        elif parts:
            cell = cell._replace(
                log_ratio=reader.log_ratio(place), step=_step(parts), note=_scope(*reader.where(place))
            )
        yield Meaning(terms.names[place], frozenset(columns), references), cell


def _step(parts: list[Part]) -> str:
    if len(parts) > 1:
        return f"a ratio of odds ratios ({label(parts)})"
    return f"against {parts[0].reference}" if parts[0].column.levels else parts[0].label


def _scope(of_the_ratio: str, of_the_coefficient: str) -> str:
    if of_the_ratio != of_the_coefficient:
        return f"odds ratio {of_the_ratio}; coefficient {of_the_coefficient}"
    return of_the_ratio and f"only {of_the_ratio}"


def _flipped(row: Row) -> dict[str, list[str]]:
    """The cells whose sign is not that of the first, each with those of the two whose sign could be chance.

    A ratio that holds only somewhere says something else.
    """
    ratios = {name: cell.log_ratio for name, cell in row.items() if cell.log_ratio and not cell.note}
    known = [name for name in ratios if not math.isnan(ratios[name].value)]
    return {
        name: [one for one in (known[0], name) if not ratios[one].excludes_zero]
        for name in known
        if ratios[name].value * ratios[known[0]].value < 0
    }


def _flips(row: Row) -> dict[str, str]:
    marks = {}
    for name, unsure in _flipped(row).items():
        if len(unsure) == 2:
            marks[name] = _mark("sign flips; both signs are unsure", "faint")
        elif unsure:
            whose = "this one" if name in unsure else f"that of {unsure[0]}"
            marks[name] = _mark(f"sign flips; {whose} is unsure")
        else:
            marks[name] = _mark("sign flips")
    return marks


def _cell(cell: Cell) -> str:
    if cell.method == "none":
        return _small("no estimate (separation)")
    odds = ""
    if cell.log_ratio:
        ratio, ends = ratio_and_ends(cell.log_ratio)
        interval = f" <span>({ends})</span>" if ends else ""
        odds = f"<small>odds × {ratio}{interval}</small>" if ratio else _small(f"odds ratio {ends}")
    return f"<b>{formats.coefficient(cell.coefficient)}</b>{odds}{_small(cell.note)}"


def _scores(lineup: Lineup, folded: str) -> Iterator[str]:
    """Only AIC and the loss have a best: more terms always raise the likelihood."""
    fits = lineup.models.items()
    likelihoods = {name: math.nan if fit.method == "none" else fit.log_likelihood for name, fit in fits}
    yield _part("How well it fits", ["", *lineup.models])
    counting = "with the intercept" if lineup.first.positive is not None else "of all classes, with the intercepts"
    yield _line("Terms", counting, _numbers({name: len(fit.terms) for name, fit in fits}, ","))
    yield _line("Log-likelihood", "", _numbers(likelihoods, ",.2f"))
    yield _line("AIC", "lower is better", _numbers({name: fit.aic for name, fit in fits}, ",.1f", ranked=True))
    within = f"within the {folded}; " if folded else ""
    yield _line("Cross-validated loss", f"{within}lower is better", _numbers(lineup.cv_losses, ".4f", ranked=True))


def _numbers(values: Mapping[str, float], form: str, ranked: bool = False) -> dict[str, str]:
    known = {name: value for name, value in values.items() if not math.isnan(value)}
    cells = dict.fromkeys(values, _small("not available"))
    for name, value in known.items():
        text = formats.fixed(value, form)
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
