"""The coefficient table as HTML with its own styles. It has no scripts, and suits any theme and any width."""

import math
from html import escape
from pathlib import Path

from lrcore.analysis.summary import Summary
from lrcore.display import formats
from lrcore.display.meaning.rows import Group, Row, Sheet, averaged_over, can_refit
from lrcore.display.meaning.scale import Scale
from lrcore.display.meaning.sentences import SIGNIFICANT, ratio_and_ends
from lrcore.grammar import counted

_STYLE = (Path(__file__).parent / "table.css").read_text(encoding="utf-8")


def table(fit: Summary, sheet: Sheet, everything: str) -> str:
    """`everything` names where all the terms can be found."""
    rows = [row for own in sheet.groups.values() for group in own for row in group.rows]
    scale, parts = Scale.of(rows), []
    for odds, own in sheet.groups.items():
        if fit.positive is None:
            parts.append(f'<p class="coef-odds">For {escape(odds)}</p>')
        parts += [_head(fit, scale, rows), *(_group(group, scale) for group in own)]
    notes = _notes(fit, rows)
    if sheet.hidden:
        notes.insert(0, f"Not shown: {counted(sheet.hidden, 'more term')}; {everything} has all.")
    return (
        f'<div class="lr-coefficients" style="--none:{scale.place(0):.1f}%"><style>{_STYLE}</style>{"".join(parts)}'
        f'<p class="coef-notes">{escape(" ".join(notes))}</p></div>'
    )


def _head(fit: Summary, scale: Scale, rows: list[Row]) -> str:
    ticks = "".join(f'<i style="left:{scale.place(math.log(tick)):.1f}%">{tick:g}</i>' for tick in scale.ticks())
    key = '<span class="coef-legend">● estimate <i>◇ truth</i></span>' if _has_truth(rows) else ""
    cells = {
        "term": "Factor",
        "coefficient": "Coefficient",
        "ratio": "Odds ratio" if fit.method == "l2" else "Odds ratio (95%)",
        "plot": f'{key}<span class="coef-ticks">{ticks}</span>' if any(row.log_ratio for row in rows) else "",
        "change": "Average change" if any(row.change for row in rows) else "",
        "test": "Factor's test" if fit.method == "ordinary" else "",
    }
    return f'<div class="coef-line coef-head">{_cells(cells)}</div>'


def _group(group: Group, scale: Scale) -> str:
    """A factor with one term takes one line."""
    name, test = f"<strong>{escape(group.name)}</strong>", _test(group)
    remark = f" <small>{escape(group.remark)}</small>" if group.remark else ""
    if len(group.rows) == 1:
        lines = [_row(group.rows[0], scale, f"{name} ", remark, group)]
    else:
        lines = [f'<div class="coef-line coef-factor">{_cells({"term": name + remark, "test": test})}</div>']
        lines += [_row(row, scale) for row in group.rows]
    if group.more:
        lines.append(f'<div class="coef-more">and {group.more:,} more</div>')
    return f'<div class="coef-group">{"".join(lines)}</div>'


def _row(row: Row, scale: Scale, before: str = "", after: str = "", whole: Group | None = None) -> str:
    cells = {
        "term": f'{before}<span class="coef-label">{escape(row.label)}</span>{after}',
        "coefficient": "<small>redundant</small>" if row.coefficient is None else formats.coefficient(row.coefficient),
        "ratio": _ratio(row),
        "plot": _plot(row, scale),
        "change": _change(row),
        "test": _test(whole) if whole else "",
    }
    sentences = escape(" ".join(row.sentences))
    return f'<details><summary class="coef-line">{_cells(cells)}</summary><p>{sentences}</p></details>'


def _cells(cells: dict[str, str]) -> str:
    return "".join(f'<span class="coef-{name}-cell">{content}</span>' for name, content in cells.items())


def _ratio(row: Row) -> str:
    ratio, ends = ratio_and_ends(row.log_ratio) if row.log_ratio else ("", row.no_ratio)
    return (f"<strong>{ratio}</strong> " if ratio else "") + (f"<small>{ends}</small>" if ends else "")


def _change(row: Row) -> str:
    if not row.change:
        return ""
    if math.isnan(row.change.value):
        return "<small>not estimable</small>"
    return f"{formats.points(row.change.value)} points"


def _plot(row: Row, scale: Scale) -> str:
    if not row.log_ratio:
        return ""
    value, low, high = row.log_ratio
    marks = []
    if not math.isnan(low):
        marks.append(
            f'<i class="coef-range" style="left:{scale.place(low):.1f}%;right:{100 - scale.place(high):.1f}%">'
        )
    if scale.holds(value):
        marks.append(f'<i class="coef-dot" style="left:{scale.place(value):.1f}%">')
    if min(value, low) < scale.low:
        marks.append('<i class="coef-below">')
    if max(value, high) > scale.high:
        marks.append('<i class="coef-above">')
    if row.true_log_ratio is not None:
        marks.append(f'<i class="coef-truth" style="left:{scale.place(row.true_log_ratio):.1f}%">')
    unsure = " coef-unsure" if low < 0 < high else ""
    return f'<span class="coef-marks{unsure}" aria-hidden="true">{"</i>".join(marks)}</i></span>'


def _test(group: Group) -> str:
    if not group.test:
        return ""
    statistic, degrees, p_value = group.test
    if not degrees:
        return "<small>repeats other factors</small>"
    p = escape(formats.p_is(p_value))
    if p_value >= SIGNIFICANT:
        p = f'<span class="coef-faint">{p}</span>'
    return f'{p} <small class="coef-statistic">χ² {statistic:,.1f}, {degrees} df</small>'


def _has_truth(rows: list[Row]) -> bool:
    return any(row.true_log_ratio is not None for row in rows)


def _notes(fit: Summary, rows: list[Row]) -> list[str]:
    notes = [
        "Open a row to read it in words. Each holds the other factors fixed.",
        "A coefficient is for one unit of its term, and an odds ratio for the step in its row.",
    ]
    if any(row.change for row in rows):
        notes.append(f"The average change is in percentage points of probability, over {averaged_over(fit)}.")
    elif any(row.log_ratio for row in rows):
        notes.append("This fit is too large for average changes here; average_change gives them in Python.")
    if fit.method != "ordinary":
        notes.append("A penalised fit has no tests of whole factors.")
    elif can_refit(fit):
        notes.append("A factor's likelihood-ratio test takes out all its terms, and any interactions with it.")
    else:
        notes.append("In a fit this large, a factor has Wald's test of all its terms and any interactions with it.")
    if _has_truth(rows):
        notes.append(
            "◇ is the odds ratio that the data were simulated with, given for each term that means the same here. "
            "It holds all the true model's columns fixed, so leaving one out can open a gap."
        )
    return notes
