"""The loss of one network under many weight vectors at once: what a swarm searches."""

import numpy as np
from numpy.typing import NDArray

from volery.arrays import Floats, Ints
from volery.compiled import kernel
from volery.neural.activations import ACTIVATIONS
from volery.neural.network import Network
from volery.neural.rows import Rows
from volery.neural.vector_maths import exp_of_negative, f32, log1p, tanh

Singles = NDArray[np.float32]

# Rows go through the network in blocks that stay in the processor's nearest cache. A block is a
# whole number of the compiler's unrolled vector steps, so that no row takes the scalar path.
_STEP, _MOST_STEPS = 64, 8
_CACHE_LINE = 64
_TANH, _LOGISTIC, _RELU = map(list(ACTIVATIONS).index, ("tanh", "logistic", "relu"))


class PopulationLoss:
    """`Network.loss` for each row of an (n, network.size) array, in float32.

    The data should be scaled to about unit size. Work space does not grow with its rows.
    """

    def __init__(self, network: Network, rows: Rows) -> None:
        self.network = network
        count = len(rows)
        blocks = -(-count // (_STEP * _MOST_STEPS))
        width = _STEP * -(-count // (_STEP * blocks))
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
        losses = np.zeros(len(weights))
        # A worker may be handed the data read-only, for which numba would compile again.
        blocks = self._blocks if self._blocks.flags.writeable else self._blocks.copy()
        units = _aligned(sum(network.sizes) + 2, blocks.shape[2])
        _add_losses(
            weights, self._sizes, self._activation, network.skip, network.classifies,
            blocks, units, losses,
        )  # fmt: skip
        return losses


def _aligned(height: int, width: int) -> Singles:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    memory = np.empty(height * width + _CACHE_LINE // 4, f32)
    start = -memory.ctypes.data % _CACHE_LINE // 4
    return memory[start : start + height * width].reshape(height, width)


@kernel()
def _add_losses(
    population: Singles,
    sizes: Ints,
    activation: int,
    skip: bool,
    classifies: bool,
    blocks: Singles,
    units: Singles,
    losses: Floats,
) -> None:
    """`units` has a row for each input, hidden unit and output, then two spare rows."""
    inputs, outputs = sizes[0], sizes[-1]
    last_layer = len(sizes) - 2
    for block in blocks:
        for column in range(inputs):
            for row in range(units.shape[1]):
                units[column, row] = block[column, row]
        for member in range(len(population)):
            weights = population[member]
            at, source = 0, 0
            for layer in range(last_layer + 1):
                fan_in, fan_out = sizes[layer], sizes[layer + 1]
                for unit in range(fan_out):
                    sums = units[source + fan_in + unit]
                    bias = weights[at + fan_in * fan_out + unit]
                    for row in range(len(sums)):
                        sums[row] = bias
                    _add_weighted(sums, units, source, fan_in, weights, at + unit, fan_out)
                    if layer < last_layer:
                        _activate(sums, activation)
                    elif skip:
                        after = at + (fan_in + 1) * fan_out + unit
                        _add_weighted(sums, units, 0, inputs, weights, after, fan_out)
                at, source = at + (fan_in + 1) * fan_out, source + fan_in
            scores, targets, shares = units[source:], block[inputs:], block[inputs + outputs]
            if classifies:
                losses[member] += _cross_entropy(scores, targets, shares)
            else:
                losses[member] += _squared_error(scores, targets, shares) / outputs


@kernel(inline=True)
def _add_weighted(
    sums: Singles, units: Singles, first: int, count: int, weights: Singles, at: int, stride: int
) -> None:
    """Add `count` rows of `units`, four in a pass; spare places in the last pass weigh nothing."""
    for start in range(0, count, 4):
        left, place, unit = count - start, at + start * stride, first + start
        a, unit_a = weights[place], unit
        b, unit_b = (weights[place + stride], unit + 1) if left > 1 else (f32(0), unit)
        c, unit_c = (weights[place + 2 * stride], unit + 2) if left > 2 else (f32(0), unit)
        d, unit_d = (weights[place + 3 * stride], unit + 3) if left > 3 else (f32(0), unit)
        for row in range(len(sums)):
            pair = sums[row] + a * units[unit_a, row] + b * units[unit_b, row]
            sums[row] = pair + c * units[unit_c, row] + d * units[unit_d, row]


@kernel(inline=True)
def _activate(sums: Singles, activation: int) -> None:
    if activation == _TANH:
        for row in range(len(sums)):
            sums[row] = tanh(sums[row])
    elif activation == _LOGISTIC:
        for row in range(len(sums)):
            sums[row] = f32(0.5) + f32(0.5) * tanh(f32(0.5) * sums[row])
    elif activation == _RELU:
        for row in range(len(sums)):
            sums[row] = f32(0) if sums[row] < f32(0) else sums[row]
    else:  # silu
        for row in range(len(sums)):
            half = f32(0.5) * sums[row]
            sums[row] = half + half * tanh(half)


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
            top[row] = behind + log1p(exp_of_negative(-abs(score)))
        return _dot(top, shares)
    for row in range(width):
        top[row], others[row] = scores[0, row], f32(0)
    for output in range(1, outputs):
        for row in range(width):
            score, best = scores[output, row], top[row]
            odds = exp_of_negative(-abs(score - best))
            others[row] = (others[row] + f32(1)) * odds if score > best else others[row] + odds
            top[row] = score if score > best else best
    for output in range(outputs):
        for row in range(width):
            top[row] -= targets[output, row] * scores[output, row]
    for row in range(width):
        top[row] += log1p(others[row])
    return _dot(top, shares)


@kernel(reorder=True)
def _dot(values: Singles, shares: Singles) -> float:
    total = f32(0)
    for row in range(len(shares)):
        total += shares[row] * values[row]
    return float(total)
