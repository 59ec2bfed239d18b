import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from volery.neural.rows import Rows
from volery.neural.scaling import Scaling, wants_logarithms

EVEN = np.full(200, 1 / 200)
POSITIVE = np.random.default_rng(0).lognormal(size=(2, 200))


def test_agrees_with_scikit_learn():
    shares = np.random.default_rng(1).dirichlet(np.ones(200))
    expected = StandardScaler().fit(POSITIVE.T, sample_weight=shares).transform(POSITIVE.T)
    np.testing.assert_allclose(Scaling.of(POSITIVE, shares).apply(POSITIVE), expected.T)


@pytest.mark.parametrize("logarithms", [False, True])
def test_undo_restores_the_values(logarithms):
    scaling = Scaling.of(POSITIVE, EVEN, logarithms)
    np.testing.assert_allclose(scaling.undo(scaling.apply(POSITIVE)), POSITIVE)


def test_a_column_of_rounding_error_is_ignored():
    column = np.array([[0.1 + 0.2, 0.3] * 100])
    assert Scaling.of(column, EVEN).apply(np.array([[5.0]])) == 0


def test_logarithms_go_on_rising_through_zero():
    scaled = Scaling.of(POSITIVE[:1], EVEN, True).apply(np.array([[-1e6, -1, 0, 1e-4, 1, 1e6]]))
    assert np.isfinite(scaled).all()
    assert (np.diff(scaled) > 0).all()


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        (POSITIVE.prod(axis=0), (True, True)),
        (np.log(POSITIVE).sum(axis=0), (True, False)),
        (POSITIVE.sum(axis=0), (False, False)),
        (np.random.default_rng(2).lognormal(size=200), (False, False)),
    ],
)
def test_logarithms_are_taken_only_where_they_help(targets, expected):
    assert wants_logarithms(Rows(POSITIVE, targets[None], EVEN)) == expected
