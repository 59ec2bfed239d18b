"""Filling an output folder: what was written before is replaced, and nothing else is touched."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from volery.errors import InputError

FORMAT_VERSION = 1
_INSIDE = re.compile(r"(?:[^./\\:][^/\\:]*/)*[^./\\:][^/\\:]*")


def write_folder(folder: Path, files: Mapping[str, bytes], kind: str) -> None:
    """Write `files` by their relative names, and remove what is left of the last such output."""
    listing = folder / f".volery-{kind}.json"
    try:
        ours = _listed(listing)
        for name in files.keys() - ours:
            # Where letter case is ignored, a file of ours can stand there under another spelling.
            twins = [folder / old for old in ours if old.casefold() == name.casefold()]
            if os.path.lexists(folder / name) and not any(map((folder / name).samefile, twins)):
                raise InputError(
                    f"{folder / name} is not from an earlier {kind}, and would be overwritten. "
                    "Move it, or choose another folder."
                )
        # Listed before they are written, so that an interruption leaves no file unaccounted for.
        _list(listing, ours | files.keys())
        for name in ours - files.keys():
            (folder / name).unlink(missing_ok=True)
            if "/" in name:
                with suppress(OSError):
                    (folder / name).parent.rmdir()
        for name, content in files.items():
            _write_whole(folder / name, content)
        _list(listing, files)
    except OSError as error:
        raise InputError(f"Cannot write the {kind} to {folder}: {error.strerror}.") from None


def _listed(listing: Path) -> set[str]:
    if not listing.exists():
        return set()
    try:
        return {
            name for name in json.loads(listing.read_bytes())["files"] if _INSIDE.fullmatch(name)
        }
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{listing} is damaged. Choose another folder, or empty this one."
        ) from None


def _list(listing: Path, names: Iterable[str]) -> None:
    content = {"version": FORMAT_VERSION, "files": sorted(names)}
    _write_whole(listing, json.dumps(content, indent=1).encode())


def _write_whole(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".volery-{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
