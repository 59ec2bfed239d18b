"""Elementary functions without branches or library calls, so that they vectorise.

Each takes a float or `Lanes`, inside a kernel. NaN gives NaN. `exp` and `log` are good to a few
units in the last place; the sines and cosines to that, plus one rounding of their argument.
"""

import math

from volery.compiled import kernel
from volery.lanes import Real, exponent, polynomial, rint, square, two_to, where

# Taylor series, cut where the next term is under 1e-17 on the reduced range.
_SIN_PI = tuple((-1) ** (k // 2) * math.pi**k / math.factorial(k) for k in range(21, 0, -2))
_EXP = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_TWICE_ATANH = tuple(2 / k for k in range(21, 0, -2))
# ln 2 in two parts, of which the first has so few bits that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 0.693359375, -2.1219444005469058e-4
_LN2, _LOG2_E = math.log(2), 1 / math.log(2)
_PER_PI = 1 / math.pi
_ROOT_HALF = math.sqrt(0.5)


@kernel(inline=True)
def sin_pi_squared(x: Real) -> Real:
    """sin(pi x)², which is also (1 - cos(2 pi x)) / 2, without its cancellation."""
    rest = square(x - rint(x))
    return rest * square(polynomial(rest, _SIN_PI))


@kernel(inline=True)
def sin_pi(x: Real) -> Real:
    """sin(pi x)."""
    whole = rint(x)
    rest = where(rint(0.5 * whole) == 0.5 * whole, x - whole, whole - x)
    return rest * polynomial(square(rest), _SIN_PI)


@kernel(inline=True)
def sin(x: Real) -> Real:
    return sin_pi(x * _PER_PI)


@kernel(inline=True)
def cos(x: Real) -> Real:
    return 1.0 - 2.0 * sin_pi_squared(x * (0.5 * _PER_PI))


@kernel(inline=True)
def exp(x: Real) -> Real:
    held = where(x < -746.0, -746.0, where(x > 710.0, 710.0, x))
    twos = rint(held * _LOG2_E)
    # Scaling in two steps reaches both the subnormal numbers and infinity.
    half = rint(0.5 * twos)
    rest = held - twos * _LN2_HIGH - twos * _LN2_LOW
    return polynomial(rest, _EXP) * two_to(half) * two_to(twos - half)


@kernel(inline=True)
def log(x: Real) -> Real:
    # Moved away from either end of the floats, x is 2**twos times a number near 1.
    moved = where(x < 1.0, 64.0, -64.0)
    normal = x * two_to(moved)
    twos = exponent(normal * _ROOT_HALF) + 1.0
    near_one = normal * two_to(-twos)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    value = ratio * polynomial(square(ratio), _TWICE_ATANH) + (twos - moved) * _LN2
    return where(x > 0.0, where(x < math.inf, value, x), where(x == 0.0, -math.inf, math.nan))
