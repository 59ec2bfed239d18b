"""Setting rows aside to judge a penalty by."""

import numpy as np

from volery.neural.rows import Rows, parts

_HELD_SHARE, _MOST_HELD = 0.25, 5000
_CELLS, _FEWEST_CELLS = 200, 20


def hold_out(rows: Rows, classifies: bool, rng: np.random.Generator) -> tuple[Rows, Rows] | None:
    """Rows to train on and rows to judge by, or None if there are too few different inputs.

    Rows are held out by neighbourhood. In a time series or a repeated experiment a row has near
    copies, and a network that was trained on those would be rewarded for learning their noise.
    """
    anchors = rows.inputs[:, rng.permutation(len(rows))[:_CELLS]].T
    lengths = np.square(anchors).sum(axis=1) / 2
    nearness = (rows.inputs[:, part].T @ anchors.T - lengths for part in parts(len(rows), _CELLS))
    cells = np.concatenate([near.argmax(axis=1) for near in nearness])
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
