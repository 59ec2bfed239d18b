"""Whole runs, optimizer and function together, beside the same algorithms in other libraries."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from timing import Row, side_by_side

import volery

DIM = 30
UNIT = "µs an evaluation"


def rows() -> Iterator[Row]:
    yield from _beside_mealpy()
    yield _beside_minion()
    yield from _beside_pygmo()


def _run_all(problems: list[volery.Problem], name: str, budget: int) -> None:
    for problem in problems:
        volery.minimize(problem, optimizer=name, budget=budget, seed=0)


def _beside_mealpy() -> Iterator[Row]:
    import mealpy

    with warnings.catch_warnings(action="ignore"):
        import opfunu

    theirs = [getattr(opfunu.cec_based, f"F{number}2017")(ndim=DIM) for number in range(1, 30)]
    ours, budget, calls = volery.suite("cec2017", DIM), 50_000, [0]

    def solve(make: partial) -> None:
        calls[0] = 0
        for function in theirs:

            def objective(x: np.ndarray, function=function) -> float:
                calls[0] += 1
                return function.evaluate(x)

            bounds = mealpy.FloatVar(lb=function.lb, ub=function.ub)
            make().solve({"obj_func": objective, "bounds": bounds, "log_to": None}, seed=0)

    for names, make in (
        (["ssa", "mssa"], partial(mealpy.SSA.OriginalSSA, epoch=10, pop_size=50)),
        (["sspso"], partial(mealpy.PSO.OriginalPSO, epoch=15, pop_size=60)),
        (["aco"], partial(mealpy.ACOR.OriginalACOR, epoch=8, pop_size=40)),
    ):
        jobs = [partial(_run_all, ours, name, budget) for name in names]
        peer, *own = side_by_side(partial(solve, make), *jobs, rounds=1)
        for name, seconds in zip(names, own, strict=True):
            costs = 1e6 * peer / calls[0], 1e6 * seconds / (budget * len(ours))
            peer_name = f"mealpy's {make.func.__name__} on opfunu"
            yield Row(f"`{name}` over CEC2017, D={DIM}", peer_name, *costs, UNIT, 150)


@contextmanager
def _silenced() -> Iterator[None]:
    """minionpy prints its progress from C++."""
    kept = os.dup(1)
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)


def _beside_minion() -> Row:
    import minionpy

    # minionpy's benchmark includes the withdrawn F2.
    problems, budget = [volery.problem(f"cec2017.f{n}", DIM) for n in range(1, 31)], 100_000
    theirs = partial(
        minionpy.benchmark, "cec", 1, DIM, "LSHADE", year=2017, max_evals=budget, dump_results=False
    )
    with _silenced():
        seconds = side_by_side(theirs, partial(_run_all, problems, "lshade", budget), rounds=1)
    costs = [1e6 * spent / (budget * len(problems)) for spent in seconds]
    return Row(f"`lshade` over CEC2017, D={DIM}", "minionpy's all-C++ benchmark", *costs, UNIT, 4)


def _beside_pygmo() -> Iterator[Row]:
    import pygmo

    size, generations = 60, 500
    budget = size * (generations + 1)

    def evolve(problem: pygmo.problem) -> None:
        population = pygmo.population(problem, size, seed=0)
        pygmo.algorithm(pygmo.pso(generations, neighb_type=1, seed=0)).evolve(population)

    costs = np.array(
        [
            side_by_side(
                partial(evolve, pygmo.problem(pygmo.cec2014(number, DIM))),
                partial(_run_all, [problem], "pso", budget),
                rounds=2,
            )
            for number, problem in enumerate(volery.suite("cec2014", DIM), 1)
        ]
    ) * (1e6 / budget)
    yield Row(f"`pso` on CEC2014 F9, D={DIM}", "pygmo (C++)", *costs[8], UNIT, 2)
    yield Row(f"`pso` over CEC2014, D={DIM}", "pygmo (C++)", *costs.mean(axis=0), UNIT, 3)
