"""The public `run`, `summarize` and `compare`. Their results can show themselves, unlike those of the layers below."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from lrcore.analysis import comparison, inference
from lrcore.analysis.lineup import line_up
from lrcore.analysis.summary import Summary
from lrcore.display import notebook
from lrcore.display.comparison import for_notebook
from lrcore.display.player import offline
from lrcore.run import Run
from lrcore.run import run as plain_run

P = ParamSpec("P")
T = TypeVar("T")


class Result(Run):
    """A run that plays in a notebook, and in a file."""

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write the player as one HTML file that works offline. The file holds a sample of the rows."""
        Path(path).write_text(offline.page(self), encoding="utf-8")

    def _repr_html_(self) -> str:
        return offline.frame(self)


class Fit(Summary):
    """A summary that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return notebook.summary(self)


class Compared(comparison.Comparison):
    """A comparison that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return for_notebook(line_up({"Smaller": self.smaller, "Larger": self.larger}))


def _returning(kind: Callable[..., T], function: Callable[P, Any]) -> Callable[P, T]:
    """`function`, with its signature and docstring, giving its result as a `kind`."""

    @wraps(function, assigned=("__name__", "__qualname__", "__doc__"))  # pickle must look for it in this module
    def wrapped(*arguments: P.args, **options: P.kwargs) -> T:
        plain = function(*arguments, **options)
        return kind(*(getattr(plain, field.name) for field in fields(plain)))

    return wrapped


run = _returning(Result, plain_run)
summarize = _returning(Fit, inference.summarize)
compare = _returning(Compared, comparison.compare)
