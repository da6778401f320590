"""Choosing the number that stands for a cut between two neighbouring values."""

import numpy as np

from treeviz.engine.arrays import Bools, Floats
from treeviz.engine.watch import stretches

_SHORT_DIGITS = 10
_LEEWAY = 0.01  # as a share of the gap
_AT_ONCE = 16_384  # few enough to stay in the cache
_DAY = 86_400
_EXACT_POWERS = 10.0 ** np.arange(23)  # float64 holds no higher power of ten exactly
_LARGEST = np.finfo(np.float64).max


def thresholds(low: Floats, high: Floats, is_date: Bools) -> Floats:
    """For each pair, a finite cut with `low < cut <= high` that is near the middle and short to print."""
    cuts = np.empty(len(low))
    for part in stretches(len(low), _AT_ONCE):
        cuts[part] = _thresholds(low[part], high[part], is_date[part])
    return cuts


def _thresholds(low: Floats, high: Floats, is_date: Bools) -> Floats:
    with np.errstate(all="ignore"):
        bottom, top = low, high
        if not np.isfinite(high - low).all():
            bottom = np.where(low == -np.inf, np.clip(high - np.abs(high) - 1, -_LARGEST, 0), low)
            bottom = np.where(np.isnan(bottom), 0, bottom)
            top = np.where(high == np.inf, np.clip(bottom + np.abs(bottom) + 1, 0, _LARGEST), high)
        middle, leeway = bottom / 2 + top / 2, (top / 2 - bottom / 2) * (2 * _LEEWAY)
        cut = _decimal(middle, leeway, np.maximum(np.abs(bottom), np.abs(top)))
        if is_date.any():
            cut = np.where(is_date, _moment(bottom, top, middle, leeway), cut)
    return np.where((low < cut) & (cut <= top), cut, top) + 0.0


def _decimal(middle: Floats, leeway: Floats, size: Floats) -> Floats:
    """The midpoint where it is a short decimal, and otherwise the shortest decimal within the leeway."""
    places = np.ceil(-np.log10(2 * leeway))  # enough to land within the leeway
    exact, coarse, fine = _rounded(
        middle, np.array([_SHORT_DIGITS - 1 - np.floor(np.log10(size)), places - 1, places])
    )
    near = np.where(np.abs(coarse - middle) <= leeway, coarse, fine)  # at most one coarse number is that near
    return np.where(np.abs(exact - middle) <= np.minimum(2 * np.spacing(size), leeway), exact, near)


def _rounded(values: Floats, places: Floats) -> Floats:
    digits = np.fmax(np.fmin(places, 330), -330).astype(np.intp)
    power = _EXACT_POWERS.take(np.abs(digits), mode="clip")
    rounded = np.where(digits >= 0, np.rint(values * power) / power, np.rint(values / power) * power)
    for line, index in zip(*(np.abs(digits) >= len(_EXACT_POWERS)).nonzero(), strict=True):
        rounded[line, index] = float(f"{values[index]:.{_significant(values[index], digits[line, index])}e}")
    return rounded


def _significant(value: float, places: int) -> int:
    return int(np.clip(np.floor(np.log10(abs(value))) + places, 0, 17))


def _moment(low: Floats, high: Floats, middle: Floats, leeway: Floats) -> Floats:
    """A whole day between two dates; between two times, the roundest time near the middle."""
    cut = np.where(high - low >= 1, np.ceil(middle), np.round(middle, 6))
    cut = np.where(cut <= high, cut, np.floor(middle))
    for unit in (60, 3600, _DAY):
        rounded = np.rint(middle / unit) * unit
        cut = np.where(np.abs(rounded - middle) <= leeway, rounded, cut)
    return np.where((low % _DAY == 0) & (high % _DAY == 0), np.ceil(middle / _DAY) * _DAY, cut)
