"""The loss of one network under many weight vectors at once: what a swarm searches."""

import numpy as np
from numpy.typing import NDArray

from volery.arrays import Floats, Ints
from volery.compiled import kernel
from volery.elementary import exp32, f32, log1p32, tanh32
from volery.neural.activations import ACTIVATIONS
from volery.neural.network import Network
from volery.neural.rows import Rows
from volery.neural.strips import ROWS, Strip, filled, load, store

Singles = NDArray[np.float32]

# Rows go through the network in blocks of whole strips, which stay in the processor's cache.
_MOST_STRIPS = 8
_CACHE_LINE = 64
_TANH, _LOGISTIC, _RELU = map(list(ACTIVATIONS).index, ("tanh", "logistic", "relu"))


class PopulationLoss:
    """`Network.loss` for each row of an (n, network.size) array, in float32.

    The data should be scaled to about unit size. Work space does not grow with its rows.
    """

    def __init__(self, network: Network, rows: Rows) -> None:
        self.network = network
        count = len(rows)
        blocks = -(-count // (ROWS * _MOST_STRIPS))
        width = ROWS * -(-count // (ROWS * blocks))
        # Rows of padding have no share in the loss.
        columns = np.zeros((len(rows.inputs) + len(rows.targets) + 1, blocks * width), f32)
        np.concatenate([rows.inputs, rows.targets, rows.shares[None]], out=columns[:, :count])
        self._blocks = columns.reshape(-1, blocks, width).swapaxes(0, 1).copy()
        self._sizes = np.array(network.sizes, np.int64)
        self._activation = list(ACTIVATIONS).index(network.activation)

    def __call__(self, population: Floats) -> Floats:
        network = self.network
        weights = np.array(population, f32, order="C")
        if weights.shape[1:] != (network.size,):
            raise ValueError(f"Expected shape (n, {network.size}), not {weights.shape}.")
        # A worker may be handed the data read-only, for which numba would compile again.
        blocks = self._blocks if self._blocks.flags.writeable else self._blocks.copy()
        return _losses(
            weights, self._sizes, self._activation, network.skip, network.classifies, blocks
        )


@kernel()
def _losses(
    population: Singles, sizes: Ints, activation: int, skip: bool, classifies: bool, blocks: Singles
) -> Floats:
    inputs, outputs, last_layer = sizes[0], sizes[-1], len(sizes) - 2
    strips = blocks.shape[2] // ROWS
    # Every strip of the block's inputs, and then one strip of each hidden unit.
    units = _aligned(strips * inputs + sizes[1:-1].sum(), ROWS)
    # Two spare rows for the cross-entropy.
    scores = _aligned(outputs + 2, strips * ROWS)
    losses = np.zeros(len(population))
    for block in blocks:
        for column in range(inputs):
            for strip in range(strips):
                store(units, strip * inputs + column, load(block, column * strips + strip))
        # Slicing hides from numba that these are contiguous, which the losses need to vectorise.
        targets = np.ascontiguousarray(block[inputs:])
        shares = targets[outputs]
        for member in range(len(population)):
            weights = population[member]
            for strip in range(strips):
                at, source, free = 0, strip * inputs, strips * inputs
                for layer in range(last_layer + 1):
                    fan_in, fan_out = sizes[layer], sizes[layer + 1]
                    biases = at + fan_in * fan_out
                    for unit in range(fan_out):
                        sums = filled(weights[np.uintp(biases + unit)])
                        sums = _added(sums, units, source, fan_in, weights, at + unit, fan_out)
                        if layer < last_layer:
                            store(units, free + unit, _activated(sums, activation))
                            continue
                        if skip:
                            first, path = strip * inputs, biases + fan_out + unit
                            sums = _added(sums, units, first, inputs, weights, path, fan_out)
                        store(scores, unit * strips + strip, sums)
                    at, source, free = biases + fan_out, free, free + fan_out
            if classifies:
                losses[member] += _cross_entropy(scores, targets, shares)
            else:
                losses[member] += _squared_error(scores, targets, shares) / outputs
    return losses


@kernel()
def _aligned(height: int, width: int) -> Singles:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    memory = np.empty(height * width + _CACHE_LINE // 4, f32)
    start = -np.intp(memory.ctypes.data) % _CACHE_LINE // 4
    return memory[start : start + height * width].reshape(height, width)


@kernel(inline=True)
def _added(
    sums: Strip, units: Singles, first: int, count: int, weights: Singles, at: int, stride: int
) -> Strip:
    """`sums` plus `count` weighted strips of `units`."""
    for unit in range(count):
        # An unsigned index spares the test for counting from the end.
        sums = sums + weights[np.uintp(at + unit * stride)] * load(units, first + unit)
    return sums


@kernel(inline=True)
def _activated(sums: Strip, activation: int) -> Strip:
    if activation == _TANH:
        return tanh32(sums)
    if activation == _RELU:
        return max(sums, 0)
    half = 0.5 * sums
    if activation == _LOGISTIC:
        return 0.5 + 0.5 * tanh32(half)
    return half + half * tanh32(half)


@kernel(reorder=True)
def _squared_error(scores: Singles, targets: Singles, shares: Singles) -> float:
    total = f32(0)
    for output in range(len(scores) - 2):
        for row in range(len(shares)):
            error = scores[output, row] - targets[output, row]
            total += shares[row] * error * error
    return float(total)


@kernel()
def _cross_entropy(scores: Singles, targets: Singles, shares: Singles) -> float:
    """(top score − the true class's) + log1p(the others' odds), which keeps small losses exact."""
    outputs, width = len(scores) - 2, len(shares)
    top, others = scores[outputs], scores[outputs + 1]
    if outputs == 1:
        for row in range(width):
            score = scores[0, row]
            behind = (score if score > f32(0) else f32(0)) - targets[0, row] * score
            top[row] = behind + log1p32(exp32(-abs(score)))
        return _dot(top, shares)
    for row in range(width):
        top[row], others[row] = scores[0, row], f32(0)
    for output in range(1, outputs):
        for row in range(width):
            score, best = scores[output, row], top[row]
            odds = exp32(-abs(score - best))
            others[row] = (others[row] + f32(1)) * odds if score > best else others[row] + odds
            top[row] = score if score > best else best
    for output in range(outputs):
        for row in range(width):
            top[row] -= targets[output, row] * scores[output, row]
    for row in range(width):
        top[row] += log1p32(others[row])
    return _dot(top, shares)


@kernel(reorder=True)
def _dot(values: Singles, shares: Singles) -> float:
    total = f32(0)
    for row in range(len(shares)):
        total += shares[row] * values[row]
    return float(total)
