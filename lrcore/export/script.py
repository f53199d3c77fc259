"""A Python script that repeats a run. Users' names enter it only through repr, so they stay text."""

from collections.abc import Mapping

from lrcore.experiment import UPLOAD, Experiment

_SCRIPT = '''"""Repeats a run from the logistic regression lab."""

{imports}

experiment = Experiment(
{settings})
{run}

print("Stopped:", result.trace.stop, "after", result.trace.iterations, "iterations")
print("Loss:", result.trace.losses[-1])
print("Test accuracy:", result.test_accuracy)
model = result.predictor({threshold!r})  # model.predict(frame) scores new rows
'''


def script(
    experiment: Experiment,
    threshold: float = 0.5,
    file_name: str = "data.csv",
    reading: Mapping[str, object] | None = None,
) -> str:
    """For an upload, the script reads `file_name`, or the path given as its argument, with the options `reading`."""
    settings = experiment.settings() | {"dataset": experiment.source.dataset}
    if experiment.preparation.added:
        settings["added"] = [tuple(point) for point in experiment.preparation.added]
    imports, run = "from lrcore import Experiment, run", "result = run(experiment)"
    if experiment.source.dataset == UPLOAD:
        options = "".join(f", {name}={value!r}" for name, value in (reading or {}).items())
        imports = "import sys\n\nfrom lrcore import Experiment, read_table, run"
        run = (
            f"path = sys.argv[1] if len(sys.argv) > 1 else {file_name!r}\nresult = run(experiment, "
            f"read_table(path{options}))"
        )
    lines = "".join(f"    {name}={value!r},\n" for name, value in settings.items())
    return _SCRIPT.format(imports=imports, settings=lines, run=run, threshold=float(threshold))
