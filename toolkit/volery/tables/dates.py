"""Reading a column of dates."""

import re

import numpy as np
import pandas as pd

from volery.errors import InputError
from volery.tables import spelling

_FIRST_SHORT_YEAR = 69  # As in POSIX: 69 is 1969, and 68 is 2068.


def to_dates(column: pd.Series, day_first: bool | None, elsewhere: bool | None) -> pd.Series:
    """`day_first` is the user's word; `elsewhere` is the order in the file's other columns.

    Times with an offset become UTC.
    """
    # Most long files are in ISO form throughout, and need no look at each cell.
    dates = _parse(column, "ISO8601")
    unread = column[dates.isna()].dropna()
    if unread.empty:
        return dates
    codes, distinct = pd.factorize(unread)
    written = [spelling.plain(str(cell)) for cell in distinct.tolist()]

    def row_of(at: int) -> str:
        return f"row {unread.index[int(np.argmax(codes == at))]} has {written[at]!r}"

    orders = (day_first, spelling.day_comes_first(written), elsewhere)
    day_first = next((order for order in orders if order is not None), None)
    if day_first is None:
        for at, found in enumerate(map(spelling.YEAR_LAST.match, written)):
            if found and int(found[1]) != int(found[3]):
                raise InputError(
                    f"{row_of(at)}, and no date shows whether the day or the month comes first. "
                    "Pass day_first=True or False (--day-first or --month-first)."
                )
    ordered = pd.Series([_year_first(cell, bool(day_first)) for cell in written])
    rest = _parse(ordered, "ISO8601")
    # Month names and AM or PM are left for the general parser, which would also mend 2024-13-01.
    worded = ordered[rest.isna()]
    worded = worded[
        worded.str.contains("[A-Za-z]{2}") & worded.map(spelling.DATE.fullmatch).notna()
    ]
    rest = rest.fillna(_parse(worded, "mixed"))
    for stray in np.flatnonzero(rest.isna()).tolist():
        if not spelling.is_missing(written[stray]):
            raise InputError(f"{row_of(stray)}, which is no date in the form of the others.")
    return dates.fillna(pd.Series(rest.to_numpy()[codes], unread.index))


def _parse(cells: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us")


def _year_first(cell: str, day_first: bool) -> str:
    found = spelling.YEAR_LAST.match(cell)
    if not found:
        return re.sub("[年月]", "-", cell).replace("日", "")
    day, month = (found[1], found[3]) if day_first else (found[3], found[1])
    year = found[4]
    if len(year) == 2:
        year = f"{19 if int(year) >= _FIRST_SHORT_YEAR else 20}{year}"
    return f"{year}-{month}-{day}{cell[found.end() :].lstrip(',')}"
