import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen

import volery
from volery.errors import InputError
from volery_benchmarks.classic import CENTRED, SUITE, shift


def levy(z):
    w = 1 + z / 4
    middle = (w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2)
    last = (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    return np.sin(np.pi * w[0]) ** 2 + middle.sum() + last


def weierstrass(z):
    k = np.arange(21)[:, None]
    return (0.5**k * (np.cos(2 * np.pi * 3.0**k * (z + 0.5)) - np.cos(np.pi * 3.0**k))).sum()


def ackley(z):
    bowl, waves = np.sqrt(np.mean(z**2)), np.cos(2 * np.pi * z).mean()
    return 20 + np.e - 20 * np.exp(-0.2 * bowl) - np.exp(waves)


TEXTBOOK = {
    "sphere": lambda z: z @ z,
    "elliptic": lambda z: np.logspace(0, 6, len(z)) @ z**2,
    "cigar": lambda z: z[0] ** 2 + 1e6 * z[1:] @ z[1:],
    "discus": lambda z: 1e6 * z[0] ** 2 + z[1:] @ z[1:],
    "rosenbrock": lambda z: rosen(z + 1),
    "rastrigin": lambda z: np.sum(z**2 - 10 * np.cos(2 * np.pi * z) + 10),
    "griewank": lambda z: 1 + z @ z / 4000 - np.cos(z / np.sqrt(np.arange(len(z)) + 1)).prod(),
    "ackley": ackley,
    "levy": levy,
    "weierstrass": weierstrass,
}


@pytest.mark.parametrize("member", TEXTBOOK)
@given(dim=st.sampled_from([2, 3, 7, 30, 2000]), seed=st.integers(0, 2**32))
def test_values_follow_the_textbook(member, dim, seed):
    problem = volery.problem(f"classic.{member}", dim)
    point = np.random.default_rng(seed).uniform(problem.lower, problem.upper)
    assert problem(point) == pytest.approx(TEXTBOOK[member](point - shift(member, dim)), rel=1e-9)


@pytest.mark.parametrize("dim", [1, 2, 30, 5000])
def test_each_function_is_least_at_its_shift(dim):
    rng = np.random.default_rng(dim)
    for problem in volery.suite("classic", dim):
        least = shift(problem.name.removeprefix("classic."), dim)
        assert (problem.lower < least).all()
        assert (least < problem.upper).all()
        assert 0 == problem.optimum <= problem(least) < problem.protocol.tolerance, problem.name
        near = least + rng.normal(size=(12, dim)) * np.logspace(-12, -1, 12)[:, None]
        values = problem(np.vstack([near, rng.uniform(problem.lower, problem.upper, (12, dim))]))
        assert np.isfinite(values).all()
        assert values.min() >= 0, problem.name
        assert problem(np.zeros(dim)) > 1e-3, problem.name


@pytest.mark.parametrize("member", SUITE.members)
def test_the_centred_form_is_the_same_function_at_the_origin(member):
    shifted, centred = SUITE.members[member](4), CENTRED.members[member](4)
    point = 0.3 * shifted.upper * [1, -0.3, 0.7, 0.1]
    assert centred(np.zeros(4)) < 1e-12
    assert centred(point) == pytest.approx(shifted(point + shift(member, 4)), rel=1e-9)
    assert (centred.lower == shifted.lower).all()


def test_shifts_never_change():
    # MT19937 seeded with 0 starts 0.5488135, 0.7151894.
    assert shift("sphere", 2) == pytest.approx([-80 + 160 * 0.5488135, -80 + 160 * 0.7151894])
    assert (shift("ackley", 50)[:3] == shift("ackley", 3)).all()


def test_dimensions_are_checked():
    with pytest.raises(InputError, match="needs a dimension: any number"):
        volery.suite("classic")
    with pytest.raises(InputError, match="needs at least 2 variables"):
        volery.problem("classic.rosenbrock", 1)
    assert len(volery.suite("classic", 1)) == len(SUITE.members) - 3
