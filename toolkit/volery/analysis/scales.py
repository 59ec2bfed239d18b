"""Axes that show errors from zero to 10¹⁰, with few ticks and no mathtext, which is slow."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from volery.arrays import Floats

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_TICKS = 5
# Values that differ by less than this share are drawn as equal, not magnified.
_LEAST_SPREAD = 1e-3
_WIDEST_DECADES = 100
_MARGIN = 0.04


def power(exponent: int) -> str:
    return f"10{str(exponent).translate(_RAISED)}"


def thousands(value: float, _: object = None) -> str:
    """Evaluations, as in 50k."""
    size, suffix = next(
        (pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, "")
    )
    return f"{value / size:g}{suffix}"


def fit_axis(axes: Axes, which: str, values: Floats) -> None:
    """Logarithmic if the values span a factor of ten; zero then has its own place at the foot."""
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    sizes = np.abs(values[values != 0])
    axis = axes.xaxis if which == "x" else axes.yaxis
    if (
        not len(sizes)
        or sizes.max() < 10 * sizes.min()
        or high < 0
        or -high / 10 > low > -10 * high
    ):
        spread = max(high - low, _LEAST_SPREAD * max(high, -low)) or 1
        centre = (low + high) / 2 if len(sizes) else 0.5
        limits = centre + np.array([-1, 1]) * spread * (0.5 + _MARGIN)
        ticks = MaxNLocator(4 if which == "y" else 3, steps=[1, 2, 5, 10]).tick_values(*limits)
        written = _decimal
    else:
        smallest = max(sizes.min(), sizes.max() / 10.0**_WIDEST_DECADES, 1e-200)
        first, last = (
            math.floor(math.log10(smallest)),
            math.floor(math.log10(max(sizes.max(), smallest))),
        )
        ticks = _decades(first + (low > 0), last)
        written = _power_of_ten
        if low >= smallest:
            axes.set(**{f"{which}scale": "log"})
            if last - first < 2 or (last - first == 2 and high < 40 * low):
                ticks = np.outer(10.0 ** np.arange(first, last + 1), [1, 3]).ravel()
                written = _decimal
        else:
            scale = axes.set_xscale if which == "x" else axes.set_yscale
            scale("symlog", linthresh=10.0**first, linscale=max((last - first) / 6, 0.5))
            ticks = np.concatenate([-ticks[::-1], [0], ticks])
        transform = axis.get_transform()
        ends = transform.transform(np.array([low, high]))
        limits = transform.inverted().transform(ends + np.diff(ends) * [-_MARGIN, _MARGIN])
    axes.set(**{f"{which}lim": tuple(limits)})
    axis.set_major_locator(FixedLocator([t for t in ticks if limits[0] <= t <= limits[1]]))
    axis.set_major_formatter(FuncFormatter(written))
    axis.set_minor_locator(NullLocator())


def _decades(first: int, last: int) -> Floats:
    stride = max(math.ceil((last - first + 1) / _MOST_TICKS), 1)
    return np.array([10.0**n for n in range(first, last + 1) if n % stride == 0])


def _decimal(value: float, _: object) -> str:
    mantissa, _, exponent = f"{value:.5g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def _power_of_ten(value: float, _: object) -> str:
    if value == 0:
        return "0"
    return ("−" if value < 0 else "") + power(round(math.log10(abs(value))))
