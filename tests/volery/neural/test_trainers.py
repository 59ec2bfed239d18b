import numpy as np
import pytest

from volery.neural.network import Network
from volery.neural.rows import Rows
from volery.neural.trainers import TRAINERS, Trainer

LINE = Network((1, 1))
ONE_ROW = Rows(np.array([[1.0]]), np.array([[1.0]]), np.ones(1))


def test_two_worked_momentum_steps():
    # Gradient −2 for each: step 0.2. Then 2·(0.4 − 1) = −1.2: step 0.5·0.2 + 0.12.
    train = Trainer(LINE, "momentum", tol=0, learning_rate=0.1, momentum=0.5)
    assert train(np.zeros(2), ONE_ROW, np.zeros(2), 2) == pytest.approx([0.42, 0.42])
    assert train.losses == pytest.approx([0.6**2, 0.16**2])


def test_momentum_recovers_from_a_rate_that_is_far_too_large():
    train = Trainer(LINE, "momentum", tol=1e-4, learning_rate=1000, momentum=0.9)
    assert train(np.zeros(2), ONE_ROW, np.zeros(2), 300).sum() == pytest.approx(1, abs=1e-4)


@pytest.fixture
def noisy_plane():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3, 80))
    return Rows(inputs, [[1, -2, 0.5]] @ inputs + rng.normal(size=80), np.full(80, 1 / 80))


@pytest.mark.parametrize("method", TRAINERS)
def test_each_trainer_finds_the_ridge_solution_and_stops(method, noisy_plane):
    penalty, design = np.array([0.3, 0.1, 2, 0]), np.vstack([noisy_plane.inputs, np.ones(80)])
    gram = design @ design.T / 80 + np.diag(penalty)
    expected = np.linalg.solve(gram, design @ noisy_plane.targets[0] / 80)
    train = Trainer(Network((3, 1)), method, tol=0, learning_rate=0.05, momentum=0.9)
    assert train(np.zeros(4), noisy_plane, penalty, 2000) == pytest.approx(expected, abs=1e-4)
    train = Trainer(Network((3, 1)), method, tol=1e-6, learning_rate=0.05, momentum=0.9)
    assert train(np.zeros(4), noisy_plane, penalty, 2000) == pytest.approx(expected, abs=1e-3)
    assert len(train.losses) < 200


@pytest.mark.parametrize("method", TRAINERS)
def test_the_curve_has_a_loss_a_step_and_ends_at_the_result(method, noisy_plane):
    network = Network((3, 4, 1))
    start = np.random.default_rng(0).uniform(-1, 1, network.size)
    train = Trainer(network, method, tol=0, learning_rate=0.05, momentum=0.9)
    weights = train(start, noisy_plane, np.full(network.size, 0.01), 7)
    assert len(train.losses) == 7
    assert train.losses[-1] == pytest.approx(network.loss(weights, noisy_plane))
