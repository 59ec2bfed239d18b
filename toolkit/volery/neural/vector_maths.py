"""tanh, exp and log1p in float32, without calls or branches, so that loops over them vectorise.

Each is good to a few units in the last place, and passes NaN on.
"""

import math

import numpy as np

from volery.compiled import kernel

f32 = np.float32

_LN2 = math.log(2)
_FRACTION_BITS, _EXPONENT_BIAS = 23, 127


@kernel()
def tanh(x: f32) -> f32:
    """A rational function, fitted for the least relative error (2e-8) up to 9."""
    x = f32(9) if x > f32(9) else x
    x = f32(-9) if x < f32(-9) else x
    s = x * x
    above = f32(3.498996208e-03) + s * (f32(2.066126482e-05) + s * f32(1.341982521e-08))
    below = f32(2.589020687e-02) + s * (f32(3.291038592e-04) + s * f32(7.804730687e-07))
    above = f32(1) + s * (f32(1.338398038e-01) + s * above)
    below = f32(1) + s * (f32(4.671730186e-01) + s * below)
    return x * above / below


@kernel()
def exp_of_negative(x: f32) -> f32:
    """exp(x) for x ≤ 0. It stops falling at −60, clear of the slow subnormal numbers."""
    x = f32(-60) if x < f32(-60) else x
    power = np.floor(x * f32(1 / _LN2) + f32(0.5))
    # ln 2 in two parts, of which the first has so few bits that its product is exact.
    r = x - power * f32(355 / 512) - power * f32(_LN2 - 355 / 512)
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
    scaled: f32 = series * _two_to_the(np.int32(power if power == power else f32(0)))
    return scaled


@kernel()
def log1p(x: f32) -> f32:
    """log(1 + x) for finite x ≥ 0, by the series of artanh around the nearest power of two."""
    bits = f32((f32(1) + x) * f32(math.sqrt(2))).view(np.int32)
    power = np.int32((bits >> _FRACTION_BITS) - _EXPONENT_BIAS)
    scale = _two_to_the(np.int32(-power))
    excess = x * scale + (scale - f32(1))
    t = excess / (f32(2) + excess)
    s = t * t
    series = f32(2) + s * (f32(2 / 3) + s * (f32(2 / 5) + s * f32(2 / 7)))
    return f32(power) * f32(_LN2) + t * series


@kernel(inline=True)
def _two_to_the(power: np.int32) -> f32:
    return np.int32((power + _EXPONENT_BIAS) << _FRACTION_BITS).view(f32)
