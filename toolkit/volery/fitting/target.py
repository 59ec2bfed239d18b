"""The column to predict: numbers, or classes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from volery.errors import InputError, unknown
from volery.tables import Table
from volery.tables.columns import as_text
from volery.tables.table import folded

TASKS = ("regression", "classification")
MAX_CLASSES = 100
_MOST_NUMBERED_CLASSES = 10
_FEWEST_ROWS_A_CLASS = 5


def read_target(table: Table, name: str, task: str | None) -> tuple[NDArray[Any], list[str]]:
    """Floats or class names, with NaN for no value, and sentences on what was decided."""
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    column = table.column(name)
    numbered = column.dtype.kind in "iuf"
    if task == "regression" or column.dtype.kind == "M":
        return table.numbers(name), [f"Target: {name} (regression)."]
    if task is None and numbered and not _are_class_numbers(column.dropna()):
        return table.numbers(name), [f"Target: {name} (regression)."]
    labels, merged = _one_spelling(as_text(column))
    if (count := labels.nunique()) > min(MAX_CLASSES, max(2, labels.count() / 2)):
        raise InputError(
            f"{name!r} has too many classes: {count:,} in {labels.count():,} rows, such as "
            f"{labels.dropna().iloc[0]!r}. If they are amounts, take the words or units out."
        )
    doubt = "; --task regression reads them as amounts" if task is None and numbered else ""
    return labels.to_numpy(object), [f"Target: {name} ({count} classes{doubt}).", *merged]


def _are_class_numbers(column: pd.Series) -> bool:
    count = column.nunique()
    few = 1 < count <= min(_MOST_NUMBERED_CLASSES, len(column) / _FEWEST_ROWS_A_CLASS)
    return few and bool(np.isfinite(column).all() and (column == column.round()).all())


def _one_spelling(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Words that differ only in letter case or a final period take their commonest spelling."""
    usual: dict[str, str] = {}
    spelt = {}
    for label in labels.value_counts().index:
        # Single letters stay apart: "a" and "A" may well be two classes.
        key = folded(label).rstrip(".") if len(label) > 1 else label
        spelt[label] = usual.setdefault(key, label)
    notes = [f"The class {odd!r} is read as {one!r}." for odd, one in spelt.items() if odd != one]
    return labels.map(spelt), notes
