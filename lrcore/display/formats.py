"""Numbers for reading."""

import math


def number(value: float, digits: int = 3) -> str:
    if math.isnan(value):
        return "undefined"
    if 10**digits <= abs(value) < 1e7:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value + 0.0:.{digits}g}".replace("-", "−").replace("inf", "∞")


def fixed(value: float, form: str) -> str:
    """In this format, with a true minus sign."""
    return format(value, form).replace("-", "−")


def percent(share: float) -> str:
    return "undefined" if math.isnan(share) else f"{share:.1%}"


def loss(value: float) -> str:
    return f"{value:.4f}" if value < 100 else number(value)


def p_value(value: float) -> str:
    if math.isnan(value):
        return "undefined"
    if value < 0.001:
        return "< 0.001"
    return f"{value:.3f}"


def p_is(value: float) -> str:
    return f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}"


def coefficient(value: float) -> str:
    """With its sign and four decimals, or four digits if it is small or huge."""
    return (f"{value:+.4f}" if 0.1 <= abs(value) < 1e5 else f"{value:+#.4g}").replace("-", "−")


def points(change: float) -> str:
    """A change of probability, in percentage points."""
    return f"{100 * change:+.{1 if abs(change) >= 0.01 else 2}f}".replace("-", "−")
