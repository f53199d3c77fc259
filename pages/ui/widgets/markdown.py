"""Users' text in Streamlit's Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# After Markdown is parsed, Streamlit still turns :smile:, ->, -- and addresses into emoji, arrows, dashes and links.
_CONVERTED = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)


def literal(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _CONVERTED.sub("\u2060", " ".join(text.split())))
