"""Logistic regression, written to be read: the library behind the logistic regression lab."""

from lrcore.errors import DataError, SettingError
from lrcore.estimator import LogisticRegression, SeparationWarning
from lrcore.experiment import Experiment
from lrcore.export.model_file import load_model, model_to_json
from lrcore.reading.questions import AmbiguityError
from lrcore.reading.read import read_table
from lrcore.results import compare, run, summarize

__all__ = [
    "AmbiguityError",
    "DataError",
    "Experiment",
    "LogisticRegression",
    "SeparationWarning",
    "SettingError",
    "compare",
    "load_model",
    "model_to_json",
    "read_table",
    "run",
    "summarize",
]
