"""Does the model suit the data? Each fix here changes the model alone; `remedies` adds what training then needs."""

import math

from lrcore.analysis.diagnosis.rare import rare_class
from lrcore.analysis.diagnosis.rates import round_setting
from lrcore.analysis.diagnosis.trials import Trials
from lrcore.analysis.findings import Changes, Finding, Majority, Overfitting, Separable
from lrcore.analysis.history import Curves, History, curves_of
from lrcore.analysis.metrics import baseline, commonest_class, confusion, judged_rows
from lrcore.experiment import Experiment
from lrcore.optim.train import Optimum
from lrcore.run import Run

MILD_L2 = 0.01
STRONG_L1 = 0.02
STRONG_L2 = 0.3
IMBALANCE = 1.5  # the commonest class against the rarest

# One loss is far above another if it exceeds a multiple of it by a margin.
TEST_MULTIPLE, TEST_MARGIN = 1.5, 0.15  # the test loss against the training loss
RISE_MULTIPLE, RISE_MARGIN = 1.3, 0.05  # the test loss against its own lowest
ACCURACY_GAP = 0.03  # enough, once the test loss has risen

# The penalty against overfitting grows with the weights per case.
L2_PER_WEIGHT = 0.25
LEAST_L2, MOST_L2 = 0.03, 1.0
STRONGER = 10  # times a penalty that was not enough


def mild_l2(run: Run) -> float:
    """Words are not scaled and most are rare, so a penalty that is mild for other features would silence them."""
    if run.dataset.texts:
        return Experiment().for_words(run.dataset.train.cases.total).model.l2
    return MILD_L2


def separable(run: Run, optimum: Optimum) -> Separable | None:
    if optimum.separation is None:
        return None
    return Separable(separation=optimum.separation, fix={"l2": mild_l2(run)})


def overfitting(run: Run, history: History) -> Overfitting | None:
    train, test = history.train, history.test
    if test is None:
        return None
    if not test.loss[-1] > TEST_MULTIPLE * train.loss[-1] + TEST_MARGIN:
        return None
    gap = train.accuracy[-1] - test.accuracy[-1]
    chance = 1 / math.sqrt(test.rows)  # twice the largest standard error that an accuracy can have
    rose = test.loss[-1] > RISE_MULTIPLE * test.loss.min() + RISE_MARGIN
    if not (gap > chance or (rose and gap > ACCURACY_GAP)):
        return None
    fix = _penalty_for_words(run, test) if run.dataset.texts else _stronger_penalty(run)
    if not fix:
        return None
    return Overfitting(
        train_loss=float(train.loss[-1]),
        test_loss=float(test.loss[-1]),
        train_accuracy=float(train.accuracy[-1]),
        test_accuracy=float(test.accuracy[-1]),
        fix=fix,
    )


def _stronger_penalty(run: Run) -> Changes:
    objective = run.objective
    strength = min(max(L2_PER_WEIGHT * objective.size / objective.cases, LEAST_L2), MOST_L2)
    return {"l2": round_setting("l2", max(strength, STRONGER * objective.l2))}


def _penalty_for_words(run: Run, before: Curves) -> Changes:
    """Even the best model of words fits its training rows far better. It overfits only if more penalty would help."""
    change = {"l2": round_setting("l2", max(mild_l2(run), STRONGER * run.objective.l2))}
    tried = Trials().problem(run, run.experiment.replace(**change))
    if tried is None:
        return change if run.objective.l2 < mild_l2(run) else {}
    after = curves_of(run.dataset.test, run.objective.class_weight, tried.optimum.weights[None])
    helps = after.loss[-1] < before.loss[-1] and after.correct[-1] >= before.correct[-1]
    return change if helps else {}


def majority(run: Run, history: History, curve: Finding | None) -> Majority | None:
    dataset = run.dataset
    accuracy, floor = history.judged.accuracy[-1], baseline(dataset)
    if run.experiment.model.class_weight == "balanced":  # it gives up plain accuracy on purpose
        rows = judged_rows(dataset)
        recalls = confusion(rows.y, run.probabilities(rows), counts=rows.counts).per_class()["recall"].dropna()
        accuracy, floor = recalls.mean(), 1 / len(recalls)
    if accuracy > floor or floor == 1:
        return None
    label = dataset.classes[commonest_class(dataset)]
    found = Majority(accuracy=float(accuracy), baseline=floor, label=label, fix=_more_telling(run, curve))
    if "class_weight" in found.fix:  # nothing but the imbalance is to blame
        return rare_class(run, found, float(history.judged.loss[-1])) or found
    return found


def weaker_penalty(run: Run) -> Changes:
    """Nothing, unless the penalty is strong enough to keep any model from learning."""
    model, mild = run.experiment.model, mild_l2(run)
    scale = mild / MILD_L2
    if model.l1 > scale * STRONG_L1 or model.l2 > scale * STRONG_L2:
        return {"l1": 0.0, "l2": mild}
    return {}


def _more_telling(run: Run, curve: Finding | None) -> Changes:
    """The likeliest way to a model that tells the classes apart."""
    model, counts = run.experiment.model, run.dataset.train.cases.by_class(len(run.dataset.classes))
    if curve:
        return curve.fix
    if weaker := weaker_penalty(run):
        return weaker
    if counts.max() > IMBALANCE * counts.min() and model.class_weight == "none":
        return {"class_weight": "balanced"}
    if run.experiment.preparation.features:
        return {"features": ()}
    return {}
