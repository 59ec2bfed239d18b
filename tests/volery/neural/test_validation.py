import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from volery.neural.rows import Rows, class_targets, distinct
from volery.neural.validation import hold_out


def split_of(inputs, targets, seed=0, classifies=False):
    rows = Rows(inputs.T, np.atleast_2d(targets), np.full(len(inputs), 1 / len(inputs)))
    return hold_out(rows, len(inputs), classifies, np.random.default_rng(seed))


def test_repeated_rows_become_one_heavier_row():
    rows = distinct(np.array([[0.0], [2], [-0.0]]), np.ones((3, 1)), np.array([1.0, 4, 3]))
    assert dict(zip(rows.inputs[0], rows.shares, strict=True)) == {0: 0.5, 2: 0.5}


@given(st.integers(20, 900), st.integers(1, 20), st.integers(0, 99))
def test_each_row_is_on_exactly_one_side(count, features, seed):
    inputs = np.random.default_rng(seed).normal(size=(count, features))
    split = split_of(inputs, np.arange(count), seed)
    assert sorted([*split.fitted.targets[0], *split.held.targets[0]]) == list(range(count))
    assert 0.1 < len(split.held) / count <= 0.3
    assert split.held.shares.sum() == pytest.approx(1)


def test_near_copies_stay_on_one_side():
    rng = np.random.default_rng(0)
    runs = np.arange(80).repeat(15)
    split = split_of(rng.normal(size=(80, 5))[runs] + 1e-3 * rng.normal(size=(1200, 5)), runs)
    assert len(set(split.fitted.targets[0]) & set(split.held.targets[0])) <= 1


@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_of_one_row_is_never_held_out(classes):
    inputs = np.random.default_rng(0).normal(size=(60, 2))
    labels = np.r_[0, 1 + np.arange(59) % (classes - 1)]
    for seed in range(15):
        fitted = split_of(inputs, class_targets(labels, classes), seed, classifies=True).fitted
        assert inputs[0, 0] in fitted.inputs[0]


def test_too_few_rows_are_not_split():
    assert split_of(np.random.default_rng(0).normal(size=(19, 2)), np.arange(19)) is None
