"""Small helpers for messages."""

from collections.abc import Sequence
from typing import SupportsIndex


def listed(names: Sequence[object], most: int = 4) -> str:
    """ "a, b and c", or "a, b, c and 7 more"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def class_name(target: str, label: object) -> str:
    """A bare 1 or Yes says little, so it is given with its column: admit = 1."""
    return f"{target} = {label}" if len(str(label)) <= 3 or str(label).lower() in ("true", "false") else str(label)


def counted(count: SupportsIndex, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
