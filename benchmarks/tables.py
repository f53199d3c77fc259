"""Reading, preparing, summarising and scoring tables."""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import linear_model

from benchmarks.common import heading, mixed_table, problem, report, report_ratio, seconds
from lrcore import Experiment, LogisticRegression, load_model, model_to_json, read_table, run, summarize
from lrcore.data.prepare import prepare
from pages.ui.server.uploads import Upload

_PEAK = """
import sys, psutil
from benchmarks.tables import read_and_prepare
read_and_prepare(open(sys.argv[1], "rb").read(20_000).rpartition(b"\\n")[0])
before = psutil.Process().memory_info().rss
read_and_prepare(sys.argv[1])
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 - before)
"""


def read_and_prepare(source: bytes | str) -> None:
    prepare(read_table(source), Experiment().preparation)


def _peak_bytes(data: bytes) -> int:
    """In a process of its own, because a peak cannot be reset. Linux only."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "table.csv").write_bytes(data)
        return int(subprocess.run([sys.executable, "-c", _PEAK, path], capture_output=True, check=True).stdout)


def _statsmodels(frame: pd.DataFrame) -> object:
    model = sm.Logit if frame["y"].max() == 1 else sm.MNLogit
    return model(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit(disp=0).bse


def main(rng: np.random.Generator) -> None:
    heading("Tables")
    small, large = mixed_table(rng, 30_000), mixed_table(rng, 300_000)
    one, ten = (seconds(partial(read_and_prepare, data)) for data in (small, large))
    plain = seconds(lambda: pd.read_csv(io.BytesIO(small)))
    report(
        "Read and prepare 30,000 x 15",
        f"{one * 1e3:.0f} ms, {one / plain:.0f} times a bare `read_csv`",
        "400 ms",
        one <= 0.4,
    )
    memory = _peak_bytes(large) / _peak_bytes(small)
    report(
        "Ten times the rows",
        f"{ten / one:.1f}x the time, {memory:.1f}x the memory",
        "12x",
        max(ten / one, memory) <= 12,
    )

    upload, experiment = Upload("table.csv", small), Experiment(dataset="upload")
    reused = upload.dataset(experiment.preparation) is upload.dataset(experiment.replace(learning_rate=2).preparation)
    report("Then a new learning rate", f"{'reuses' if reused else 'repeats'} the preparation", "reuses", reused)

    for rows, columns, classes in (10_000, 4, 2), (10_000, 20, 2), (200_000, 15, 2), (10_000, 8, 4):
        X, y = problem(rng, rows, columns, classes, "unscaled")
        frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
        times = seconds(partial(summarize, frame, "y")), seconds(partial(_statsmodels, frame))
        report_ratio(f"`summarize`, {len(y):,} x {X.shape[1]}, {classes} classes", *times, "statsmodels", 2)

    X, y = problem(rng, 200_000, 20, 5)
    ours, theirs = LogisticRegression().fit(X, y), linear_model.LogisticRegression().fit(X, y)
    report_ratio(
        "`predict_proba`",
        seconds(partial(ours.predict_proba, X)),
        seconds(partial(theirs.predict_proba, X)),
        "scikit-learn",
        1,
    )
    table = read_table(small)
    model = run(Experiment(), table).predictor()
    report("`run`, iris", f"{seconds(partial(run, Experiment())) * 1e3:.1f} ms")
    report("`run`, 30,000 x 15", f"{seconds(partial(run, Experiment(), table)) * 1e3:.0f} ms")
    report("Score 30,000 rows", f"{seconds(partial(model.predict, table.frame)) * 1e3:.0f} ms")
    report("The same from their file", f"{seconds(partial(model.predict, small)) * 1e3:.0f} ms")
    report("Save and load a model", f"{seconds(lambda: load_model(model_to_json(model).encode())) * 1e3:.1f} ms")
