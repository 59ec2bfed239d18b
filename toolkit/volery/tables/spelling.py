"""How people write numbers, dates and missing values in a cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

NOT_AVAILABLE = ("", "NA", "N/A", "n/a", "NaN", "nan", "#N/A")
# Among words, these may be words: "none" is a fine name for a class.
NO_NUMBER = (
    *NOT_AVAILABLE,
    *("-", "--", "---", "–", "—", ".", "?", "NULL", "null", "None"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
_NO_NUMBER = {word.casefold() for word in NO_NUMBER}


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?"
    return re.compile(rf"[-+]?(?:{digits}|inf|infinity)|{digits}-|\({digits}\)", re.I | re.A)


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?"
_THEN_CLOCK = rf"(?:,?[T ]+{_CLOCK} ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR_LAST = re.compile(r"^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b")
TIME_OF_DAY = re.compile(_CLOCK, re.I)
DATE = re.compile(
    rf"(?:\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?|[12]\d{{3}}[-/](?:0[1-9]|1[0-2])"
    rf"|\d\d?[-/]\d\d?[-/](?:\d\d){{1,2}}|\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d\d){{1,2}}|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}){_THEN_CLOCK}",
    re.I,
)


def plain(cell: str) -> str:
    """Without padding, full-width digits, no-break spaces and the typographic minus."""
    return unicodedata.normalize("NFKC", cell).replace("−", "-").strip()


def is_missing(cell: str) -> bool:
    return cell.casefold() in _NO_NUMBER


def is_number(cell: str) -> bool:
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def is_value(cell: str) -> bool:
    """A number, date or time, as opposed to a word."""
    return is_number(cell) or bool(DATE.fullmatch(cell) or TIME_OF_DAY.fullmatch(cell))


def to_number(cell: str, mark: str) -> float:
    """NaN unless the cell is a number with this decimal mark."""
    if not NUMBER[mark].fullmatch(cell):
        return float("nan")
    if cell[-1] in ")-":
        cell = f"-{cell.strip('()-')}"
    return float(re.sub("[, '’]" if mark == "." else "[. '’]", "", cell).replace(",", "."))


def reads_two_ways(cell: str) -> bool:
    """Such as 1,234: a little over one, or over a thousand."""
    return abs(to_number(cell, ".") - to_number(cell, ",")) > 0


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells need, of those that can be read in one way only."""
    votes: Counter[str] = Counter()
    for cell in cells:
        marks = [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell)]
        votes.update(marks if len(marks) == 1 else ())
    return votes.most_common(1)[0][0] if votes else None


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """By the first date that can be read in one way only. With dots, the day always leads."""
    for found in filter(None, map(YEAR_LAST.match, cells)):
        if int(found[3]) > 12:
            return False
        if int(found[1]) > 12 or found[2] == ".":
            return True
    return None
