"""Which columns of text bear on the target. A file's remarks and names would only add noise."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from volery.arrays import Floats

_LEVEL = 0.01
MOST_ROWS = 5000


def idle(blocks: Mapping[str, Floats], doubted: Collection[str], target: NDArray[Any]) -> list[str]:
    """Those of the `doubted` that add nothing to a linear model of all blocks, by an F-test.

    They go one at a time, so that of two columns that say the same, one stays.
    """
    wanted = target[:, None] if target.dtype.kind == "f" else target[:, None] == np.unique(target)
    goals = _standard(wanted.astype(float))
    # The indicators of k classes vary in k − 1 ways.
    ways = max(goals.shape[1] - 1, 1)
    kept = {name: _standard(block) for name, block in blocks.items()}

    def chance(name: str, error: float, rank: int) -> float:
        less, lower = _misfit([block for n, block in kept.items() if n != name], goals)
        added, free = (rank - lower) * ways, (len(goals) - rank - 1) * ways
        if added <= 0 or free <= 0:
            return 1.0
        return float(stats.f.sf((less - error) / added / (error / free), added, free))

    while len(kept) > 1 and (left := [name for name in doubted if name in kept]):
        whole = _misfit(list(kept.values()), goals)
        p, weakest = max((chance(name, *whole), name) for name in left)
        if p < _LEVEL:
            break
        del kept[weakest]
    return [name for name in blocks if name not in kept]


def _standard(columns: Floats) -> Floats:
    spread = columns.std(axis=0)
    return np.asarray((columns - columns.mean(axis=0)) / np.where(spread > 0, spread, np.inf))


def _misfit(blocks: list[Floats], goals: Floats) -> tuple[float, int]:
    """The squared error of least squares, kept above rounding error, and the inputs' rank."""
    inputs = np.hstack(blocks)
    slopes, _, rank, _ = np.linalg.lstsq(inputs, goals, rcond=1e-10)
    return float(np.square(inputs @ slopes - goals).sum() + 1e-12 * goals.size), int(rank)
