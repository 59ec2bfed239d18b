"""A wrapped run beside its library alone: the same objective, settings and 20,000 evaluations."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from functools import partial

import numpy as np
from timing import Row, side_by_side

import volery

BUDGET = 20_000
DIM = 30
LOWER, UPPER = np.full(DIM, -100.0), np.full(DIM, 100.0)
BOUNDS = list(zip(LOWER.tolist(), UPPER.tolist(), strict=True))
SHIFT = np.random.default_rng(2024).uniform(-80, 80, DIM)


class SpentError(Exception):
    """Ends a library's run that would pass the budget."""


def rastrigin(x: np.ndarray) -> np.ndarray:
    z = 0.0512 * (x - SHIFT)
    return (z * z - 10 * np.cos(2 * np.pi * z) + 10).sum(axis=-1)


def counted() -> Callable[[np.ndarray], np.ndarray]:
    calls = iter(range(BUDGET))

    def function(x: np.ndarray) -> np.ndarray:
        if next(calls, None) is None:
            raise SpentError
        return rastrigin(x)

    return function


def mealpy_alone(name: str, evaluations_an_epoch: int) -> None:
    import mealpy

    model = mealpy.get_optimizer_by_class(name)(epoch=-(-BUDGET // evaluations_an_epoch))
    problem = {"bounds": mealpy.FloatVar(LOWER, UPPER), "obj_func": counted(), "log_to": None}
    with suppress(SpentError):
        model.solve(problem, seed=0)


def pyswarms_alone(name: str) -> None:
    import pyswarms

    options = {"w": 0.7298, "c1": 1.49618, "c2": 1.49618, "k": 3, "p": 2}
    model = getattr(pyswarms.single, name)(
        50, DIM, options, (LOWER, UPPER), bh_strategy="intermediate"
    )
    model.optimize(rastrigin, BUDGET // 50, verbose=False)


def scipy_alone(name: str, **options: object) -> None:
    from scipy import optimize

    with suppress(SpentError):
        getattr(optimize, name)(counted(), BOUNDS, rng=0, **options)


def cma_alone() -> None:
    import cma

    options = {"bounds": [-100, 100], "maxfevals": BUDGET, "verbose": -9, "seed": 1}
    cma.fmin2(
        None,
        lambda: np.random.default_rng(0).uniform(LOWER, UPPER),
        60,
        options,
        restarts=9,
        parallel_objective=lambda points: rastrigin(np.array(points)).tolist(),
    )


def minion_alone(name: str) -> None:
    import minionpy

    minionpy.Minimizer(
        lambda points: rastrigin(np.array(points)).tolist(), BOUNDS, None, name, BUDGET, seed=0
    ).optimize()


# The wrapped name, the library alone, whether it takes batches, and the rounds to time.
CASES = [
    ("mealpy.OriginalSSA", partial(mealpy_alone, "OriginalSSA", 190), False, 5),
    ("mealpy.OriginalPSO", partial(mealpy_alone, "OriginalPSO", 100), False, 5),
    ("mealpy.OriginalGWO", partial(mealpy_alone, "OriginalGWO", 100), False, 5),
    ("mealpy.OriginalFFA", partial(mealpy_alone, "OriginalFFA", 10_000), False, 5),
    ("pyswarms.GlobalBestPSO", partial(pyswarms_alone, "GlobalBestPSO"), True, 15),
    ("pyswarms.LocalBestPSO", partial(pyswarms_alone, "LocalBestPSO"), True, 10),
    ("scipy.differential_evolution", partial(scipy_alone, "differential_evolution"), False, 5),
    ("scipy.dual_annealing", partial(scipy_alone, "dual_annealing"), False, 5),
    ("cmaes", cma_alone, True, 5),
    ("minion.LSRTDE", partial(minion_alone, "LSRTDE"), True, 15),
]


def wrapped(name: str, vectorized: bool) -> None:
    volery.minimize(rastrigin, BOUNDS, name, BUDGET, seed=0, vectorized=vectorized)


def rows() -> Iterator[Row]:
    # On its own, pyswarms writes a log into the working folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        for name, alone, vectorized, rounds in CASES:
            theirs, ours = side_by_side(alone, partial(wrapped, name, vectorized), rounds=rounds)
            scale = 1e6 / BUDGET
            work = f"`{name}`, D={DIM}, {BUDGET:,} evaluations"
            yield Row(work, "the library alone", theirs * scale, ours * scale, "µs", 1 / 1.1)
