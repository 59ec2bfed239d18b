"""Choosing the weight penalty: train along a path of strengths, and judge each on held-out rows."""

from dataclasses import dataclass

import numpy as np

from volery.arrays import Floats
from volery.neural.network import Network
from volery.neural.rows import Rows
from volery.neural.trainers import Trainer
from volery.neural.validation import Split

# The path starts weak and then rises: units that a strong penalty has silenced do not recover.
FIRST_ALPHA = 0.15
_RISES, _RISE = 5, 3.0
_FALLS, _FALL = 5, 9.0
# Trainings from the start, and the last one, are each two stages long.
STAGES = 2 + _RISES + 2 + _FALLS + 2
_HOPELESS, _WORTHWHILE = 1.3, 0.99
_BIAS_SHARE, _SKIP_SHARE = 0.3, 0.1
_LEAST_RELEVANCE = 0.1
_SILENT = 0.03
_LITTLE_EXPLAINED, _SHARPENING = 0.6, 6.0


def plain_penalty(network: Network) -> Floats:
    """One for each weight and zero for each bias."""
    penalty = np.ones(network.size)
    for layer in network.split(penalty)[:-1]:
        layer[-1] = 0
    return penalty


def _shaped_penalty(network: Network, weights: Floats | None) -> Floats:
    """Light on the skip path, and heavy on the inputs that `weights` make little use of."""
    penalty = plain_penalty(network)
    *hidden, _, skip = network.split(penalty)
    for layer in hidden:
        layer[-1] = _BIAS_SHARE
    if not network.classifies:
        skip *= _SKIP_SHARE
    if hidden and weights is not None:
        use = np.linalg.norm(network.split(weights)[0][:-1], axis=1) + 1e-12
        relevance = use / np.sqrt(np.mean(use**2))
        hidden[0][:-1] /= (relevance[:, None] + _LEAST_RELEVANCE) ** 2
    return penalty


@dataclass(frozen=True)
class _Trial:
    alpha: float
    weights: Floats
    held_loss: float


def train_with_chosen_penalty(
    train: Trainer, start: Floats, rows: Rows, split: Split, stage: int
) -> tuple[Floats, float]:
    """The weights after a last training on all rows, and the chosen penalty on Σ weight².

    It takes at most `STAGES` × `stage` steps.
    """
    network, fitted = train.network, split.fitted.in_float32()
    held = _with_doubt(split.held, split.held_count) if network.classifies else split.held

    def attempt(alpha: float, weights: Floats, first: bool = False) -> _Trial:
        penalty = _shaped_penalty(network, None if first else weights) * alpha / split.fitted_count
        weights = train(weights, fitted, penalty, 2 * stage if first else stage)
        return _Trial(alpha, weights, network.loss(weights, held))

    best = trial = attempt(FIRST_ALPHA, start, first=True)
    for _ in range(_RISES):
        trial = attempt(trial.alpha * _RISE, trial.weights)
        if trial.held_loss <= best.held_loss:
            best = trial
        elif trial.held_loss > _HOPELESS * best.held_loss:
            break
        if _is_linear(network, trial.weights):
            break
    if not network.classifies and train.losses[-1] > _LITTLE_EXPLAINED:
        # Either noise, or detail too fine for the first units and the first penalty.
        trial = attempt(FIRST_ALPHA / _FALL**3, _sharpened(network, start), first=True)
        if trial.held_loss * _HOPELESS < best.held_loss:
            best = trial
    # On ample data a stronger penalty may have won only because it was trained for longer.
    ample = split.fitted_count > network.size and not _is_linear(network, best.weights)
    for _ in range(_FALLS if ample or best.alpha <= FIRST_ALPHA else 0):
        trial = attempt(best.alpha / _FALL, best.weights)
        if not trial.held_loss < _WORTHWHILE * best.held_loss:
            break
        best = trial
    weights = best.weights
    for _ in range(2):
        penalty = _shaped_penalty(network, weights) * best.alpha / split.count
        weights = train(weights, rows, penalty, stage)
    return weights, best.alpha / split.count


def _sharpened(network: Network, weights: Floats) -> Floats:
    """The first hidden units bend in the same places, but more sharply."""
    weights = weights.copy()
    first, *later, _ = network.split(weights)
    if later:
        first *= _SHARPENING
        later[0][:-1] /= _SHARPENING
    return weights


def _is_linear(network: Network, weights: Floats) -> bool:
    """Whether the penalty has silenced the hidden units and left only the skip path."""
    return network.skip and bool(np.abs(network.split(weights)[-2][:-1]).max() < _SILENT)


def _with_doubt(held: Rows, count: float) -> Rows:
    """Count about one label as wrong: a few rows without an error do not justify certainty."""
    doubt, classes = 1 / (count + 2), max(len(held.targets), 2)
    return Rows(held.inputs, held.targets * (1 - doubt) + doubt / classes, held.shares)
