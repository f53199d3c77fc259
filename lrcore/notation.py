"""How terms and reference levels are written. They come from links, so they are matched, and never evaluated."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lrcore.errors import SettingError
from lrcore.grammar import shortened
from lrcore.settings import Setting

LOG, CURVE, INTERACTION = "log", "curve", "interaction"
QUOTED_LENGTH = 60

_PART = r"(?:`[^`]*+`|[^:`])++"  # up to a colon that is not between backticks
_TERM = re.compile(f"({_PART})(?::({_PART}))?")
_SHAPED = re.compile(rf"({LOG}|{CURVE})\((.+)\)", re.DOTALL)
_CUT_OPEN = re.compile(rf"({LOG}|{CURVE})\([^)]*")
_HOW = "Write a:b, log(a) or curve(a), with backticks around a name that holds a colon"


class Term(NamedTuple):
    kind: str
    columns: tuple[str, ...]  # two for an interaction, otherwise one

    def __str__(self) -> str:
        names = ":".join(map(_quoted, self.columns))
        return names if self.kind == INTERACTION else f"{self.kind}({names})"

    def renamed(self, rename: Callable[[str], str]) -> "Term":
        return Term(self.kind, tuple(map(rename, self.columns)))


def parse(text: str) -> list[Term]:
    """One term, or for log(a):b two: a stands as its log everywhere, so that is log(a) and a:b."""
    match = _TERM.fullmatch(text)
    parts = [part.strip() for part in match.groups() if part] if match else []
    terms, names = [], []
    for part in parts:
        shaped = _SHAPED.fullmatch(part)
        names.append(_unquoted(shaped[2].strip() if shaped else part))
        if shaped:
            terms.append(Term(shaped[1], (names[-1],)))
    if len(set(names)) == 2:
        terms.append(Term(INTERACTION, tuple(names)))
    is_cut = len(parts) == 2 and _CUT_OPEN.fullmatch(parts[0]) and parts[1].endswith(")")  # as in log(dose: mg)
    if not terms or not all(names) or len(set(names)) < len(names) or is_cut:
        raise SettingError(f"holds {shortened(text, QUOTED_LENGTH)}, which is no term. {_HOW}", "terms")
    return terms


def _quoted(name: str) -> str:
    if re.search("[:`]", name) or name.startswith((f"{LOG}(", f"{CURVE}(")) or name != name.strip():
        return "`" + name.replace("`", "``") + "`"
    return name


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") and name.endswith("`") else name


class TermsSetting(Setting):
    """Terms as text, each once and in its usual spelling."""

    def check(self, name: str, value: Any, capped: bool = True) -> tuple[str, ...]:
        terms: dict[object, Term] = {}
        for text in super().check(name, [str(item) for item in value] if isinstance(value, list | tuple) else value):
            for term in parse(text):
                first = terms.setdefault(frozenset(term.columns), term)
                if first.kind != term.kind:
                    raise SettingError(f"can give {term.columns[0]} a log or a curve, but not both", name)
        return super().check(name, [str(term) for term in terms.values()])


class ReferenceSetting(Setting):
    """Pairs of a column and a level. They may be given as a dict, and a link lists them one after the other."""

    def check(self, name: str, value: Any, capped: bool = True) -> tuple[tuple[str, str], ...]:
        pairs = list(value.items()) if isinstance(value, Mapping) else value
        is_pairs = isinstance(pairs, list | tuple) and all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs)
        if not is_pairs or len(pairs) > self.high:
            raise SettingError(f"must pair each column with a level, for at most {self.high:g} columns", name)
        return tuple(sorted({str(column): str(level) for column, level in pairs}.items()))

    def to_text(self, value: tuple[tuple[str, str], ...]) -> str:
        return super().to_text(tuple(text for pair in value for text in pair))

    def items_of(self, text: str) -> list[Any]:
        items = super().items_of(text)
        return [items[first : first + 2] for first in range(0, len(items), 2)]
