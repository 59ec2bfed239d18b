"""A file's cells, before their columns are given types."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from volery.tables.layout import Layout, Row
from volery.tables.spelling import NO_NUMBER, plain


@dataclass(frozen=True)
class Cells:
    """`body` is labelled by row number and column position.

    `decimal` is the file's decimal mark, if its first rows show one. Without it, 1.234 is taken
    at face value unless `doubt_points` is set.
    """

    layout: Layout
    body: pd.DataFrame
    decimal: str | None
    day_first: bool | None
    doubt_points: bool = False


def sampled(rows: list[Row], count: int = 200) -> list[str]:
    """The cells of rows spread over `rows`."""
    return [plain(cell) for row in rows[:: 1 + len(rows) // count] for cell in row]


def is_code(cells: Iterable[str]) -> bool:
    """Digits of one length with leading zeros, such as the site 01103025 or the flag 010."""
    given = {cell.strip() for cell in cells}.difference(NO_NUMBER)
    return (
        all(cell.isdigit() and len(cell) > 2 for cell in given)
        and len(set(map(len, given))) == 1
        and any(cell.startswith("0") for cell in given)
    )
