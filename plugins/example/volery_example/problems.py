"""A problem in any dimension, and a suite of two curve fits to simulated data."""

from collections.abc import Callable

import numpy as np

from volery import Problem
from volery.arrays import Floats

_TIMES = np.linspace(0, 5, 40)


def ridge(dim: int) -> Problem:
    """A sharp ridge that leads to (1, 1, ...)."""

    def function(points: Floats) -> Floats:
        offsets = points - 1
        return np.asarray(offsets[:, 0] ** 2 + 100 * np.linalg.norm(offsets[:, 1:], axis=1))

    return Problem("ridge", function, [-5] * dim, [5] * dim, optimum=0, vectorized=True)


def _fit(name: str, curve: Callable[..., Floats], truth: list[float]) -> Problem:
    simulated = curve(*truth)

    def mean_squared_error(point: Floats) -> float:
        return float(np.mean((curve(*point) - simulated) ** 2))

    return Problem(name, mean_squared_error, [0] * len(truth), [10] * len(truth), optimum=0)


FITS = [
    _fit("decay", lambda height, rate: height * np.exp(-rate * _TIMES), [7, 0.8]),
    _fit("wave", lambda height, rate, phase: height * np.sin(rate * _TIMES + phase), [2, 3, 1]),
]
