"""A column's Field in a few words."""

from lrcore.grammar import listed
from lrcore.reading.schema import Field


def described(field: Field) -> str:
    parts: list[str] = [field.kind]
    if field.kind == "number" and field.decimal == ",":
        parts.append("decimal comma")
    if field.kind == "date" and field.day_first is not None:
        parts.append("day first" if field.day_first else "month first")
    if field.match_case:
        parts.append("case matters")
    if field.missing:
        parts.append(f"missing: {listed(field.missing)}")
    return ", ".join(parts)
