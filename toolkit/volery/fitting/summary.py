"""The tables of a comparison."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix

from volery.fitting.comparison import SECONDS, Outcome, deciding_metric
from volery.fitting.dataset import Dataset

MOST_CLASSES_PRINTED = 12


class Grid(NamedTuple):
    """A table to print, whose first column names the rows."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


Line = str | Grid


def figure(value: float, digits: int = 4) -> str:
    """To so many significant digits, without an exponent where that reads well."""
    if math.isnan(value):
        return "n/a"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def with_spread(values: Sequence[float] | pd.Series) -> str:
    """The median, and half the distance between the quartiles."""
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    if len(values) == 1 or np.isnan(middle):
        return figure(middle)
    return f"{figure(middle)} ± {figure((high - low) / 2, 2)}"


def score_table(dataset: Dataset, outcomes: dict[str, Outcome], seeds: int) -> Iterator[Line]:
    metrics = [name for name in next(iter(outcomes.values())).scores if name != SECONDS]
    rows = [
        [name, *(with_spread(one.scores[m]) for m in metrics), f"{one.median(SECONDS):.3f}"]
        for name, one in outcomes.items()
    ]
    spread = f"median ± half the interquartile range over {seeds} seeds"
    title = f"Scores on the test rows, {spread if seeds > 1 else 'from one seed'}"
    yield Grid(title, ["method", *map(str, metrics), SECONDS], rows)
    if not dataset.classify and (zeros := np.count_nonzero(dataset.measured == 0)):
        yield f"MAPE leaves out the {zeros:,} test rows that measure zero."


def confusion(dataset: Dataset, outcome: Outcome) -> NDArray[Any]:
    predicted = outcome.typical(deciding_metric(dataset))
    return np.asarray(confusion_matrix(dataset.measured, predicted, labels=dataset.classes))


def confusion_tables(dataset: Dataset, outcomes: Sequence[Outcome]) -> Iterator[Line]:
    classes = dataset.classes
    if len(classes) > MOST_CLASSES_PRINTED:
        yield f"With {len(classes)} classes, the confusion matrices are drawn but not printed."
        return
    for outcome in outcomes:
        counts = confusion(dataset, outcome).tolist()
        title = (
            f"Confusion matrix of {outcome.name}{'' if outcome.method.rule else ', median seed'}"
        )
        rows = [[name, *row] for name, row in zip(classes, counts, strict=True)]
        yield Grid(title, ["measured \\ predicted", *classes], rows)
