import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import datasets
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.preprocessing import scale

import volery
from volery_benchmarks.network_weights import network_problem

SHAPES = {
    "diabetes": (10, 10, 1),
    "iris": (4, 5, 3),
    "wine": (13, 6, 3),
    "breast_cancer": (30, 6, 1),
    "digits": (64, 10, 10),
}


def plain_loss(member, weights):
    inputs, targets = getattr(datasets, f"load_{member}")(return_X_y=True)
    features, hidden, outputs = SHAPES[member]
    first, second = np.split(weights, [(features + 1) * hidden])
    first, second = first.reshape(-1, hidden), second.reshape(-1, outputs)
    scores = np.tanh(scale(inputs) @ first[:-1] + first[-1]) @ second[:-1] + second[-1]
    if member == "diabetes":
        return mean_squared_error(scale(targets), scores)
    return log_loss(targets, expit(scores) if outputs == 1 else softmax(scores, axis=1))


@pytest.mark.parametrize("member", SHAPES)
def test_values_agree_with_a_float64_forward_pass(member):
    problem = volery.problem(f"bp.{member}")
    points = np.random.default_rng(0).uniform(problem.lower, problem.upper, (3, problem.dim))
    found = volery.minimize(problem, optimizer="pso", budget=1500, seed=0).x
    points = np.vstack([points, found])
    assert problem(points) == pytest.approx([plain_loss(member, w) for w in points], rel=1e-5)


def test_the_suite_keeps_its_sizes_whatever_the_dimension():
    problems = volery.suite("bp", dim=10)
    assert [one.dim for one in problems] == [121, 43, 105, 193, 760]
    assert all(one.optimum is None and one.protocol.budget == 20_000 for one in problems)


def test_a_problem_of_ones_own_survives_pickling():
    inputs = np.random.default_rng(0).normal(size=(30, 2))
    labels = ["a", "b", "c"] * 10
    problem = network_problem("mine", inputs, labels, (4, 2), classify=True, bound=3)
    assert (problem.dim, problem.upper.max()) == (31, 3)
    assert pickle.loads(pickle.dumps(problem))(np.zeros(31)) == pytest.approx(np.log(3))


def test_work_space_does_not_grow_with_the_rows():
    inputs = np.random.default_rng(0).normal(size=(200_000, 3))
    problem = network_problem("long", inputs, inputs[:, :2])
    population = np.zeros((50, problem.dim))
    assert problem(population[0]) == pytest.approx(1, rel=1e-5)
    tracemalloc.start()
    problem(population)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classify": True}, "two classes"),
        ({"activation": "than"}, "Did you mean 'tanh'"),
        ({"hidden_layer_sizes": (0,)}, "hidden_layer_sizes"),
        ({"hidden_layer_sizes": (400, 400)}, "number of weights"),
        ({"bound": -1}, "bound"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(volery.InputError, match=message):
        network_problem("mine", np.eye(3), np.ones(3), **options)
