"""Small helpers for messages."""

from collections.abc import Sequence


def listed(names: Sequence[object], most: int = 4) -> str:
    """ "a, b and c", or "a, b, c and 7 more"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
