"""Each control's label, its line of help, and the values that its slider stops at."""

from collections.abc import Sequence
from typing import NamedTuple

from lrcore.data.builtin import ABOUT
from lrcore.display.formats import number
from lrcore.grammar import NAMED, listed, shortened
from lrcore.notation import CURVE, INTERACTION, LOG, Term

LONGEST_NAME = 40  # of a column or a level, in the words for a term


class Control(NamedTuple):
    label: str
    help: str
    stops: tuple[float, ...] = ()


def _ladder(low: int, high: int) -> tuple[float, ...]:
    """1, 2, 5, 10, 20 ...: a logarithmic scale in round numbers."""
    return (*(float(f"{step}e{power}") for power in range(low, high) for step in (1, 2, 5)), float(f"1e{high}"))


CONTROLS = {
    "dataset": Control("Dataset", "The table to learn from; add your own on the Data page."),
    "features": Control("Features", "The columns that the model sees; leave it empty for all of them."),
    "terms": Control("Terms", "Interactions, logs, curves and reference levels."),
    "optimizer": Control("Optimizer", "How the weights are moved towards a lower loss."),
    "learning_rate": Control("Learning rate", "The size of each step, on a logarithmic scale.", _ladder(-4, 2)),
    "iterations": Control(
        "Iterations", "Steps to take; for SGD and mini-batches, passes over the data.", _ladder(0, 5)
    ),
    "size": Control("Rows", "How many points to generate.", (20, 40, 60, 100, 200, 300, 500, 1000, 2000, 5000, 10_000)),
    "noise": Control("Noise", "How far the points scatter from their shape."),
    "balance": Control("Class balance", "0.5 is even; lower makes the last class rarer."),
    "classes": Control("Classes", "How many blobs to generate."),
    "data_seed": Control("Data seed", "Another seed draws other points."),
    "test_share": Control(
        "Test share", "The share of rows held out to judge the model; at 0, Evaluate cross-validates instead."
    ),
    "split_seed": Control("Split seed", "Another seed holds out other rows, in cross-validation too."),
    "stratify": Control("Stratify the split", "Keep the classes' proportions the same in training and test rows."),
    "impute": Control(
        "Fill in missing values", "Use the training rows' median or commonest level; otherwise drop the row."
    ),
    "scaling": Control("Scaling", "Put the features on one scale, learned from the training rows."),
    "degree": Control("Polynomial degree", "Above 1, products of features let the boundary curve."),
    "l2": Control("L2 penalty", "Pulls all weights towards 0.", (0, *_ladder(-5, 1))),
    "l1": Control(
        "L1 penalty", "Sets weak weights to exactly 0; for Batch GD, SGD, Mini-batch and Auto.", (0, *_ladder(-5, 0))
    ),
    "class_weight": Control("Class weights", "Balanced makes a rare class count as much as a common one."),
    "batch_size": Control(
        "Batch size",
        "Rows per update; the usual is 32 for mini-batch and all rows otherwise.",
        (0, *(2**n for n in range(1, 11))),
    ),
    "momentum": Control("Momentum", "The share of the last step that carries into the next."),
    "nesterov": Control("Nesterov", "Look ahead along the momentum before stepping."),
    "schedule": Control("Schedule", "How the learning rate falls during training."),
    "t0": Control("t0", "Update t has the rate t0 / (t + t1).", _ladder(-1, 4)),
    "t1": Control("t1", "A larger t1 starts lower and falls more slowly.", _ladder(0, 4)),
    "start": Control("Starting weights", "Zeros, or draws from a standard normal."),
    "seed": Control("Training seed", "Decides the random start and the order of the rows."),
    "tol": Control(
        "Gradient tolerance",
        "Converged once no slope is steeper than this; 0 never stops early.",
        (0, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2),
    ),
    "min_change": Control(
        "Smallest loss change",
        "Stop once the loss changes by less than this; 0 never does.",
        (0, 1e-8, 1e-6, 1e-4, 1e-3, 1e-2),
    ),
}

# What a link can hold beyond the controls, where its own name would not do in a sentence.
_OTHER_LABELS = {
    "positive": "Positive class",
    "categorical": "Columns read as categories",
    "numeric": "Columns read as numbers",
    "text": "Columns read as words",
    "count": "Column of counts",
    "out_of": "Events out of",
    "reference": "Reference levels",
    "start_weights": "Starting weights, for the scaled terms",
    "added": "Added points",
    "removed": "Rows left out",
    "step": "Open paused at update",
    "controls": "Show only these controls",
    "compare": "Tab of Compare",
    "evaluate": "Tab of Evaluate",
    "follow": "Follow the weights of",
    "alarm_cost": "Cost of a false alarm",
    "miss_cost": "Cost of a miss",
    "folds": "Cross-validation",
    "fit_rows": "Rows for the coefficients",
    "fit_class": "Class of the coefficients",
    "per": "Steps of the odds ratios",
    "firth": "Firth's method",
    "scale": "Scale of the effect",
    "header": "First row",
    "day_first": "Date order",
}

CHOICES = {
    **{name: about.title for name, about in ABOUT.items()},
    "gd": "Batch GD",
    "sgd": "SGD",
    "minibatch": "Mini-batch",
    "momentum": "Momentum",
    "adagrad": "AdaGrad",
    "rmsprop": "RMSProp",
    "adam": "Adam",
    "newton": "Newton",
    "lbfgs": "L-BFGS",
    "auto": "Auto",
    "zscore": "Z-score",
    "range": "Range",
    "inverse": "t0 / (t + t1)",
}


def label_of(name: str) -> str:
    if name in CONTROLS:
        return CONTROLS[name].label
    return _OTHER_LABELS.get(name, name.replace("_", " ").capitalize())


def term_in_words(term: Term) -> str:
    beginning = {INTERACTION: "Interaction of", LOG: "Log of", CURVE: "Smooth curve along"}[term.kind]
    return f"{beginning} {listed([shortened(name, LONGEST_NAME) for name in term.columns])}"


def reference_in_words(column: str, level: str) -> str:
    return f"Reference level of {shortened(column, LONGEST_NAME)}: {shortened(level, LONGEST_NAME)}"


def rows_in_words(places: Sequence[int], most: int = NAMED) -> str:
    """People count rows from 1."""
    return f"{'Row' if len(places) == 1 else 'Rows'} {listed([place + 1 for place in sorted(places)], most)}"


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return CHOICES.get(value, value.capitalize())
    if isinstance(value, tuple) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if isinstance(value, tuple):
        return listed([number(weight) for weight in value])
    if isinstance(value, float):
        return f"{value:.5f}".rstrip("0") if 1e-5 <= value < 1e-4 and value == round(value, 5) else f"{value:.12g}"
    return f"{value:,}"
