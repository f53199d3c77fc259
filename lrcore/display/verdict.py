"""A comparison of models in words: what each one is, and what the data says of them."""

import math
from collections.abc import Sequence

from lrcore.analysis.checks import CLOSE_AIC
from lrcore.analysis.findings import CollinearColumns, SeparatedClasses, SummaryFinding
from lrcore.analysis.lineup import Lineup, Pair
from lrcore.display import formats
from lrcore.display.findings import note, separation_warning
from lrcore.display.meaning.sentences import SIGNIFICANT
from lrcore.experiment import Preparation
from lrcore.grammar import counted, listed
from lrcore.notation import INTERACTION

MOST_NAMED = 6  # parts of a model
ALL = 99  # names in a list


def parts_of(features: Sequence[str], preparation: Preparation) -> list[str]:
    """What a model is made of: each feature in the form that it has, and then the products."""
    terms = preparation.parsed_terms
    forms = {name: f"{name} as a category" for name in preparation.categorical}
    forms |= {name: f"{name} (against {level})" for name, level in preparation.reference}
    forms |= {term.columns[0]: f"{term.kind}({term.columns[0]})" for term in terms if term.kind != INTERACTION}
    products = [" × ".join(term.columns) for term in terms if term.kind == INTERACTION]
    if preparation.degree > 1:
        products.append(f"powers up to degree {preparation.degree}")
    return [forms.get(name, name) for name in features] + products


def formula(parts: list[str], beside: str = "", its_parts: Sequence[str] = ()) -> str:
    """A model in a line. A long one is told by how it differs from the model `beside` it, if that is shorter."""
    if len(parts) <= MOST_NAMED:
        return " + ".join(parts)
    more, fewer = [part for part in parts if part not in its_parts], [part for part in its_parts if part not in parts]
    if 0 < len(more) + len(fewer) < len(parts):
        if more and fewer:
            return f"as {beside}, but with {listed(more)} in place of {listed(fewer)}"
        return f"as {beside}, but {'with' if more else 'without'} {listed(more or fewer)}"
    return " + ".join([*parts[: MOST_NAMED - 2], f"{len(parts) - MOST_NAMED + 2:,} more"])


def preference(lineup: Lineup) -> str:
    """Which model is best; empty for a single model."""
    if len(lineup.models) < 2:
        return ""
    models = {name: model for name, model in lineup.models.items() if model.method == "ordinary"}
    if len(models) < 2:
        return "AIC and the likelihood-ratio test cannot rank these models: they need two with an ordinary fit."
    among = "" if len(models) == len(lineup.models) else " with an ordinary fit"
    best, second, *_ = by_aic = sorted(models, key=lambda name: models[name].aic)
    lead = models[second].aic - models[best].aic
    if lead < CLOSE_AIC:
        close = [name for name in by_aic if models[name].aic - models[best].aic < CLOSE_AIC]
        simplest, next_simplest, *_ = sorted(close, key=lambda name: len(models[name].terms))
        tie = f"The best models{among}, {listed(close, ALL)}, are hard to tell apart: their AICs are within {CLOSE_AIC}"
        if len(models[simplest].terms) == len(models[next_simplest].terms):
            return f"{tie}."
        return f"{tie}, so {simplest}, with fewer terms, will do."
    by_how_much = f"its AIC is lower than that of {second} by {lead:,.1f}"
    if any(math.isnan(lineup.cv_losses[name]) for name in models):
        return f"The best model{among} is {best}: {by_how_much}."
    predicts_best = min(by_aic, key=lambda name: lineup.cv_losses[name])
    if predicts_best == best:
        return f"The best model{among} is {best}: {by_how_much}, and cross-validation agrees."
    return f"No model{among} is clearly best: AIC favours {best}, but cross-validation favours {predicts_best}."


def tests(lineup: Lineup) -> list[str]:
    sentences = [_test(pair) for pair in lineup.pairs if pair.nested]
    if apart := [f"{pair.smaller} and {pair.larger}" for pair in lineup.pairs if not pair.nested]:
        sentences.append(f"Not nested, so there is no likelihood-ratio test: {'; '.join(apart)}.")
    return sentences


def _test(pair: Pair) -> str:
    if not pair.test:
        return f"{pair.smaller} and {pair.larger} are one model written in two ways: they give the same probabilities."
    statistic, degrees, p = pair.test
    meaning = "is more than chance would give" if p < SIGNIFICANT else "could be chance"
    return (
        f"{pair.smaller} is nested in {pair.larger}: likelihood ratio {statistic:,.2f} on "
        f"{counted(degrees, 'degree')} of freedom, {formats.p_is(p)}. "
        f"What {pair.larger} gains {meaning}."
    )


def caveats(lineup: Lineup) -> list[str]:
    """What each fit left out or could not do."""
    about: dict[str, list[str]] = {}
    for name, model in lineup.models.items():
        for finding in model.findings:
            about.setdefault(_caveat(finding), []).append(name)
    sentences = [f"{listed(names, ALL)}: {text}" for text, names in about.items()]
    if not lineup.finished:
        sentences.append("Time ran out, so some tests, cross-validated losses or features alone are missing.")
    return sentences


def _caveat(finding: SummaryFinding) -> str:
    if isinstance(finding, SeparatedClasses):
        return ". ".join(separation_warning(finding))
    if isinstance(finding, CollinearColumns):
        return f"{note(finding)} The terms that remain carry their effect too."
    return note(finding)
