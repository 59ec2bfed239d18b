import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from volery_benchmarks.cec.kinds import Basic
from volery_benchmarks.cec.landscape import Component, Landscape
from volery_benchmarks.cec.matrices import pack


@given(st.integers(1, 23), st.integers(1, 12), st.floats(0, 1), st.integers(0, 2**32))
def test_a_packed_product_is_the_matrix_product(rows, dim, density, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(rows, dim)) * (rng.random((rows, dim)) < density)
    points, shift = rng.normal(size=(11, dim)), rng.normal(size=dim)
    # Zakharov weighs each entry by its place, so it sees rows that are out of order.
    rotated = Landscape([Component(shift=shift, transform=matrix, terms=[(Basic.ZAKHAROV, rows)])])
    z = (points - shift) @ matrix.T
    slope = z @ np.arange(1, rows + 1) / 2
    np.testing.assert_allclose(rotated(points), (z**2).sum(1) + slope**2 + slope**4, rtol=1e-11)


def test_shuffled_blocks_take_a_step_for_each_column_and_strip():
    order = np.random.default_rng(0).permutation(20)
    blocks = np.kron(np.eye(4), np.ones((5, 5)))
    assert len(pack(blocks[order][:, order])) == 20 + 4
