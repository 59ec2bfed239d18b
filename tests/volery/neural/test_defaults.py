"""What the default recipe makes of awkward data, all of it simulated."""

import itertools
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, make_friedman1, make_moons
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error

from volery import SwarmMLPClassifier, SwarmMLPRegressor

X, Y = make_friedman1(1300, noise=1, random_state=3)


def predicted(inputs, targets, new, **options):
    return SwarmMLPRegressor(random_state=0).fit(inputs, targets, **options).predict(new)


def test_it_comes_near_the_noise_on_friedman_1():
    assert root_mean_squared_error(Y[300:], predicted(X[:300], Y[:300], X[300:])) < 1.3


def test_it_keeps_up_with_ridge_where_there_is_only_noise_to_learn():
    inputs, targets = load_diabetes(return_X_y=True)
    ridge = Ridge(0.01).fit(inputs[:300], targets[:300]).predict(inputs[300:])
    ours = predicted(inputs[:300], targets[:300], inputs[300:])
    errors = [root_mean_squared_error(targets[300:], one) for one in (ours, ridge)]
    assert errors[0] < 1.05 * errors[1]


def test_five_waves_are_not_taken_for_noise():
    rng = np.random.default_rng(0)
    inputs = rng.uniform(0, 10, (1200, 1))
    targets = np.sin(3 * inputs[:, 0]) + rng.normal(0, 0.1, 1200)
    models = [SwarmMLPRegressor(random_state=n).fit(inputs[:600], targets[:600]) for n in range(9)]
    assert np.median([model.score(inputs[600:], targets[600:]) for model in models]) > 0.9


def test_it_separates_the_moons():
    inputs, labels = make_moons(1200, noise=0.2, random_state=0)
    model = SwarmMLPClassifier(random_state=0).fit(inputs[:200], labels[:200])
    assert model.score(inputs[200:], labels[200:]) > 0.94


def test_a_flood_ten_times_any_in_training():
    rng = np.random.default_rng(0)
    gaugings = rng.uniform([20, 0.2], [100, 1], (200, 2))
    flows = gaugings.prod(axis=1) * rng.normal(1, 0.02, 200)
    flood, still = predicted(gaugings, flows, [[400, 2.5], [50, 0]])
    assert flood == pytest.approx(1000, rel=0.1)
    assert 0 <= still < 1


def test_targets_of_very_different_sizes_are_both_learnt():
    targets = np.column_stack([Y * 1e6, (X[:, 0] - X[:, 1]) * 1e-6])
    errors = predicted(X[:300], targets[:300], X[300:]) - targets[300:]
    assert (errors.std(axis=0) < 0.35 * targets.std(axis=0)).all()


@pytest.mark.parametrize(("factor", "offset"), [(1e200, 0), (1e-200, 0), (1, 1e12)])
def test_units_do_not_matter(factor, offset):
    inputs, targets = X * factor + offset, Y * factor + offset
    values = (predicted(inputs[:300], targets[:300], inputs[300:]) - offset) / factor
    assert root_mean_squared_error(Y[300:], values) < 1.4


def test_a_column_that_was_constant_in_training_has_no_effect():
    model = SwarmMLPRegressor(random_state=0).fit(np.c_[X[:100], np.full(100, 0.1)], Y[:100])
    same, changed = (model.predict(np.c_[X[:9], np.full(9, value)]) for value in (0.1, 1e6))
    assert (same == changed).all()


def test_one_row_or_a_constant_target_is_predicted_exactly():
    assert (predicted(X[:1], Y[:1], X[:5]) == Y[0]).all()
    assert (predicted(X[:50], np.full(50, 0.1), X[50:55]) == 0.1).all()


def test_weights_are_repeats_and_order_is_nothing():
    counts = np.random.default_rng(0).integers(0, 4, 200)
    spoilt = np.where(counts > 0, Y[:200], 1e9)
    weighted = predicted(X[:200], spoilt, X[200:], sample_weight=counts)
    repeated = predicted(X[:200].repeat(counts, 0)[::-1], Y[:200].repeat(counts)[::-1], X[200:])
    assert (weighted == repeated).all()


@pytest.mark.parametrize(("bits", "repeats"), [(2, 1), (5, 30)])
def test_parity_is_learnt(bits, repeats):
    inputs = np.array(list(itertools.product([0, 1], repeat=bits))).repeat(repeats, axis=0)
    labels = inputs.sum(axis=1) % 2
    assert SwarmMLPClassifier(random_state=0).fit(inputs, labels).score(inputs, labels) == 1


def test_an_interaction_of_two_categories_is_learnt():
    rng = np.random.default_rng(0)
    effects, (first, second) = rng.normal(size=(8, 8)), rng.integers(8, size=(2, 600))
    inputs, truth = np.c_[np.eye(8)[first], np.eye(8)[second]], effects[first, second]
    values = predicted(inputs, truth + rng.normal(0, 0.5, 600), inputs)
    assert root_mean_squared_error(truth, values) < 0.25


def test_memory_stays_a_few_times_the_data():
    inputs, targets = make_friedman1(100_000, 20, random_state=0)
    model = SwarmMLPRegressor(max_iter=16, random_state=0)
    model.fit(inputs[:30], targets[:30])
    tracemalloc.start()
    model.fit(inputs, targets).predict(inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * inputs.nbytes
