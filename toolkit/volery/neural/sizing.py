"""What "auto" means for the width, the trainer and the number of steps. All grow with the rows."""

from volery.neural.network import Network
from volery.neural.rows import Rows

# The figures below are for this many rows or fewer, and grow with the fourth root of any more.
_SMALL_DATA, _MOST_GROWTH = 200, 5.0
_REGRESSOR_WIDTH, _CLASSIFIER_WIDTH, _LEAST_WIDTH = 16, 24, 6
_STEPS = 320
_LM_WEIGHTS = 150
# Levenberg–Marquardt is worth giving up this much of the width for.
_NARROWING = 0.6
_WEIGHTS_A_ROW, _MOST_WEIGHTS = 10, 50_000


def _growth(rows: Rows) -> float:
    return min(max(float((len(rows) / _SMALL_DATA) ** 0.25), 1.0), _MOST_GROWTH)


def _lm_weights(rows: Rows) -> float:
    """The most weights at which a step, which costs weights² for each output, is still cheap."""
    return float(_LM_WEIGHTS * _growth(rows) / len(rows.targets) ** 0.5)


def width(rows: Rows, classifies: bool) -> int:
    """Units in the one hidden layer."""
    inputs, outputs = len(rows.inputs), len(rows.targets)
    weights_a_unit = inputs + 1 + outputs
    wanted = (_CLASSIFIER_WIDTH if classifies else _REGRESSOR_WIDTH) * _growth(rows)
    within_lm = (_lm_weights(rows) - (inputs + 1) * outputs) // weights_a_unit
    if not classifies and within_lm >= _NARROWING * wanted:
        return int(min(wanted, within_lm))
    affordable = min(_WEIGHTS_A_ROW * max(len(rows), _SMALL_DATA), _MOST_WEIGHTS) / weights_a_unit
    return int(max(min(wanted, affordable), _LEAST_WIDTH))


def trainer(network: Network, rows: Rows) -> str:
    return "lm" if not network.classifies and network.size <= _lm_weights(rows) else "lbfgs"


def steps(rows: Rows) -> int:
    return round(_STEPS * _growth(rows))
