"""A multilayer perceptron as a function of one flat weight vector, and its derivatives.

Data is held with a column for each row of the user's table, so that the long axis is innermost.
The arithmetic has the precision of the data, float32 or float64.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]


def _logistic(sums: Reals) -> Reals:
    return 0.5 + 0.5 * np.tanh(0.5 * sums)


ACTIVATIONS: dict[str, Callable[[Reals], Reals]] = {
    "tanh": np.tanh,
    "logistic": _logistic,
    "relu": lambda sums: np.maximum(sums, 0),
}


@dataclass(frozen=True)
class Rows:
    """Inputs (features, n), targets (outputs, n), and each row's share of the loss (n,)."""

    inputs: Reals
    targets: Reals
    shares: Reals

    def __len__(self) -> int:
        return len(self.shares)


@dataclass(frozen=True)
class Network:
    """Layer sizes from the inputs to the outputs."""

    sizes: tuple[int, ...]
    activation: str = "tanh"
    skip: bool = False
    classifies: bool = False

    @cached_property
    def size(self) -> int:
        """The number of weights and biases."""
        layers = sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(self.sizes))
        return layers + self.skip * self.sizes[0] * self.sizes[-1]
