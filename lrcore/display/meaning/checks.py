"""The checks of a fit, in words."""

import math
from typing import NamedTuple, assert_never

from lrcore.analysis.findings import Bend, Check, FewEvents, Inflated, InfluentialRow
from lrcore.analysis.summary import Summary
from lrcore.display import formats
from lrcore.display.meaning.rows import can_refit
from lrcore.grammar import class_name, counted, listed, shortened
from lrcore.notation import LOG

LONGEST_NAME = 24  # on a button
UNCHECKED = (
    "This fit is too large to check here for collinearity, bends and influential rows; checks does so in Python."
)


class Wording(NamedTuple):
    headline: str
    evidence: str
    action: str  # what its fix does


def affordable(fit: Summary) -> list[Check]:
    return fit.checks if can_refit(fit) else []


def is_unchecked(fit: Summary) -> bool:
    return fit.method == "ordinary" and not can_refit(fit)


def wording(check: Check, fit: Summary) -> Wording:
    match check:
        case Inflated(column=column, vif=vif, partners=partners):
            return Wording(
                "Columns overlap",
                f"{column} can nearly be worked out from {listed(partners)} (its variance inflation factor is "
                f"{formats.number(vif)}), so their separate coefficients are unsure. Predictions are not harmed.",
                f"Leave out {shortened(str(column), LONGEST_NAME)}",
            )
        case Bend(column=column, p_value=p_value) if check.kind == LOG:
            return Wording(
                "A straight line misses a bend",
                f"A curve along {column} fits clearly better ({formats.p_is(p_value)}). Its log does about as well, "
                "and keeps one odds ratio: for each doubling.",
                f"Take the log of {shortened(str(column), LONGEST_NAME)}",
            )
        case Bend(column=column, p_value=p_value):
            return Wording(
                "A straight line misses a bend",
                f"A curve along {column} fits clearly better ({formats.p_is(p_value)}), so one odds ratio does not "
                "hold all along it.",
                f"Give {shortened(str(column), LONGEST_NAME)} a curve",
            )
        case InfluentialRow(row=row):
            return Wording("One row moves the fit", _without(check, fit), f"Leave out row {row:,}")
        case FewEvents(label=label, events=events, terms=terms, enough_for=enough_for):
            return Wording(
                "Few events for so many terms",
                f"The fit has {counted(events, fit.unit)} of {class_name(fit.target, label)}, which is enough for "
                f"about {counted(enough_for, 'term')}. With {terms:,}, the odds ratios tend to lie too far from 1.",
                "Use Firth's method",
            )
        case _:
            assert_never(check)


def _without(check: InfluentialRow, fit: Summary) -> str:
    row, cases = f"row {check.row:,}", fit.design.cases
    if (count := cases.take(cases.ids == check.row - 1).total) > 1:
        row += f" and its {count:,} cases"
    if math.isnan(check.without):
        return f"Without {row}, the coefficient of {check.term} can hardly be estimated, so it rests on that row."
    return (
        f"Without {row}, the coefficient of {check.term} goes from {formats.coefficient(check.coef)} to "
        f"{formats.coefficient(check.without)}. See whether that row is a mistake before you leave it out."
    )
