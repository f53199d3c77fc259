"""Small helpers for messages."""

from collections.abc import Sequence
from itertools import islice
from typing import SupportsIndex

NAMED = 4  # a longer list is cut short
SHORT_LABEL = 3  # characters


def listed(names: Sequence[object], most: int = NAMED, total: int | None = None) -> str:
    """Gives "a, b and c", or "a, b, c and 7 more". `total` is how many there are, if `names` is only the first few."""
    total = total or len(names)
    words = [str(name) for name in islice(names, most)]
    if total > most:
        shown = words[: most - 1]
        words = [*shown, f"{total - len(shown):,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Shortened so that they still differ: by their beginnings, or else their ends, or else by a number."""
    beginnings = [shortened(name, most) for name in names]
    ends = [shortened(name[::-1], most)[::-1] for name in names]
    for short in beginnings, ends:
        if len(set(short)) == len(names):
            return short
    return [shortened(f"{place}. {name}", most) for place, name in enumerate(names, 1)]


def class_name(target: str, label: object) -> str:
    """A bare 1 or Yes says little, so it is given with its column: admit = 1."""
    text = str(label)
    is_a_word = len(text) == SHORT_LABEL and text.isalpha()  # such as ham
    if text == target:  # events out of n
        return text
    if (len(text) <= SHORT_LABEL and not is_a_word) or text.lower() in ("yes", "true", "false"):
        return f"{target} = {text}"
    return text


def counted(count: SupportsIndex, noun: str) -> str:
    number = int(count)
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("s"):
        return f"{number:,} {noun}es"
    return f"{number:,} {noun}s"
