"""What a file does not settle, and its owner can."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lrcore.errors import DataError


@dataclass(frozen=True)
class Choice:
    label: str  # shows what this reading gives, as in "1.250 is 1250"
    options: dict[str, Any]  # the arguments that give this answer


@dataclass(frozen=True)
class Question:
    cause: str  # whole sentences, which name the column or the line
    choices: tuple[Choice, ...]

    def sentence(self) -> str:
        """For a program's author, with the option that gives each answer."""
        answers = []
        for choice in self.choices:
            options = ", ".join(f"{name}={value!r}" for name, value in choice.options.items())
            answers.append(f"{options} ({choice.label})")
        return f"{self.cause} Answer with {' or '.join(answers)}."


class AmbiguityError(DataError):
    """The file can be read in ways that give different numbers."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__(" ".join(question.sentence() for question in questions))
        self.questions = tuple(questions)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.questions,)
