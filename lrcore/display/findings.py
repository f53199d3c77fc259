"""The sentences for findings."""

from typing import assert_never

from lrcore.analysis.findings import (
    BadlyScaled,
    CollinearColumns,
    ConstantColumns,
    Finding,
    LeftOutColumns,
    Majority,
    MissingRows,
    NoiseFloor,
    Overfitting,
    RareClass,
    RateTooHigh,
    RateTooLow,
    Separable,
    SeparatedClasses,
    Shortfall,
    StoppedEarly,
    StraightBoundary,
)
from lrcore.display.formats import loss, number, percent
from lrcore.display.settings import label_of, shown
from lrcore.grammar import counted, listed
from lrcore.run import Run

MOST_NAMES = 12  # of columns in one note

# Changes that a button names by their purpose. Any other is named by its control and its value.
ACTIONS = {
    ("scaling", "zscore"): "scale the features",
    ("schedule", "cosine"): "let the rate decay to 0",
    ("features", ()): "use all features",
    ("class_weight", "balanced"): "balance the classes",
    ("start", "zeros"): "start from zeros",
}


def sentence(finding: Finding, run: Run) -> tuple[str, str]:
    """A headline, and the evidence for it. Both are plain text."""
    unit = run.dataset.unit
    rows = f"test {unit}s" if run.has_test_rows else f"training {unit}s"
    match finding:
        case RateTooHigh(shortfall=shortfall, rate=rate, bound=bound) if run.experiment.solver.batch_descent:
            return (
                "The learning rate is too high",
                f"{_fell_short(shortfall, unit)} The rate is {number(rate)}, and batch descent is safe on this data "
                f"below 2/L = {number(bound)}.",
            )
        case RateTooHigh(shortfall=shortfall, rate=rate, bound=bound):
            return (
                "The learning rate is too high",
                f"{_fell_short(shortfall, unit)} The rate is {number(rate)}; batch descent is safe on this data "
                f"below 2/L = {number(bound)}, and noisy or accelerated steps need less.",
            )
        case RateTooLow(shortfall=shortfall, rate=rate, bound=bound):
            return (
                "The learning rate is too low",
                f"{_fell_short(shortfall, unit)} The rate is {number(rate)}, and up to 2/L = {number(bound)} is safe "
                "for batch descent.",
            )
        case StoppedEarly(shortfall=shortfall):
            return "Training stopped early", _fell_short(shortfall, unit)
        case BadlyScaled():
            return (
                "The features are badly scaled",
                f"{_fell_short(finding.shortfall, unit)} No one rate suits all the weights, since {finding.large} "
                f"is about {number(finding.size)} in size while {finding.small} varies by {number(finding.spread)}.",
            )
        case NoiseFloor(shortfall=shortfall, low=low, high=high):
            return (
                "The steps are too noisy to settle",
                f"at a constant rate the loss keeps jumping between {loss(low)} and {loss(high)}, "
                f"where {loss(shortfall.reachable)} is within reach.",
            )
        case Separable(separation=separation):
            cause = separation.describe(run.dataset.terms.names, run.dataset.classes)
            if separation.proven:
                return "No finite optimum exists", f"{cause} Larger weights always fit a little better."
            return "There may be no finite optimum", f"{cause} With a penalty there is always one."
        case Overfitting():
            return (
                "The model overfits",
                f"its loss is {loss(finding.train_loss)} on training {unit}s but {loss(finding.test_loss)} on "
                f"{rows}, and its accuracy {percent(finding.train_accuracy)} against "
                f"{percent(finding.test_accuracy)}.",
            )
        case StraightBoundary(degree=degree, saving=saving):
            is_straight = not run.experiment.preparation.terms
            return (
                f"{'A straight boundary' if is_straight else 'A boundary of these terms'} cannot follow this data",
                f"in a trial fit, polynomial degree {degree} cuts the training loss by about {saving:.0%}.",
            )
        case RareClass():
            return (
                f"The rarer class is {'seldom' if finding.predicted else 'never'} predicted at a threshold of 0.5",
                f"{finding.rare} is {number(100 * finding.share, 2)}% of the {rows}, so accuracy says little. "
                f"{_still_helps(finding)}",
            )
        case Majority(accuracy=accuracy, baseline=baseline, label=label):
            if run.experiment.model.class_weight == "balanced":
                return (
                    "No better than chance",
                    f"the model's balanced accuracy, its mean recall over the classes, is {percent(accuracy)} on "
                    f"{rows}, and always giving one answer scores {percent(baseline)}.",
                )
            return (
                "No better than the majority class",
                f"the model scores {percent(accuracy)} on {rows}, and always answering {label} "
                f"scores {percent(baseline)}.",
            )
        case _:
            assert_never(finding)


def _still_helps(finding: RareClass) -> str:
    helps = f"The probabilities still help (ROC AUC {finding.auc:.2f})"
    if not finding.threshold_helps:
        return f"{helps}, so judge the model by its curves and its log-loss."
    return (
        f"{helps}: a threshold of {finding.threshold:g} finds {finding.recall:.0%} of them, and wrongly flags "
        f"{finding.false_rate:.0%} of the others."
    )


def _fell_short(shortfall: Shortfall, unit: str) -> str:
    """ "Within reach" is true of any loss that some weights have, whether or not the optimum is known."""
    if shortfall.diverged:
        return "the run diverged."
    if lost := shortfall.lost:
        return (
            f"the loss ends at {loss(shortfall.loss)} where {loss(shortfall.reachable)} is within reach, and on "
            f"training {unit}s the recall of {lost.label} is {percent(lost.recall)} where a better fit has "
            f"{percent(lost.reachable)}."
        )
    return f"the loss ends at {loss(shortfall.loss)} where {loss(shortfall.reachable)} is within reach."


def fix_label(finding: Finding) -> str:
    """Names every change that the button makes: "Scale the features and set learning rate to 0.6"."""
    actions, values = [], []
    for name, value in finding.fix.items():
        if (name, value) in ACTIONS:
            actions.append(ACTIONS[name, value])
        else:
            values.append(f"{_in_a_sentence(label_of(name))} to {shown(value)}")
    if values:
        actions += [f"set {values[0]}", *values[1:]]
    label = listed(actions, most=len(actions))
    return label[:1].upper() + label[1:]


def _in_a_sentence(label: str) -> str:
    """Without its capital, unless it starts with a symbol such as L2."""
    return label.lower() if label.split()[0].isalpha() else label


def note(finding: CollinearColumns | ConstantColumns | LeftOutColumns | MissingRows) -> str:
    """What a coefficient table leaves out."""
    match finding:
        case CollinearColumns(columns=columns):
            return f"Dropped as redundant: {listed(columns, MOST_NAMES)}."
        case ConstantColumns(columns=columns):
            return f"Dropped as constant: {listed(columns, MOST_NAMES)}."
        case LeftOutColumns(columns=columns):
            return f"Left out: {listed(columns, MOST_NAMES)}."
        case MissingRows(rows=rows):
            return f"{counted(rows, 'row')} with a missing value left out."
        case _:
            assert_never(finding)


def separation_warning(finding: SeparatedClasses) -> tuple[str, str]:
    """A headline and its evidence, for a coefficient table."""
    if finding.proven:
        return (
            "The classes are separated",
            f"{finding.cause} Ordinary coefficients would grow without end, and their standard errors would mean "
            "nothing.",
        )
    return (
        "The classes may be separated",
        f"{finding.cause} If they are, ordinary coefficients and their standard errors would mean nothing.",
    )
