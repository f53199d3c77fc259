"""Diagnosing an experiment as the dashboard does, and drawing experiments to diagnose."""

import random

from lrcore import Experiment, run
from lrcore.analysis.diagnosis import curved_data, diagnose
from lrcore.analysis.findings import TrainingFinding
from lrcore.analysis.history import history
from lrcore.data.builtin import ABOUT
from lrcore.experiment import OPTIMIZERS, REAL, SYNTHETIC, optimizers_for
from lrcore.optim.train import find_optimum
from tests.problems import FIRST_ORDER

DATASETS = [name for name in (*REAL, *SYNTHETIC) if name != "digits"]


def diagnosed(result, optimum=None):
    optimum = optimum or find_optimum(result.objective)
    return diagnose(result, history(result), optimum, curved_data(result.dataset))


def findings(experiment, table=None):
    return {finding.code: finding for finding in diagnosed(run(experiment, table))}


def training_findings(experiment, table=None):
    return [finding for finding in findings(experiment, table).values() if isinstance(finding, TrainingFinding)]


def random_experiment(seed):
    pick = random.Random(seed).choice
    dataset, optimizer = pick(DATASETS), pick([*FIRST_ORDER, *OPTIMIZERS])
    features = pick([(), ABOUT[dataset].showcase])
    wide = dataset in REAL and not features
    return Experiment(
        dataset=dataset,
        features=features,
        degree=pick([1, 1, 1, 2] if wide else [1, 1, 1, 2, 3, 6]),
        scaling=pick(["zscore", "range", "none"]),
        optimizer=optimizer,
        learning_rate=pick([1e-4, 0.002, 0.02, 0.1, 0.5, 2, 10, 100]),
        iterations=pick([1, 5, 20, 50, 200, 200, 500, 2000]),
        schedule=pick(["constant", "constant", "cosine", "inverse"]),
        t0=pick([0.1, 5, 1000]),
        batch_size=pick([0, 0, 8]),
        start=pick(["zeros", "zeros", "random"]),
        min_change=pick([0, 0, 0, 0, 1e-3]),
        l2=pick([0, 0, 0, 0.01, 1]),
        l1=pick([0, 0, 0, 0.01]) if optimizer in optimizers_for(l1=1) else 0,
        class_weight=pick(["none", "none", "balanced"]),
        balance=pick([0.5, 0.5, 0.1]),
    )
