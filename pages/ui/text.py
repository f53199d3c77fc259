"""Users' text as literal Markdown, and numbers for reading."""

import math
import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# After Markdown is parsed, Streamlit still turns :smile:, ->, -- and addresses into emoji, arrows, dashes and links.
_CONVERTED = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)


def literal(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _CONVERTED.sub("\u2060", " ".join(text.split())))


def number(value: float, digits: int = 3) -> str:
    if math.isnan(value):
        return "undefined"
    if 10**digits <= abs(value) < 1e7:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value + 0.0:.{digits}g}".replace("-", "−").replace("inf", "∞")


def percent(share: float) -> str:
    return "undefined" if math.isnan(share) else f"{share:.1%}"


def loss(value: float) -> str:
    return f"{value:.4f}" if value < 100 else number(value)


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else "undefined" if math.isnan(value) else f"{value:.3f}"
