"""Do a run and its coefficient table describe the same model? If not, which settings make them the same?

The table comes from its own fit, the plain one that standard errors and p-values are valid for.
"""

from dataclasses import dataclass
from enum import Enum, auto

from lrcore.analysis.findings import Changes
from lrcore.analysis.inference import SUGGESTED_L2
from lrcore.analysis.summary import Summary
from lrcore.experiment import AUTO, Solver
from lrcore.optim.train import Optimum
from lrcore.run import Run

AT_OPTIMUM = 1e-6  # a loss this share above the optimum's leaves the probabilities right to about 0.1 point


class Difference(Enum):
    """What sets the table's fit apart from the run."""

    TEST_ROWS = auto()
    EDITED_POINTS = auto()
    FILLED_IN = auto()
    PENALTY = auto()
    CLASS_WEIGHTS = auto()
    SMALL_PENALTY = auto()
    FIRTH = auto()


@dataclass(frozen=True)
class Disagreement:
    short_of_optimum: bool
    differences: tuple[Difference, ...]
    fix: Changes  # to the experiment. No run can use Firth's method, so there the table has to give way.


def disagreement(run: Run, optimum: Optimum, summary: Summary | None, all_rows: bool = False) -> Disagreement | None:
    """`all_rows` says that the table is fitted on the test rows too.

    `summary` may be None if it uses no remedy and the run fills nothing in: it then adds nothing to the settings.
    """
    has_table = not run.dataset.texts  # a model of words has none, and can only fall short of its own optimum
    fixes = _of_rows(run, summary, all_rows) | _of_model(run, summary) if has_table else {}
    short = optimum.exists and optimum.excess(float(run.trace.losses[-1])) > AT_OPTIMUM
    if not fixes and not short:
        return None
    fix = {name: value for changes in fixes.values() for name, value in changes.items()}
    if fix or short:  # the changed model must be trained to its optimum too
        fix |= _to_the_optimum(run.experiment.solver)
    needed = {name: value for name, value in fix.items() if value != run.experiment[name]}
    return Disagreement(short, tuple(fixes), needed)


def _of_rows(run: Run, summary: Summary | None, all_rows: bool) -> dict[Difference, Changes]:
    dataset, preparation = run.dataset, run.experiment.preparation
    fixes: dict[Difference, Changes] = {}
    offered = dataset.train.cases.total - len(preparation.added)  # to the table's fit, which takes the complete ones
    if all_rows:
        offered += dataset.test.cases.total
    if all_rows and run.has_test_rows:
        fixes[Difference.TEST_ROWS] = {"test_share": 0.0}
    if all_rows and preparation.removed:
        fixes[Difference.EDITED_POINTS] = {"added": (), "removed": ()}
    elif preparation.added:
        fixes[Difference.EDITED_POINTS] = {"added": ()}
    if preparation.impute and summary and summary.n_rows < offered:
        fixes[Difference.FILLED_IN] = {"impute": False}
    return fixes


def _of_model(run: Run, summary: Summary | None) -> dict[Difference, Changes]:
    experiment, method = run.experiment, summary.method if summary else "ordinary"
    fixes: dict[Difference, Changes] = {}
    if method == "l2":
        same_penalty: Changes = {"l2": SUGGESTED_L2, "l1": 0.0, "scaling": "zscore"}
        if experiment.replace(**same_penalty) != experiment:
            fixes[Difference.SMALL_PENALTY] = same_penalty
    elif run.objective.penalised:
        fixes[Difference.PENALTY] = {"l2": 0.0, "l1": 0.0}
    if (run.objective.class_weight != 1).any():
        fixes[Difference.CLASS_WEIGHTS] = {"class_weight": "none"}
    if method == "firth":
        fixes[Difference.FIRTH] = {}
    return fixes


def _to_the_optimum(solver: Solver) -> Changes:
    usual = Solver()
    return {
        "optimizer": AUTO,
        "iterations": max(solver.iterations, usual.iterations),
        "tol": min(solver.tol, usual.tol),
        "min_change": usual.min_change,
    }
