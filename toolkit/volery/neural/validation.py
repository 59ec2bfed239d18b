"""Setting rows aside to judge a penalty by."""

import numpy as np
from scipy.spatial.distance import cdist

from volery.arrays import Ints
from volery.neural.rows import Reals, Rows, parts

_HELD_SHARE, _MOST_HELD = 0.3, 5000
_CANDIDATES, _CELLS, _FEWEST_CELLS = 200, 50, 20


def hold_out(rows: Rows, classifies: bool, rng: np.random.Generator) -> tuple[Rows, Rows] | None:
    """Rows to train on and rows to judge by, or None if there are too few different inputs.

    Rows are held out by neighbourhood. In a time series or a repeated experiment a row has near
    copies, and a network that was trained on those would be rewarded for learning their noise.
    """
    cells = _neighbourhoods(rows.inputs.T, rng)
    sizes = np.bincount(cells)
    if np.count_nonzero(sizes) < _FEWEST_CELLS:
        return None
    wanted = min(_HELD_SHARE * len(rows), _MOST_HELD)
    # A cell that would fill half the quota alone stays in training.
    order = np.flatnonzero(sizes <= wanted / 2)
    held = np.isin(cells, order[np.cumsum(sizes[order]) <= wanted])
    if classifies:
        members = rows.targets > 0
        for member in members if len(members) > 1 else (members[0], ~members[0]):
            # Every class keeps at least half of its rows to train on.
            held[np.flatnonzero(held & member)[np.count_nonzero(member) // 2 :]] = False
    if not held.any():
        return None
    return rows.take(np.flatnonzero(~held)), rows.take(np.flatnonzero(held))


def _neighbourhoods(points: Reals, rng: np.random.Generator) -> Ints:
    """The number of each point's nearest anchor. Anchors are random points, less near copies."""
    candidates = points[rng.permutation(len(points))[:_CANDIDATES]]
    earlier = np.tri(len(candidates), k=-1, dtype=bool)
    novelty = np.where(earlier, cdist(candidates, candidates, "sqeuclidean"), np.inf).min(axis=1)
    anchors = candidates[rng.permutation(np.argsort(-novelty, kind="stable")[:_CELLS])]
    distances = (cdist(points[part], anchors, "sqeuclidean") for part in parts(len(points), _CELLS))
    return np.concatenate([block.argmin(axis=1) for block in distances])
