"""The parts of a report, apart from any format."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Cell:
    """`mark` is a sign after the text. `aside` follows in brackets, such as a spread."""

    text: str
    bold: bool = False
    mark: str = ""
    aside: str = ""


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """`name` is its key and its files' name. A `folded` one is closed when the page opens."""

    name: str
    title: str
    caption: str
    folded: bool = False


@dataclass(frozen=True, kw_only=True)
class Table(Exhibit):
    """`frame` holds the numbers, and `rows` shows them, with a line above each of `rules`.

    The first `text_columns` say what a row is about.
    """

    frame: pd.DataFrame
    header: list[str]
    rows: list[list[Cell]]
    text_columns: int = 1
    rules: Collection[int] = ()


@dataclass(frozen=True, kw_only=True)
class Plot(Exhibit):
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Remarks:
    """What a reader must know before trusting the numbers."""

    sentences: list[str]


Item = str | Table | Plot | Remarks


@dataclass(frozen=True)
class Section:
    """A string among the items is a paragraph."""

    title: str
    items: list[Item] = field(default_factory=list)


def shown(
    frame: pd.DataFrame,
    formats: Mapping[str, Callable[[Any], str]],
    bold: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """A table's `frame`, `header` and `rows`. `bold` gives, by column, the value to stress."""
    header = [str(name) for name in frame.columns]
    rows = [
        [
            Cell(formats.get(name, str)(value), value == (bold or {}).get(name))
            for name, value in zip(header, row, strict=True)
        ]
        for row in frame.itertuples(index=False)
    ]
    return {"frame": frame, "header": header, "rows": rows}
