"""What was fitted, on which rows, and how it is judged: plain sentences for Evaluate and the report."""

from collections.abc import Sequence

from lrcore import limits
from lrcore.analysis.agreement import Difference, Disagreement
from lrcore.analysis.validation import HeldOut
from lrcore.data import builtin
from lrcore.data.prepare import Dataset
from lrcore.data.selection import counting_columns
from lrcore.data.terms import Terms
from lrcore.data.words import Vocabulary
from lrcore.display import formats
from lrcore.display.settings import label_of, rows_in_words, shown
from lrcore.display.stops import ending
from lrcore.grammar import counted, listed
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum
from lrcore.reading.notes import Note, SpellingsMerged
from lrcore.reading.table import Table
from lrcore.run import Run

MOST_FEATURES = 30  # named in one sentence
SCALINGS = {
    "zscore": "The {} are scaled to z-scores, learned from the training {}s.",
    "range": "The {} are centred and divided by their range in the training {}s.",
    "none": "The {} are not scaled.",
}
# Each ends the sentence "The coefficients come from another fit, ...".
DIFFERENCES = {
    Difference.TEST_ROWS: "with the test rows included",
    Difference.EDITED_POINTS: "without your edits to the points",
    Difference.FILLED_IN: "without the rows that were filled in",
    Difference.PENALTY: "with no penalty",
    Difference.CLASS_WEIGHTS: "with no class weights",
    Difference.SMALL_PENALTY: "with a small penalty of its own",
    Difference.FIRTH: "by Firth's method",
}


def in_brief(run: Run, source: str, threshold: float, optimum: Optimum) -> str:
    """The file, the rows and the threshold, and how training ended."""
    return " ".join([rows_used(run, source), decision(run, threshold), training(run, optimum)])


def in_full(run: Run, source: str, threshold: float, optimum: Optimum) -> list[str]:
    return [*_model(run), rows_used(run, source), training(run, optimum), decision(run, threshold)]


def rows_used(run: Run, source: str) -> str:
    dataset, added = run.dataset, len(run.experiment.preparation.added)
    trained = counted(dataset.train.cases.total - added, dataset.unit)
    if added:
        trained = f"{trained} and {counted(added, 'added point')}"
    if run.has_test_rows:
        tested = counted(dataset.test.cases.total, f"test {dataset.unit}")
        sentence = f"{source}: trained on {trained}, and judged on {tested}."
    else:
        sentence = f"{source}: trained on {trained} with none held out, so judged by cross-validation."
    if dataset.dropped:
        sentence += f" Missing values leave out {counted(dataset.dropped, 'row')}."
    return " ".join([sentence, *left_out(run.experiment.preparation.removed)])


def left_out(removed: Sequence[int]) -> list[str]:
    """A sentence on the rows that were left out by hand, if any were."""
    if not removed:
        return []
    return [f"{rows_in_words(removed, limits.POINTS)} {'was' if len(removed) == 1 else 'were'} left out."]


def decision(run: Run, threshold: float) -> str:
    if len(run.dataset.classes) > 2:
        return "The model predicts the likeliest class."
    return f"The model predicts {run.dataset.class_names[1]} above a threshold of {threshold:g}."


def training(run: Run, optimum: Optimum) -> str:
    optimizer, iterations = shown(run.experiment.solver.optimizer), counted(run.trace.iterations, "iteration")
    return f"{optimizer} stopped after {iterations}: {ending(run, optimum)}."


def reading_notes(table: Table, dataset: Dataset) -> list[Note]:
    """Messages that differ only in case or spacing hold the same words, so merging them is not worth a note."""
    notes = table.typed_notes
    return [note for note in notes if not (isinstance(note, SpellingsMerged) and note.column in dataset.texts)]


def vocabulary(text: Vocabulary) -> str:
    words = counted(len(text.words), "word")
    if len(text.words) == limits.WORDS:
        return (
            f"{text.name}: the commonest {words} of the training rows each count as present or absent. That is the "
            "limit; rarer words count for nothing."
        )
    return f"{text.name}: {words} from the training rows, each counted as present or absent."


