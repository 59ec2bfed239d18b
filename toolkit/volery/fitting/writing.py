"""Writing results: whole or not at all, never over an input, and with text kept as text."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from volery.analysis.folder import write_folder
from volery.errors import InputError

_WORKBOOKS = (".xlsx", ".xls", ".xlsb", ".ods")
_TABLES = ("scores", "predictions", "repairs", "forecast", "levels")
# A class such as -1 is a plain number to a spreadsheet, and stays one.
_FORMULA = re.compile(r"^(?=[=+\-@\t\r])(?![-+]?[\d.]*(?:[eE][-+]?\d+)?$)")


def csv_text(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for name in frame:
        if frame[name].dtype.kind == "O":
            cells = frame[name].dropna().unique()
            risky = {c: f"'{c}" for c in cells if isinstance(c, str) and _FORMULA.match(c)}
            safe[name] = frame[name].replace(risky) if risky else frame[name]
    header = [_FORMULA.sub("'", str(name)) for name in frame]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def check_target(path: Path, inputs: Iterable[Path | None]) -> None:
    """Make the folder for `path`, and refuse a path that cannot or must not be written."""
    for given in filter(None, inputs):
        if path.exists() and given.exists() and path.samefile(given):
            raise InputError(f"Writing {path} would overwrite the input. Choose another place.")
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"Cannot write {path}: the result is text, not a workbook.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path.parent}: {error.strerror}.") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write in the folder {path.parent}.")


def write_whole(path: Path, content: bytes) -> None:
    unfinished = path.with_name(f".volery-{os.getpid()}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        unfinished.unlink(missing_ok=True)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Excel takes UTF-8 for the local encoding unless it begins with a byte-order mark."""
    text = csv_text(frame)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


class Folder:
    """Where a comparison's tables and figures go. They replace those of an earlier one only."""

    def __init__(self, path: Path, source: Path | None) -> None:
        self._path = path
        self._files: dict[str, bytes] = {}
        for name in _TABLES:
            check_target(path / f"{name}.csv", [source])

    def add(self, name: str, content: bytes | pd.DataFrame) -> None:
        self._files[name] = content if isinstance(content, bytes) else csv_bytes(content)

    def write(self) -> str:
        write_folder(self._path, self._files, "comparison")
        return f"Wrote {', '.join(self._files)} in {self._path}"
