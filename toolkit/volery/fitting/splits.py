"""Dividing rows into those to train on and those to test on."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import model_selection

from volery.errors import InputError, unknown, whole_number
from volery.fitting.dataset import Dataset, Fold
from volery.fitting.timeline import Timeline

KINDS = ("chronological", "grouped", "shuffled")
MAX_FOLDS = 20
MIN_TRAINING_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class Split:
    """`time` and `group` name columns. With several `folds`, each row is tested once."""

    kind: str = "chronological"
    time: str | None = None
    group: str | None = None
    test_share: float = 0.3
    folds: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise unknown("split", self.kind, KINDS)
        if (self.kind == "grouped") != (self.group is not None):
            raise InputError("--split grouped and --group COLUMN go together.")
        if not 0 < self.test_share < 1:
            raise InputError(f"--test-share must be between 0 and 1, not {self.test_share}.")
        if whole_number("--folds", self.folds, 1, MAX_FOLDS) > 1 and self.kind == "chronological":
            raise InputError("--folds needs --group COLUMN or --split shuffled.")


def by_time(stamps: NDArray[Any], test_share: float) -> Fold:
    """Of sorted stamps, the latest are tested. Equal stamps stay on one side."""
    changes = np.flatnonzero(stamps[1:] != stamps[:-1]) + 1
    if not len(changes):
        raise InputError(
            "All rows have the same time. Name another column with --time, or use --split shuffled."
        )
    wanted = int(round(len(stamps) * (1 - test_share), 6))
    cut = changes[np.abs(changes - wanted).argmin()]
    return checked(Fold(np.arange(cut), np.arange(cut, len(stamps))))


def at_random(split: Split, classes: NDArray[Any] | None, groups: NDArray[Any]) -> list[Fold]:
    """Whole groups go to one side, and classes keep their shares as far as they can."""
    codes, distinct = pd.factorize(groups)
    # Shuffled here: StratifiedGroupKFold's own shuffle differs between scikit-learn's releases.
    codes = np.random.default_rng(split.seed).permutation(len(distinct))[codes]
    count = split.folds if split.folds > 1 else max(2, round(1 / split.test_share))
    if len(distinct) < (count if split.folds > 1 else 2):
        raise InputError(f"{split.group or 'The table'} has too few groups: {len(distinct)}.")
    if split.folds > 1:
        plain = model_selection.GroupKFold(count, shuffle=True, random_state=split.seed)
    else:
        plain = model_selection.GroupShuffleSplit(
            1, test_size=split.test_share, random_state=split.seed
        )
    splitters = [plain]
    if classes is not None and len(distinct) >= count:
        splitters.insert(0, _stratified(split, count))
    for splitter in splitters:
        with warnings.catch_warnings():
            # Of rare classes, and of groups that a splitter has no use for.
            warnings.simplefilter("ignore", UserWarning)
            try:
                parts = list(splitter.split(codes, classes, codes))[: split.folds]
            except ValueError:
                continue
        if all(len(test) for _, test in parts):
            return [checked(Fold(np.sort(train), np.sort(test))) for train, test in parts]
    raise InputError("The rows are too few to split in this way. Change --test-share.")


def _stratified(split: Split, count: int) -> Any:
    if split.group:
        return model_selection.StratifiedGroupKFold(count)
    if split.folds > 1:
        return model_selection.StratifiedKFold(count, shuffle=True, random_state=split.seed)
    return model_selection.StratifiedShuffleSplit(
        1, test_size=split.test_share, random_state=split.seed
    )


def checked(fold: Fold) -> Fold:
    if len(fold.train) < MIN_TRAINING_ROWS:
        raise InputError(f"This split leaves only {len(fold.train)} rows to train on.")
    return fold


def describe(split: Split, dataset: Dataset, timeline: Timeline) -> str:
    how = f"grouped by {split.group}" if split.group else split.kind
    if len(dataset.folds) > 1:
        return f"Split: {how}, in {len(dataset.folds)} folds; each row is tested once."
    train, test = dataset.folds[0]
    sizes = f"{len(train):,} rows to train and {len(test):,} to test"
    if split.kind != "chronological":
        return f"Split: {how}; {sizes}."
    if not timeline.columns or dataset.times is None:
        return (
            f"Split: chronological by file order, with no dates to go by; {sizes}. "
            "If the last rows are not the latest, use --time COLUMN or --split shuffled."
        )
    first, last = (timeline.text(dataset.times[at]) for at in test[[0, -1]])
    return f"Split: chronological by {timeline.name}; {sizes} ({first} to {last})."
