"""The rows of the coefficient table, grouped by factor, with no more work than a page can wait for."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lrcore.analysis.estimates import Z_95
from lrcore.analysis.importance import wald_test
from lrcore.analysis.summary import Summary
from lrcore.analysis.truth import Truth
from lrcore.display import formats
from lrcore.display.meaning.sentences import Interval, Reader, ratio_text
from lrcore.model import Floats

MOST_ROWS = 120  # for all the classes that are shown
MOST_IN_A_GROUP = 25
MOST_FOR_REFITS = 5e8  # rows x coefficients² x factors
MOST_FOR_AVERAGES = 2e8  # rows x coefficients x passes


@dataclass(frozen=True)
class Row:
    label: str
    sentences: list[str]
    coefficient: float | None = None  # a redundant term has none
    log_ratio: Interval | None = None
    true_log_ratio: float | None = None
    change: Interval | None = None


@dataclass(frozen=True)
class Group:
    name: str
    rows: list[Row]
    remark: str = ""
    test: tuple[float, int, float] | None = None  # statistic, degrees of freedom, p-value
    more: int = 0  # terms that are not shown


@dataclass(frozen=True)
class Sheet:
    groups: dict[str, list[Group]]  # by the odds that they model
    hidden: int  # terms of each class that are not shown


def can_refit(fit: Summary) -> bool:
    """Is a fit for each factor, as likelihood-ratio tests and the checks need, quick enough?"""
    terms = fit.design.terms
    return len(fit.design.X) * len(fit.terms) ** 2 * (len(terms.sources) + len(terms.interactions)) <= MOST_FOR_REFITS


def shown_factors(fit: Summary, classes: int = 1) -> dict[tuple[str, ...], list[int]]:
    """The factors that there is room for, with their terms' places. A factor is a column, or a product of several."""
    places = defaultdict(list)
    names: dict[frozenset[str], tuple[str, ...]] = {}  # a × b and b × a are one factor
    for place, columns in enumerate(fit.design.terms.made_of):
        places[names.setdefault(frozenset(columns), columns)].append(place)
    shown, room = {}, MOST_ROWS // classes
    for factor, own in places.items():
        if room > 0:
            shown[factor] = own
            room -= min(len(own), MOST_IN_A_GROUP)
    return shown


def sheet(
    fit: Summary,
    classes: Sequence[int] = (),
    steps: Mapping[str, float] | None = None,
    truth: Truth | None = None,
) -> Sheet:
    """For the classes at these places; by default for all but the reference."""
    readers = [Reader(fit, k, steps) for k in classes or range(1, len(fit.design.classes.labels))]
    factors = shown_factors(fit, len(readers))
    tests = {factor: _test(fit, factor) for factor in factors}
    changes = _average_changes(readers[0], [factor[0] for factor in factors if len(factor) == 1])
    groups = {}
    for reader in readers:
        own = [_group(reader, factor, places, tests[factor], changes, truth) for factor, places in factors.items()]
        groups[reader.odds] = [*own, _intercept(reader)]
    return Sheet(groups, len(fit.design.kept) - sum(min(len(own), MOST_IN_A_GROUP) for own in factors.values()))


def _test(fit: Summary, factor: tuple[str, ...]) -> tuple[float, int, float] | None:
    pairs = [pair for pair in fit.design.terms.interactions if set(pair) == set(factor)]
    if fit.method != "ordinary" or (len(factor) > 1 and not pairs):
        return None
    if not can_refit(fit):
        return wald_test(fit.estimate, factor)
    statistic, degrees, p_value = fit.tests.loc[":".join(map(str, pairs[0] if pairs else factor))]
    return statistic, int(degrees), p_value


def _average_changes(reader: Reader, names: list[str]) -> dict[str, tuple[Floats, Floats]]:
    """None for a curve: its rises and falls would cancel."""
    fit = reader.fit
    columns = [column for column in map(fit.design.column, names) if not reader.is_curved(column)]
    passes = sum(len(column.levels) or 2 for column in columns) * (len(fit.design.classes.labels) - 1)
    if len(fit.design.X) * len(fit.terms) * passes > MOST_FOR_AVERAGES:
        return {}
    return {column.name: reader.average_changes(column) for column in columns}


def _group(
    reader: Reader,
    factor: tuple[str, ...],
    places: list[int],
    test: tuple[float, int, float] | None,
    changes: dict[str, tuple[Floats, Floats]],
    truth: Truth | None,
) -> Group:
    rows = []
    for nth, place in enumerate(places[:MOST_IN_A_GROUP]):
        change = None
        if len(factor) == 1 and factor[0] in changes:
            value, error = (part[nth, reader.k] for part in changes[factor[0]])
            change = Interval(value, value - Z_95 * error, value + Z_95 * error)
        rows.append(_row(reader, place, change, truth.coefficient(place) if truth else None))
    return Group(" × ".join(map(str, factor)), rows, _remark(reader, places), test, len(places) - len(rows))


def _remark(reader: Reader, places: list[int]) -> str:
    """What holds for all of a factor's rows."""
    parts = reader.parts(places[0])
    if not parts:
        return "a curve, with no single odds ratio: see Effects"
    if len(parts) > 1:
        return "a ratio of odds ratios"
    remarks = [f"against {parts[0].reference}"] if len(places) > 1 else []
    if condition := reader.condition(parts[0].column.name):
        remarks.append(f"only {condition}")
    return ", ".join(remarks)


def _row(reader: Reader, place: int, change: Interval | None, true: float | None) -> Row:
    parts = reader.parts(place)
    label = ", ".join(part.label for part in parts) or str(reader.terms.names[place])
    if len(parts) == 1 and len(parts[0].column.levels) > 2:  # the factor's own line names the reference
        label = parts[0].level
    if not reader.fit.design.kept[place]:
        sentence = "Other terms already hold all that this one does, so their coefficients carry its effect too."
        return Row(label, [sentence])
    line, sentences = reader.line(place), [reader.sentence(place)]
    if change:
        sentences.append(_average(reader, change))
    sentences.append(_statistics(f"The coefficient of {reader.terms.names[place]}", line))
    if not parts:
        return Row(label, sentences, line["coef"])
    true_ratio = None
    if true is not None:
        true_ratio = true * reader.size(place)
        sentences.append(f"The true one is {formats.number(true)}, which makes a ratio of {ratio_text(true_ratio)}.")
    return Row(label, sentences, line["coef"], reader.log_ratio(place), true_ratio, change)


def _average(reader: Reader, change: Interval) -> str:
    ends = "" if math.isnan(change.low) else f" ({formats.points(change.low)} to {formats.points(change.high)})"
    return (
        f"Averaged over all the {reader.fit.unit}s, the probability of {reader.subject} changes by "
        f"{formats.points(change.value)} percentage points{ends}."
    )


def _statistics(subject: str, line: dict[str, float]) -> str:
    text = f"{subject} is {formats.coefficient(line['coef'])}"
    if np.isnan(line["std_err"]):
        return f"{text}."
    low, high, error = (formats.number(line[name], 4) for name in ("ci_low", "ci_high", "std_err"))
    z = f"{line['z']:.2f}".replace("-", "−")
    return f"{text} ({low} to {high}), with a standard error of {error}; z = {z}, {formats.p_is(line['p_value'])}."


def _intercept(reader: Reader) -> Group:
    line = reader.intercept
    sentence = f"Where every term is 0, and so every category at its reference, {reader.odds} are "
    sentences = [f"{sentence}{ratio_text(line['coef'])}.", _statistics("The intercept", line)]
    return Group("Intercept", [Row("", sentences, line["coef"])])
