"""Bringing columns to unit size, on a logarithmic scale where they follow a power law."""

from dataclasses import dataclass

import numpy as np

from volery.arrays import Floats
from volery.neural.rows import Reals, Rows

# A column that varies by less than this share of its size holds only rounding error.
_ROUNDING = 8 * np.finfo(np.float64).eps
_LOG_FLOOR_SHARE = 0.1
_LARGEST_EXPONENT = 709.0
# Logarithms are taken when they cut a linear model's squared error to this share.
_POWER_LAW_GAIN = 0.25
_ROWS_A_COEFFICIENT = 4
_MOST_TRIAL_ROWS = 4096


@dataclass(frozen=True)
class Scaling:
    """(value − centre) / spread for each column of a (columns, n) array.

    A column with no spread taught nothing, so it maps to zero whatever it holds later. One with a
    positive `floor` is first replaced by its logarithm.
    """

    centre: Floats
    spread: Floats
    floor: Floats

    @classmethod
    def of(cls, columns: Reals, shares: Reals, logarithms: bool = False) -> "Scaling":
        """With `logarithms`, each column that is positive throughout gets a floor."""
        floor = np.maximum(columns.min(axis=1), 0) * (_LOG_FLOOR_SHARE * logarithms)
        values = _logarithms(columns, floor)
        # Dividing by a power of two is exact, and keeps the squares from overflowing.
        size = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=1))[1])
        values = values / size[:, None]
        first = values[:, 0].copy()
        values -= first[:, None]
        varies = np.abs(values).max(axis=1) > _ROUNDING
        shift = values @ shares
        values -= shift[:, None]
        spread = np.sqrt(np.square(values, out=values) @ shares) * varies
        return cls((first + shift) * size, spread * size, floor)

    def apply(self, columns: Reals) -> Reals:
        values = _logarithms(columns, self.floor) - self.centre[:, None]
        values /= np.where(self.spread > 0, self.spread, np.inf)[:, None]
        return values

    def undo(self, scaled: Reals) -> Reals:
        values = scaled * self.spread[:, None] + self.centre[:, None]
        logged = self.floor > 0
        values[logged] = np.exp(np.minimum(values[logged], _LARGEST_EXPONENT))
        return values


def _logarithms(columns: Reals, floor: Floats) -> Reals:
    """Below its floor a logarithm goes on as an arsinh, so zero and less still have a value."""
    if not floor.any():
        return columns
    values = columns.copy()
    for column in np.flatnonzero(floor):
        least, raw = floor[column], columns[column]
        values[column] = np.log(np.maximum(raw, least))
        below = raw < least
        values[column, below] += np.arcsinh(raw[below] / least - 1)
    return values


def follows_power_law(rows: Rows) -> bool:
    """Whether a linear model is far better, in the targets' own units, if fitted to logarithms."""
    if rows.targets.min() <= 0 or len(rows) < _ROWS_A_COEFFICIENT * (len(rows.inputs) + 1):
        return False
    trial = rows.take(np.arange(0, len(rows), -(-len(rows) // _MOST_TRIAL_ROWS)))
    plain = Scaling.of(trial.targets, trial.shares)
    # A wild fit may overflow; it then loses, as it should.
    with np.errstate(over="ignore", invalid="ignore"):
        linear, power = (
            np.square(plain.apply(_linear_fit(trial, logarithms)) - plain.apply(trial.targets))
            @ trial.shares
            for logarithms in (False, True)
        )
    return bool((power < _POWER_LAW_GAIN * linear).all())


def _linear_fit(rows: Rows, logarithms: bool) -> Reals:
    inputs = Scaling.of(rows.inputs, rows.shares, logarithms).apply(rows.inputs)
    scaling = Scaling.of(rows.targets, rows.shares, logarithms)
    weighted = inputs * rows.shares
    gram = weighted @ inputs.T + 1e-10 * np.eye(len(inputs))
    slopes = np.linalg.solve(gram, weighted @ scaling.apply(rows.targets).T)
    return scaling.undo(slopes.T @ inputs)
