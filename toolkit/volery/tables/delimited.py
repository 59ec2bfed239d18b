"""The cells of a text file."""

import csv
import io
import re
import warnings
from itertools import islice, zip_longest

import charset_normalizer
import pandas as pd

from volery.errors import InputError
from volery.tables import spelling
from volery.tables.cells import Cells, is_code, sampled
from volery.tables.layout import SAMPLE_ROWS, Layout, Row, find_layout
from volery.tables.table import Hints, matching

# Tables hold too few letters to tell all the world's encodings apart. GB2312 stands for Chinese
# because its larger successors also accept Western text such as "°C".
ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb2312"]
SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 2_000_000


def read_delimited(content: bytes, hints: Hints) -> Cells:
    text = _decoded(content, hints.encoding).replace("\0", "")
    lines = list(islice(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), SAMPLE_ROWS))
    if not any(line.strip() for line in lines):
        raise InputError("the file is empty.")
    separator = hints.separator or _separator(lines)
    rows, line_counts = _split(lines, separator)
    layout = find_layout(rows, hints.header)
    rows = rows[layout.start :]
    cells = sampled(rows)
    decimal = hints.decimal or spelling.decimal_mark(cells)
    # Semicolons come from the countries that write a thousand as 1.000.
    doubt_points = decimal is None and separator == ";"
    as_text = _text_columns(rows, layout, hints, doubt_points)
    above = sum(map(len, lines[: line_counts[layout.start]]))
    width = max(map(len, [layout.header, *rows]))
    body = _parse(text[above:].encode(), separator, decimal, layout, width, as_text)
    return Cells(layout, body, decimal, spelling.day_comes_first(cells), doubt_points)


def _decoded(content: bytes, encoding: str | None) -> str:
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=[encoding] if encoding else ENCODINGS,
        threshold=9 if encoding else 0.2,
    ).best()
    if match is None:
        raise InputError(
            f"this is not text in {encoding or 'a usual encoding'}. Save it as UTF-8, "
            "or name its encoding, as in encoding='cp1251' (--encoding cp1251)."
        )
    return str(match)


def _split(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and how many lines lie above each; a quoted cell may span lines."""
    if separator == " ":
        lines = [line.strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line_counts = [], [0]
    try:
        for row in reader:
            rows.append(row)
            line_counts.append(reader.line_num)
    except csv.Error:
        raise InputError(f"row {len(rows) + 1} opens a quotation mark that never closes.") from None
    return rows, line_counts


def _separator(lines: list[str]) -> str:
    """Of the separators that split most rows, the one that leaves most numbers and dates whole."""
    merits = {}
    for separator in SEPARATORS + " ":
        rows = [row for row in _split(lines, separator)[0] if any(map(str.strip, row))]
        lower = rows[len(rows) // 2 :][-20:]
        if 2 * sum(len(row) > 1 for row in lower) > len(lower):
            whole = sum(len(cell) for cell in sampled(lower) if spelling.is_value(cell))
            if separator != " " or (whole and not merits):
                merits[separator] = (whole, sum(len(row) > 1 for row in rows))
    best = max(merits, key=lambda separator: merits[separator], default=";")
    # A lone column of decimal commas, or of dates with times, has a header that does not split.
    first, *others = (line for line in map(spelling.plain, lines) if line)
    lone = best in ", " and best not in first and all(map(spelling.is_value, others))
    return ";" if lone else best


def _text_columns(rows: list[Row], layout: Layout, hints: Hints, doubt_points: bool) -> set[int]:
    """The columns whose cells the parser must leave as they are written."""
    names = [name.strip() for name in layout.header]
    found = {names.index(name) for wanted in hints.text for name in matching(wanted, names)}
    for at, cells in enumerate(zip_longest(*rows, fillvalue="")):
        if is_code(cells) or (doubt_points and any("." in cell for cell in cells)):
            found.add(at)
    return found


def _parse(
    body: bytes, separator: str, decimal: str | None, layout: Layout, width: int, as_text: set[int]
) -> pd.DataFrame:
    # The first column keeps its marks, so that a row of "NA" is told from an empty row.
    numeric = layout.value_columns - as_text - {0}
    try:
        with warnings.catch_warnings():
            # A column of numbers in some blocks and words in others is sorted out later.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame = pd.read_csv(
                io.BytesIO(body),
                sep=r"\s+" if separator == " " else separator,
                names=range(width),
                index_col=False,
                decimal=decimal if decimal and decimal != separator else ".",
                dtype=dict.fromkeys(as_text, str),
                na_values={
                    at: spelling.NO_NUMBER if at in numeric else [""] for at in range(width)
                },
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            row = layout.start + int(found[1])
            raise InputError(
                f"row {row} has {found[2]} cells, but the table has {width}."
            ) from None
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            row = layout.start + int(found[1]) + 1
            raise InputError(f"row {row} opens a quotation mark that never closes.") from None
        raise InputError(f"this is not a table: {error}") from None
    frame.index += layout.start + 1
    return frame
