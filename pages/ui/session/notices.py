"""Messages about what the visitor just did. They stay until the screen next changes."""

from collections.abc import Hashable
from typing import NamedTuple

from lrcore import SettingError
from lrcore.display.settings import label_of
from lrcore.errors import PairingError

MOST_PROBLEMS = 3


class Notice(NamedTuple):
    text: str
    is_warning: bool


class Notices:
    """A rerun can be abandoned before it reaches the browser, so showing a notice does not use it up."""

    def __init__(self) -> None:
        self._shown_on: dict[Notice, Hashable] = {}

    def warn(self, text: str) -> None:
        self._shown_on[Notice(text, True)] = None

    def confirm(self, text: str) -> None:
        self._shown_on[Notice(text, False)] = None

    def bad_link(self, errors: list[SettingError]) -> None:
        if errors:
            problems = "; ".join(map(problem, errors[:MOST_PROBLEMS]))
            self.warn(f"In this link, {problems}. Defaults are used instead.")

    def on(self, screen: Hashable) -> list[Notice]:
        self._shown_on = {notice: screen for notice, shown in self._shown_on.items() if shown in (None, screen)}
        return list(self._shown_on)


def problem(error: SettingError) -> str:
    """The error with the name that the page gives its setting."""
    if isinstance(error, PairingError):
        return "the optimizer cannot take an L1 penalty"
    if not error.setting:
        return error.rule
    if error.rule.startswith("must be one of"):
        return f"“{label_of(error.setting)}” is none of the choices"
    return f"“{label_of(error.setting)}” {error.rule}"
