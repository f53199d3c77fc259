"""How a setting is declared. The one declaration drives validation, the widget, the link and what a change resets."""

import csv
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

from lrcore.errors import SettingError


class Point(NamedTuple):
    """A training row placed by hand: its class's number and its position on the plane."""

    label: int
    x: float
    y: float


@dataclass(frozen=True)
class Setting:
    """A value of the default's type. `low` and `high` bound a number, or with `item`, a tuple's length."""

    default: Any
    low: float = 0
    high: float = math.inf
    choices: tuple[str, ...] = ()
    item: type | None = None
    when: Callable[[Any], bool] | None = None  # given the experiment: has this setting any effect?
    per_optimizer: bool = False  # it has an effect only if the table of optimizers lists it for the one in use
    resets: tuple[str, ...] = ()  # the settings that a change of this one makes meaningless

    def check(self, name: str, value: Any, capped: bool = True) -> Any:
        """The value in its plain Python type. Without `capped`, a number may pass the dashboard's upper bound."""
        kind, high = type(self.default), self.high if capped else math.inf
        if self.choices:
            if not (isinstance(value, str) and value in self.choices):
                raise SettingError(f"must be one of {', '.join(self.choices)}", name)
        elif kind in (int, float):
            numeric = bool(isinstance(value, Integral if kind is int else Real))
            if not (numeric and self.low <= value <= high and value < math.inf):
                raise SettingError(_number_rule(kind, self.low, high), name)
        elif kind is tuple:
            if not isinstance(value, list | tuple) or len(value) > high:
                raise SettingError(f"must be a list of at most {high:g} items", name)
            try:
                items = [self._read(item) for item in value]
            except (TypeError, ValueError):
                raise SettingError("holds an item that cannot be read", name) from None
            return tuple(items if self.item is float else dict.fromkeys(items))  # only numbers may repeat
        elif kind is bool and value not in (True, False):
            raise SettingError("must be true or false", name)
        return kind(value)

    def _read(self, item: Any) -> Any:
        if self.item is Point:
            label, x, y = item
            if int(label) < 0:
                raise ValueError(item)
            return Point(int(label), _finite(x), _finite(y))
        if self.item is float:
            return _finite(item)
        return (self.item or str)(item)

    def to_text(self, value: Any) -> str:
        if isinstance(value, tuple):
            items = [":".join(map(repr, item)) if self.item is Point else str(item) for item in value]
            return ",".join(
                '"' + item.replace('"', '""') + '"' if set(item) & set(',"\r\n') else item for item in items
            )
        return str(value).lower() if isinstance(value, bool) else str(value)

    def items_of(self, text: str) -> list[Any]:
        return [item.split(":") if self.item is Point else item for item in next(csv.reader([text]))]

    def from_text(self, name: str, text: str) -> Any:
        kind = type(self.default)
        value: Any = text.strip().lower() if self.choices else text
        try:
            if kind is tuple:
                value = self.items_of(text)
            elif kind is bool:
                value = {"true": True, "1": True, "false": False, "0": False}[text.lower()]
            elif kind is not str:
                value = kind(text)
        except (ValueError, KeyError, csv.Error):
            pass  # left as text, which `check` refuses by name
        return self.check(name, value)


def setting(default: Any, low: float = 0, high: float = math.inf, kind: type[Setting] = Setting, **more: Any) -> Any:
    return field(default=default, metadata={"setting": kind(default, low, high, **more)})


def _number_rule(kind: type, low: float, high: float) -> str:
    number = "whole number" if kind is int else "number"
    if high < math.inf:
        return f"must be a {number} from {low:,.12g} to {high:,.13g}"
    return f"must be a {number} of at least {low:g}"


def _finite(item: Any) -> float:
    if not abs(float(item)) < 1e15:
        raise ValueError(item)
    return float(item)
