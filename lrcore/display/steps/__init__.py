"""One update, line by line: each formula, what it means, its source and its numbers."""

from lrcore.display.steps import descend, measure, predict, search
from lrcore.display.steps.lines import Line, Walk
from lrcore.optim.replay import RuleStep


def groups(walk: Walk) -> dict[str, list[Line]]:
    step = walk.update.step
    learning = descend.lines(walk, step) if isinstance(step, RuleStep) else search.lines(walk, step)
    return {
        "Predict": list(predict.lines(walk)),
        "Measure the error": list(measure.lines(walk)),
        "Learn": list(learning),
    }
