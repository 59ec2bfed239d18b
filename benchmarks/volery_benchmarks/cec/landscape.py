"""One compiled loop that computes any function of any suite from a few small tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from volery.arrays import Floats, Ints
from volery.compiled import kernel
from volery.elementary import exp
from volery.lanes import WIDTH, Column, Lanes, column, lane, spread, square, where, with_lane
from volery_benchmarks.cec.kinds import Basic, basic_value

# Columns of `settings`, which has a row for each component; its shift fills the rest.
_SCALE, _FACTOR, _OFFSET, _SIGMA, _SHIFT = range(5)
# Rows of a matrix that are multiplied together, their sums staying in registers.
_STRIP = 5


@dataclass(frozen=True, kw_only=True)
class Component:
    """factor × (a sum of basic functions of z) + offset, where z = transform × (x - shift).

    `transform` is a number or a matrix. Each term takes the next so many entries of z.
    `sigma` is the component's reach, when it is blended with others.
    """

    shift: Floats
    transform: Floats | float
    terms: Sequence[tuple[Basic, int]]
    factor: float = 1.0
    offset: float = 0.0
    sigma: float = 1.0


class Landscape:
    """The values of an (n, dim) array: `bias` plus one component, or a blend of several."""

    def __init__(self, components: Sequence[Component], bias: float = 0.0) -> None:
        dim = len(components[0].shift)
        settings, layout, terms = [], [], []
        rows = np.empty((0, dim))
        for one in components:
            first_row, first_term, start, scale = len(rows), len(terms), 0, one.transform
            if isinstance(scale, np.ndarray):
                rows, scale = np.vstack([rows, scale, np.zeros((-len(scale) % _STRIP, dim))]), 1.0
            for kind, size in one.terms:
                terms.append((kind, start, size))
                start += size
            settings.append(np.append([scale, one.factor, one.offset, one.sigma], one.shift))
            layout.append(
                (first_row, len(rows), len(components) + first_term, len(components) + len(terms))
            )
        self._settings = np.array(settings)
        self._rows = rows
        self._layout = np.array(layout + [(*term, 0) for term in terms], dtype=np.int64)
        self._bias = float(bias)

    def __call__(self, points: Floats) -> Floats:
        return _evaluate(points, self._settings, self._rows, self._layout, self._bias)


@kernel()
def _evaluate(points: Floats, settings: Floats, rows: Floats, layout: Ints, bias: float) -> Floats:
    dim = settings.shape[1] - _SHIFT
    if points.shape[1] != dim:
        raise ValueError("The points have the wrong number of variables.")
    values = np.empty(len(points))
    _fill(values, points, settings, rows, layout, bias, np.empty((2 * dim + len(rows) + 1) * WIDTH))
    return values


@kernel()
def _fill(
    values: Floats,
    points: Floats,
    settings: Floats,
    rows: Floats,
    layout: Ints,
    bias: float,
    memory: Floats,
) -> None:
    count, dim = points.shape
    x, moved = column(memory, 0), column(memory, dim)
    for first in range(0, count, WIDTH):
        for j in range(dim):
            entry = spread(0.0)
            for place in range(WIDTH):
                entry = with_lane(entry, points[min(first + place, count - 1), j], place)
            x[j] = entry
        weights = weighted = plain = spread(0.0)
        for k in range(len(settings)):
            scale, distance = settings[k, _SCALE], spread(0.0)
            for j in range(dim):
                step = x[j] - settings[k, _SHIFT + j]
                moved[j] = scale * step
                distance += square(step)
            z_start = dim
            if layout[k, 1] > layout[k, 0]:
                z_start = 2 * dim
                _multiply(rows, layout[k, 0], layout[k, 1], moved, column(memory, z_start))
            value = spread(0.0)
            for term in range(layout[k, 2], layout[k, 3]):
                z = column(memory, z_start + layout[term, 1])
                value += basic_value(layout[term, 0], z, layout[term, 2])
            value = settings[k, _FACTOR] * value + settings[k, _OFFSET]
            plain += value
            if len(settings) > 1:
                weight = _weight(distance, 2 * dim * square(settings[k, _SIGMA]))
                weights += weight
                weighted += weight * value
        blend = bias + where(weights > 0.0, weighted / weights, plain / len(settings))
        for place in range(min(WIDTH, count - first)):
            values[first + place] = lane(blend, place)


@kernel()
def _weight(squared_distance: Lanes, reach: float) -> Lanes:
    falling = exp(squared_distance * (-1 / reach)) / sqrt(squared_distance)
    return where(squared_distance == 0.0, 1e99, falling)


@kernel()
def _multiply(rows: Floats, first: int, last: int, vector: Column, product: Column) -> None:
    for i in range(first, last, _STRIP):
        a = b = c = d = e = spread(0.0)
        for j in range(rows.shape[1]):
            entry = vector[j]
            a += rows[i, j] * entry
            b += rows[i + 1, j] * entry
            c += rows[i + 2, j] * entry
            d += rows[i + 3, j] * entry
            e += rows[i + 4, j] * entry
        at = i - first
        product[at], product[at + 1], product[at + 2], product[at + 3], product[at + 4] = (
            a,
            b,
            c,
            d,
            e,
        )
