"""Numbers and lists as they are written in sentences and tables. NaN is a dash."""

import math
from collections.abc import Iterable

NONE = "–"
_MOST_LISTED = 6


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(numbers: Iterable[int], noun: str) -> str:
    """As in "30 runs", or "12 to 30 runs"."""
    low, *_, high = sorted([*numbers] * 2)
    return count(high, noun) if low == high else f"{low:,} to {high:,} {noun}s"


def listed(names: Iterable[object], most: int = _MOST_LISTED) -> str:
    words = [str(name) for name in names]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} others"]
    comma, last = ("; ", "; and ") if words[2:] and ", " in "".join(words) else (", ", " and ")
    return last.join(filter(None, [comma.join(words[:-1]), *words[-1:]]))


def scientific(value: float, digits: int = 3) -> str:
    return NONE if math.isnan(value) else "0" if value == 0 else f"{value:.{digits - 1}e}"


def fixed(value: float, places: int = 2) -> str:
    return NONE if math.isnan(value) else f"{value:,.{places}f}"


def three_digits(value: float) -> str:
    return fixed(value, 0 if value >= 100 else 1 if value >= 10 else 2)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else fixed(p, 3)


def p_equals(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
