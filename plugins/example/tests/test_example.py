import pytest
from volery_example.cloud import ShrinkingCloud
from volery_example.problems import FITS, ridge

import volery


def test_cloud_keeps_the_rules_of_a_run():
    volery.testing.check_optimizer(ShrinkingCloud())


def test_cloud_recovers_a_decay():
    result = volery.minimize(FITS[0], optimizer=ShrinkingCloud(), budget=3000, seed=0)
    assert result.x == pytest.approx([7, 0.8], abs=0.01)


def test_ridge_is_least_at_ones():
    assert ridge(3)([[1, 1, 1], [3, 4, 5]]).tolist() == [0, 504]
