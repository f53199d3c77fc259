"""The rows of the coefficient table, grouped by factor, with no more work than a page can wait for."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lrcore.analysis.importance import wald_test
from lrcore.analysis.summary import Summary
from lrcore.analysis.truth import Truth
from lrcore.display import formats
from lrcore.display.meaning.sentences import ENTANGLED, Interval, Reader, label, ratio_text
from lrcore.grammar import listed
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
    change: Interval | None = None  # NaN if the data cannot give it
    no_ratio: str = ""  # why there is none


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
            change = Interval.around(*(part[nth, reader.k] for part in changes[factor[0]]))
        rows.append(_row(reader, place, change, truth))
    name = " × ".join(f"log({name})" if reader.fit.design.column(name).log else str(name) for name in factor)
    return Group(name, rows, _remark(reader, places, rows, bool(test)), test, len(places) - len(rows))


def _remark(reader: Reader, places: list[int], rows: list[Row], is_tested: bool) -> str:
    """What holds for all of a factor's rows."""
    parts = reader.parts(places[0])
    if not parts:
        return "a curve, with no single odds ratio: see Effects"
    if len(parts) > 1:
        return "a ratio of odds ratios"
    remarks = [f"against {parts[0].reference}"] if len(places) > 1 else []
    of_the_ratio, of_the_coefficient = reader.where(places[0])
    if of_the_ratio and any(row.log_ratio for row in rows):
        if of_the_ratio == of_the_coefficient:
            remarks.append(f"coefficient and odds ratio only {of_the_ratio}")
        else:
            remarks += [f"odds ratio {of_the_ratio}", f"coefficient {of_the_coefficient}"]
        overall = {"average change": any(row.change for row in rows), "test": is_tested}
        if shown := [name for name, is_shown in overall.items() if is_shown]:
            scope = f"over all {reader.fit.unit}s" if reader.fit.design.kept.all() else "overall"
            remarks.append(f"{listed(shown)} {scope}")
    return "; ".join(remarks)


def _row(reader: Reader, place: int, change: Interval | None, truth: Truth | None) -> Row:
    parts = reader.parts(place)
    name = label(parts) or str(reader.terms.names[place])
    if len(parts) == 1 and len(parts[0].column.levels) > 2:  # the factor's own line names the reference
        name = parts[0].level
    if not reader.fit.design.kept[place]:
        sentence = "Other terms already hold all that this one does, so their coefficients carry its effect too."
        return Row(name, [sentence])
    line, sentences = reader.line(place), [reader.sentence(place)]
    if change:
        sentences.append(_average(reader, change))
    sentences.append(_statistics(f"The coefficient of {reader.terms.names[place]}", line))
    if not parts:
        return Row(name, sentences, line["coef"])
    if reader.is_entangled(place):
        return Row(name, sentences, line["coef"], change=change, no_ratio=ENTANGLED)
    true_ratio = _true_ratio(reader.contrast(place), truth) if truth else None
    if truth and true_ratio is not None:
        true = formats.number(truth.coefficient(place) or 0.0)
        sentences.append(f"The true one is {true}, and the true ratio is {ratio_text(true_ratio)}.")
    return Row(name, sentences, line["coef"], reader.log_ratio(place), true_ratio, change)


def _true_ratio(contrast: dict[int, float], truth: Truth) -> float | None:
    known = [multiple * true for j, multiple in contrast.items() if (true := truth.coefficient(j)) is not None]
    return sum(known) if len(known) == len(contrast) else None


def averaged_over(fit: Summary) -> str:
    """Beside a redundant term, some rows cannot take a change while the other factors stay."""
    return f"all the {fit.unit}s" if fit.design.kept.all() else f"the {fit.unit}s for which that change is possible"


def _average(reader: Reader, change: Interval) -> str:
    if math.isnan(change.value):
        return "The data cannot give an average change: this never changes while the other factors stay."
    ends = "" if math.isnan(change.low) else f" ({formats.points(change.low)} to {formats.points(change.high)})"
    return (
        f"Averaged over {averaged_over(reader.fit)}, the probability of {reader.subject} changes by "
        f"{formats.points(change.value)} percentage points{ends}."
    )


def _statistics(subject: str, line: dict[str, float]) -> str:
    text = f"{subject} is {formats.coefficient(line['coef'])}"
    if np.isnan(line["std_err"]):
        return f"{text}."
    low, high, error = (formats.number(line[name], 4) for name in ("ci_low", "ci_high", "std_err"))
    z = formats.fixed(line["z"], ".2f")
    return f"{text} ({low} to {high}), with a standard error of {error}; z = {z}, {formats.p_is(line['p_value'])}."


def _intercept(reader: Reader) -> Group:
    line = reader.intercept
    sentence = f"Where every term is 0, and so every category at its reference, {reader.odds} are "
    sentences = [f"{sentence}{ratio_text(line['coef'])}.", _statistics("The intercept", line)]
    if not reader.knows_the_origin:
        sentences[0] = "The data cannot give the odds where every term is 0, so this depends on what was dropped."
    return Group("Intercept", [Row("", sentences, line["coef"])])
