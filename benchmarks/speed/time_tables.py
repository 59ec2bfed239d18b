"""`read_table` on a million rows, beside pandas told everything about the file."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from timing import Row, side_by_side

import volery

ROWS = 1_000_000


def _gaugings() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    numbers = rng.lognormal(size=(ROWS, 4)).round(3)
    numbers[rng.random(numbers.shape) < 0.01] = np.nan
    frame = pd.DataFrame(numbers, columns=["level", "area", "velocity", "discharge"])
    frame.insert(0, "site", rng.choice(["Upper weir", "Lower weir", "Bridge"], ROWS))
    frame.insert(0, "time", pd.date_range("1990-01-01", periods=ROWS, freq="15min"))
    return frame


def _row(work: str, file: Path, **told: Any) -> Row:
    theirs, ours = side_by_side(
        lambda: pd.read_csv(file, **told), lambda: volery.read_table(file), rounds=2
    )
    return Row(f"`read_table`, a million rows: {work}", "`pandas.read_csv`", theirs, ours, "s")


def rows() -> Iterator[Row]:
    frame = _gaugings()
    with TemporaryDirectory() as folder:
        file = Path(folder, "gaugings.csv")
        frame.iloc[:, 2:].to_csv(file, index=False)
        yield _row("numbers", file)
        frame.to_csv(file, index=False)
        yield _row("with text and ISO dates", file, parse_dates=["time"])
        form: dict[str, Any] = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y %H:%M"}
        frame.to_csv(file, index=False, **form)
        yield _row("decimal commas, day-first dates", file, parse_dates=["time"], **form)
