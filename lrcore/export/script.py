"""A Python script that repeats a run. Users' names enter it only through repr, so they stay text."""

from collections.abc import Mapping

from lrcore.experiment import UPLOAD, Experiment

_SCRIPT = '''"""Repeats a run from the logistic regression lab.

It needs lrcore, which is not on PyPI. Clone the lab's repository, and in the clone run:

    python -m pip install .
"""

{imports}
from lrcore.analysis.validation import held_out

threshold = {threshold!r}  # of two classes, the second is predicted above this probability
experiment = Experiment(
{settings})
{table}
result = run(experiment, table)
judged = held_out(result, table)

print("Stopped:", result.trace.stop, "after", result.trace.iterations, "iterations")
print(f"Training loss: {{result.trace.losses[-1]:.4f}}")
print(f"{judged_by} accuracy: {{judged.accuracy(threshold):.1%}}")
print(f"{judged_by} log-loss: {{judged.log_loss:.4f}}")
model = result.predictor(threshold)  # model.predict(frame) scores new rows
'''


def script(
    experiment: Experiment,
    threshold: float = 0.5,
    file_name: str = "data.csv",
    reading: Mapping[str, object] | None = None,
    pasted: bytes | None = None,
) -> str:
    """For an upload, the script reads `file_name`, or the path given as its argument, with the options `reading`.

    A table that was `pasted` has no file, so the script holds it.
    """
    settings = {"dataset": experiment.source.dataset, "optimizer": experiment.solver.optimizer} | experiment.settings()
    if experiment.source.dataset == UPLOAD and not experiment.model.l1:  # left out, words would get their default
        settings["l2"] = experiment.model.l2
    if experiment.preparation.added:
        settings["added"] = [tuple(point) for point in experiment.preparation.added]
    if experiment.source.dataset == UPLOAD:
        imports = "import sys\n\nfrom lrcore import Experiment, read_table, run"
        table = f"{_source(file_name, pasted)}\ntable = read_table(\n    source,\n{_keywords(reading or {})})"
    else:
        imports = "from lrcore import Experiment, run"
        table = "table = None  # the dataset comes with lrcore"
    return _SCRIPT.format(
        imports=imports,
        threshold=float(threshold),
        settings=_keywords(settings),
        table=table,
        judged_by="Test" if experiment.preparation.test_share else "Cross-validated",
    )


def _source(file_name: str, pasted: bytes | None) -> str:
    if pasted is None:
        return f"source = sys.argv[1] if len(sys.argv) > 1 else {file_name!r}"
    lines = "".join(f"    {line!r}\n" for line in pasted.splitlines(keepends=True))
    return f"pasted = (\n{lines})\nsource = sys.argv[1] if len(sys.argv) > 1 else pasted"


def _keywords(values: Mapping[str, object]) -> str:
    return "".join(f"    {name}={value!r},\n" for name, value in values.items())
