"""Arithmetic that is written down instead of done, with as many digits as a calculator needs to confirm it.

`Number(2) * 3` is a Term. So a formula that is given Numbers returns its own working.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

DIGITS, MOST_DIGITS = 4, 15
SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a term holds together
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Written(NamedTuple):
    text: str
    value: np.float64  # what a calculator makes of the text
    grip: int


class Term:
    def written(self, digits: int) -> Written:
        raise NotImplementedError

    def using(self, known: dict["Term", "Term"]) -> "Term":
        """With each part that has been worked out already replaced by its result."""
        return known.get(self, self)

    def __add__(self, other: Any) -> "Term":
        return _operation("{} + {}", operator.add, SUM, (self, SUM), (other, SUM))

    def __sub__(self, other: Any) -> "Term":
        return _operation("{} − {}", operator.sub, SUM, (self, SUM), (other, PRODUCT))

    def __mul__(self, other: Any) -> "Term":
        return _operation("{} × {}", operator.mul, PRODUCT, (self, PRODUCT), (other, PRODUCT))

    def __truediv__(self, other: Any) -> "Term":
        return _operation("{} / {}", operator.truediv, PRODUCT, (self, PRODUCT), (other, POWER))

    def __pow__(self, other: Any) -> "Term":
        if other == 2:
            return _operation("{}²", np.square, POWER, (self, ATOM))
        if other == 3:
            return _operation("{}³", lambda value: value**3, POWER, (self, ATOM))
        return _operation("{}^{}", operator.pow, POWER, (self, ATOM), (other, ATOM))

    def __radd__(self, other: float) -> "Term":
        return Number(other) + self

    def __rsub__(self, other: float) -> "Term":
        return Number(other) - self

    def __rmul__(self, other: float) -> "Term":
        return Number(other) * self

    def __rtruediv__(self, other: float) -> "Term":
        return Number(other) / self

    def __rpow__(self, other: float) -> "Term":
        return Number(other) ** self

    def sqrt(self) -> "Term":
        """NumPy's sqrt calls this."""
        return call("√({})", np.sqrt, self)


@dataclass(frozen=True, eq=False)
class Number(Term):
    value: float
    remark: str = ""

    def written(self, digits: int) -> Written:
        if float(self.value).is_integer() and abs(self.value) < 1e9:
            digits = MOST_DIGITS  # a count is never rounded
        text = figures(self.value, digits)
        grip = PRODUCT if "×" in text else ATOM
        if self.value < 0:
            grip = SUM
        if self.remark:
            text = f"{text}\N{NO-BREAK SPACE}[{self.remark}]"
        return Written(text, rounded(self.value, digits), grip)


@dataclass(frozen=True, eq=False)
class Operation(Term):
    pattern: str
    function: Callable[..., Any]
    grip: int
    parts: tuple[Term, ...]
    needs: tuple[int, ...]  # the grip below which each part gets brackets

    def written(self, digits: int) -> Written:
        parts, texts = [part.written(digits) for part in self.parts], []
        for place, (part, need) in enumerate(zip(parts, self.needs, strict=True)):
            sign_after_sign = place > 0 and self.grip != ATOM and part.text.startswith("−")
            texts.append(f"({part.text})" if part.grip < need or sign_after_sign else part.text)
        return Written(self.pattern.format(*texts), self.function(*(part.value for part in parts)), self.grip)

    def using(self, known: dict[Term, Term]) -> Term:
        return known.get(self) or replace(self, parts=tuple(part.using(known) for part in self.parts))


def call(pattern: str, function: Callable[..., Any], *parts: Any) -> Term:
    """A function whose pattern brings its own brackets."""
    return _operation(pattern, function, ATOM, *((part, SUM) for part in parts))


def total(terms: list[Term]) -> Term:
    """A sum of any length, without the deep nesting that adding one at a time would give."""
    pattern = " + ".join("{}" for _ in terms)
    return _operation(pattern, lambda *values: sum(values), SUM, *((term, SUM) for term in terms))


def exp(power: Any) -> Term:
    return _operation("e^{}", np.exp, POWER, (power, ATOM))


def _operation(pattern: str, function: Callable[..., Any], grip: int, *parts: tuple[Any, int]) -> Term:
    terms = tuple(part if isinstance(part, Term) else Number(part) for part, _ in parts)
    return Operation(pattern, function, grip, terms, tuple(need for _, need in parts))


def equation(working: Term, result: float) -> str:
    """The result is given, never worked out here. Only the number of digits is chosen, so that the two agree."""
    with np.errstate(all="ignore"):
        if result == 0:
            written = working.written(DIGITS)
            exactly = written.value == 0 and "e^" not in written.text  # a power of e is only too small to write
            return f"{written.text} = 0" if exactly else f"{written.text} ≈ 0"
        rough, fine = working.written(DIGITS), working.written(MOST_DIGITS)
        all_but_cancels = not abs(rough.value - fine.value) < abs(fine.value)  # then less of the result is known
        for result_digits in range(DIGITS, 0, -1) if all_but_cancels else [DIGITS]:
            for digits in range(DIGITS, MOST_DIGITS + 1):
                written = working.written(digits)
                if _rounds_to(written.value, rounded(result, result_digits), result_digits):
                    return f"{written.text} = {figures(result, result_digits)}"
        return f"{rough.text} ≠ {figures(result)}"


def _rounds_to(value: np.float64, shown: np.float64, digits: int) -> bool:
    """A value that lies halfway may be rounded either way."""
    return shown in (rounded(value * (1 - 1e-12), digits), rounded(value * (1 + 1e-12), digits))


def rounded(value: float, digits: int) -> np.float64:
    return np.float64(f"{value:.{digits}g}")


def figures(value: float, digits: int = DIGITS) -> str:
    value = rounded(value, digits) + 0.0
    if value == 0 or 1e-4 <= abs(value) < 1e9 or not np.isfinite(value):
        text = np.format_float_positional(value, trim="-")
    else:
        mantissa, power = np.format_float_scientific(value, trim="-").split("e")
        text = f"{mantissa}×10{str(int(power)).translate(_RAISED)}"
    return text.replace("-", "−").replace("inf", "∞")
