"""Whether one model's held-out losses differ from another's by more than chance."""

import math
from dataclasses import dataclass

import numpy as np

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.watch import load

_ROUNDING = 1e-12


@dataclass(frozen=True, slots=True)
class Paired:
    difference: float  # in the mean loss of a row
    p: float  # two-sided; NaN with too little to go on


def paired_test(differences: Floats, weights: Floats, block: Ints, overlap: float) -> Paired:
    """The corrected resampled t-test (Nadeau and Bengio 2003), on the blocks' mean differences.

    Folds share training rows, so the variance of their mean is s² × (1 / folds + `overlap`), where `overlap`
    is held-out rows over training rows. Blocks count by their weight. Independent blocks have no overlap.
    """
    stdtr = load("scipy.special").stdtr
    sizes = np.bincount(block, weights)
    sums = np.bincount(block, weights * differences)[sizes > 0]
    sizes = sizes[sizes > 0]
    if not len(sizes):
        return Paired(math.nan, math.nan)
    mean, count = float(sums.sum() / sizes.sum()), len(sizes)
    if count < 2:
        return Paired(mean, math.nan)
    variance = float((((sums - mean * sizes) / sizes.mean()) ** 2).sum()) / (count - 1)
    error = math.sqrt(variance * (1 / count + overlap))
    if error <= _ROUNDING * abs(mean):
        # Every block agrees exactly, so only their signs are evidence.
        return Paired(mean, 2.0 ** (1 - count) if mean else 1.0)
    return Paired(mean, float(2 * stdtr(count - 1, -abs(mean) / error)))