def _model(run: Run) -> list[str]:
    dataset, preparation, model = run.dataset, run.experiment.preparation, run.experiment.model
    texts = dataset.terms.vocabularies
    names = [column.name for column in dataset.terms.columns] + [f"the words of {text.name}" for text in texts]
    features = listed(names, MOST_FEATURES)
    count, out_of = _counting_columns(run)
    if out_of:
        sentences = [
            f"A logistic regression gives the probability that a case counts as {dataset.classes[1]}, from {features}.",
            f"Each row stands for as many cases as {out_of} says, and {dataset.target} counts the events among them.",
        ]
    elif len(dataset.classes) == 2:
        negative, positive = dataset.classes
        sentences = [
            f"A logistic regression gives the probability that {dataset.target} is {positive} rather than "
            f"{negative}, from {features}."
        ]
    else:
        sentences = [
            f"A softmax regression gives the probability of each of the {len(dataset.classes)} classes of "
            f"{dataset.target}, from {features}."
        ]
    if count:
        sentences.append(f"Each row stands for as many cases as {count} says.")
    sentences += _terms(dataset.terms)
    if dataset.terms.columns:
        scaled = "numbers and categories" if texts else "features"
        sentences.append(SCALINGS[preparation.scaling].format(scaled, dataset.unit))
    sentences += map(vocabulary, texts)
    if model.l2:
        sentences.append(f"The weights carry an L2 penalty of {shown(model.l2)}.")
    if model.l1:
        sentences.append(f"The weights carry an L1 penalty of {shown(model.l1)}.")
    if not run.objective.penalised:
        sentences.append("The weights carry no penalty.")
    if model.class_weight == "balanced":
        sentences.append(f"Each class counts equally in the loss, however few {dataset.unit}s it has.")
    return sentences


def _counting_columns(run: Run) -> tuple[str, str]:
    """The experiment names them, unless its built-in table knows its own."""
    preparation = run.experiment.preparation
    if run.dataset.counted and not (preparation.count or preparation.out_of):
        return counting_columns(builtin.load(run.experiment.source), preparation)
    return preparation.count, preparation.out_of


def _terms(terms: Terms) -> list[str]:
    """Those that the model has, which a constant column's are not."""
    kinds = {
        "The model takes the log of {}.": [column.name for column in terms.columns if column.log],
        "The model follows a smooth curve, a natural spline, along {}.": [c.name for c in terms.columns if c.knots],
        "The model has the interaction of {}.": [f"{a} with {b}" for a, b in terms.interactions],
        "The reference level is {}.": [f"{c.levels[0]} for {c.name}" for c in terms.columns if c.levels],
    }
    sentences = [sentence.format(listed(names, MOST_FEATURES)) for sentence, names in kinds.items() if names]
    if terms.powers:
        sentences.append(f"Products of the numbers, up to degree {terms.degree}, are terms too.")
    return sentences


def how_judged(rows: HeldOut) -> str:
    total = rows.cases.total
    if not rows.folds:
        return f"These figures come from the {counted(total, f'test {rows.unit}')}, which the fit did not see."
    return (
        f"These figures come from cross-validation on {rows.folds} folds: each of the {counted(total, rows.unit)} "
        "is predicted by a fit on the other folds."
    )


def fold_warnings(rows: HeldOut) -> list[str]:
    if late := rows.stops.count(Stop.TIME_LIMIT):
        return [f"Training ran out of time in {late} of the {rows.folds} folds, so the model may be better than this."]
    return []


def across_folds(rows: HeldOut, threshold: float) -> str:
    """Markdown, which holds none of the user's text."""
    accuracy = f"**{formats.percent(rows.accuracy(threshold))}**"
    if rows.p.shape[1] == 2:
        accuracy = f"{accuracy} at a threshold of {threshold:g}"
    deviation = formats.percent(rows.by_fold(threshold)["accuracy"].std())
    return (
        f"Accuracy {accuracy}, with a deviation of {deviation} between folds; "
        f"log-loss **{formats.loss(rows.log_loss)}**."
    )


def disagreeing(found: Disagreement, has_table: bool = True) -> str:
    """A model of words has no coefficient table."""
    sentences = []
    if found.short_of_optimum:
        sentences.append("This run stopped short of its optimum.")
    if found.differences:
        ways = [DIFFERENCES[difference] for difference in found.differences]
        sentences.append(f"The coefficients come from another fit, {listed(ways, len(ways))}.")
    elif has_table:
        sentences.append("The coefficients and effects describe the optimum; the metrics describe the run.")
    return " ".join(sentences)


def agreeing(found: Disagreement) -> tuple[str, str]:
    """The label of the button that ends a disagreement, and a line of help that names every change."""
    changes = []
    for name, value in found.fix.items():
        changes.append(f"{label_of(name)}: {'none' if value == () else shown(value)}.")
    if Difference.FIRTH in found.differences:
        changes.append("Firth's method: off.")
    label = "Make them agree" if found.differences else "Train to the optimum"
    return label, " ".join(changes)
