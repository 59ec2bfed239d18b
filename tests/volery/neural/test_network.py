import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor

from volery.neural.activations import ACTIVATIONS
from volery.neural.gradient import LossAndGradient
from volery.neural.network import Network
from volery.neural.population import PopulationLoss
from volery.neural.rows import Rows, class_targets

networks = st.builds(
    lambda inputs, hidden, outputs, *rest: Network((inputs, *hidden, outputs), *rest),
    st.integers(1, 9),
    st.lists(st.integers(1, 7), max_size=3),
    st.sampled_from([1, 3, 4]),
    st.sampled_from(list(ACTIVATIONS)),
    st.booleans(),
    st.booleans(),
)


def sample(network, count, seed=0):
    rng = np.random.default_rng(seed)
    outputs, shares = network.sizes[-1], rng.random(count) + 0.1
    targets = rng.normal(size=(outputs, count))
    if network.classifies:
        targets = class_targets(rng.integers(max(outputs, 2), size=count), max(outputs, 2))
    rows = Rows(rng.normal(size=(network.sizes[0], count)), targets, shares / shares.sum())
    return rows, rng.uniform(-1, 1, network.size)


def test_a_worked_forward_pass():
    # Hidden sums 2·3 + 0.5 and −1·3 + 1; output 1·6.5 + 4·0 + 0.25, and 10·3 by the skip path.
    network = Network((1, 2, 1), "relu", skip=True)
    weights = np.array([2, -1, 0.5, 1, 1, 4, 0.25, 10])
    assert network.scores(weights, np.array([[3.0]])).item() == 36.75


def test_silu_is_x_times_its_logistic():
    sums = np.linspace(-8, 8, 33)
    assert ACTIVATIONS["silu"](sums.copy())[0] == pytest.approx(sums * expit(sums))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
@pytest.mark.parametrize(("outputs", "classifies"), [(2, False), (1, True), (3, True)])
def test_loss_agrees_with_scikit_learn(activation, outputs, classifies):
    network = Network((4, 5, 3, outputs), activation, classifies=classifies)
    rows, weights = sample(network, 40)
    y = rows.targets.T
    if classifies:
        y = y.argmax(axis=1) if outputs > 1 else y[:, 0]
    kind = MLPClassifier if classifies else MLPRegressor
    peer = kind(hidden_layer_sizes=(5, 3), activation=activation, max_iter=1).fit(rows.inputs.T, y)
    layers = network.split(weights)[:-1]
    peer.coefs_, peer.intercepts_ = [one[:-1] for one in layers], [one[-1] for one in layers]
    predicted = (peer.predict_proba if classifies else peer.predict)(rows.inputs.T)
    metric = log_loss if classifies else mean_squared_error
    expected = metric(y, predicted, sample_weight=rows.shares)
    assert network.loss(weights, rows) == pytest.approx(expected, rel=1e-12)


@given(networks, st.sampled_from([12, 64, 150]))
def test_gradient_agrees_with_differences(network, count):
    rows, weights = sample(network, count)
    numerical = approx_fprime(weights, lambda w: network.loss(w, rows))
    loss, gradient = LossAndGradient(network, rows)(weights)
    assert loss == pytest.approx(network.loss(weights, rows), rel=1e-5)
    assert gradient == pytest.approx(numerical, 1e-4, 1e-5)


@given(networks)
def test_curvature_is_the_hessian_where_the_fit_is_perfect(network):
    rows, weights = sample(network, 6)
    scores = network.scores(weights, rows.inputs)
    if network.classifies:
        scores = expit(scores) if len(scores) == 1 else np.exp(scores) / np.exp(scores).sum(axis=0)
    rows = Rows(rows.inputs, scores, rows.shares)
    curvature, step = network.curvature(weights, rows), 1e-5
    for direction in np.random.default_rng(2).normal(0, network.size**-0.5, (10, network.size)):
        losses = [network.loss(weights + k * step * direction, rows) for k in (-1, 0, 1)]
        second = np.diff(losses, 2).item() / step**2
        assert direction @ curvature @ direction == pytest.approx(second, 1e-3, 1e-4)


def test_blocks_of_rows_add_up(monkeypatch):
    network = Network((3, 4, 3), "silu", skip=True, classifies=True)
    rows, weights = sample(network, 700)

    def everything():
        return [network.loss(weights, rows), *network.curvature(weights, rows).ravel()]

    whole = everything()
    monkeypatch.setattr("volery.neural.rows._BLOCK_NUMBERS", 1)
    assert everything() == pytest.approx(whole)


@given(networks, st.sampled_from([1, 63, 64, 65, 513, 1500]), st.sampled_from([0.1, 1, 3]))
def test_population_loss_agrees_with_float64(network, count, bound):
    rows, _ = sample(network, count)
    population = np.random.default_rng(1).uniform(-bound, bound, (5, network.size))
    expected = [network.loss(weights, rows) for weights in population]
    # One row's error can nearly cancel, and then has no relative accuracy in float32.
    slack = 1e-5 if count == 1 else 0
    assert PopulationLoss(network, rows)(population) == pytest.approx(expected, 1e-5, slack)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_tiny_cross_entropy_keeps_its_precision(classes):
    targets = class_targets(np.arange(30) % classes, classes)
    network = Network((len(targets), len(targets)), classifies=True)
    rows = Rows(2 * targets - 1, targets, np.full(30, 1 / 30))
    weights = np.vstack([8 * np.eye(len(targets)), np.zeros(len(targets))]).ravel()
    expected = np.log1p(np.exp(-8.0) if classes == 2 else 2 * np.exp(-16.0))
    assert PopulationLoss(network, rows)(weights[None]) == pytest.approx([expected], 1e-5, 0)


@given(networks)
def test_nan_spoils_only_its_own_member(network):
    rows, weights = sample(network, 10)
    population = np.array([weights, weights, weights])
    population[1, 0] = np.nan
    first, spoilt, last = PopulationLoss(network, rows)(population)
    assert np.isnan(spoilt)
    assert first == last


def test_a_population_of_the_wrong_width_is_refused():
    network = Network((2, 3, 1))
    with pytest.raises(ValueError, match=r"\(n, 13\)"):
        PopulationLoss(network, sample(network, 5)[0])(np.zeros((2, 12)))
