"""The suite `bp`: a network's training loss over its weights, on scikit-learn's real data sets."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from volery import Problem, Protocol, Suite
from volery.neural.network import Network, Rows
from volery.neural.population import PopulationLoss

PROTOCOL = Protocol(runs=30, budget=20_000)


def network_problem(
    name: str,
    inputs: ArrayLike,
    targets: ArrayLike,
    hidden_layer_sizes: Sequence[int] = (10,),
    *,
    classify: bool = False,
    activation: str = "tanh",
    bound: float = 1.0,
) -> Problem:
    """The loss of a network on this data, with each weight and bias within ±`bound`."""
    x, y = np.asarray(inputs, float), np.asarray(targets)
    x = (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    if classify:
        y = np.unique(y)[:, None] == y
        y = y[1:] if len(y) == 2 else y
    else:
        y = ((y - y.mean(axis=0)) / y.std(axis=0)).reshape(len(y), -1).T
    rows = Rows(x.T, y.astype(float), np.full(len(x), 1 / len(x)))
    network = Network((x.shape[1], *hidden_layer_sizes, len(y)), activation, classifies=classify)
    limit = np.full(network.size, bound)
    return Problem(
        name,
        PopulationLoss(network, rows),
        -limit,
        limit,
        vectorized=True,
        family="classification" if classify else "regression",
        protocol=PROTOCOL,
    )


def _bundled(member: str, hidden: tuple[int, ...], dim: int | None) -> Problem:
    from sklearn import datasets

    inputs, targets = getattr(datasets, f"load_{member}")(return_X_y=True)
    return network_problem(f"bp.{member}", inputs, targets, hidden, classify=member != "diabetes")


_HIDDEN = {"diabetes": (10,), "iris": (5,), "wine": (6,), "breast_cancer": (6,), "digits": (10,)}

SUITE = Suite(
    members={member: partial(_bundled, member, hidden) for member, hidden in _HIDDEN.items()},
    description="Weights of small networks on real data; each problem has its own dimension",
)
