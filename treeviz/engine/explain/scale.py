"""How far apart two values of a column are, and which values a person would type."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats, ints
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.explain.distribution import bulk
from treeviz.engine.tree.split import Test, spread
from treeviz.engine.tree.tree import Tree

_SAMPLE = 5_000  # values that settle the precision
_FINEST = 1e-4  # of a column's spread: a person types no digit that matters less
_MOST_PASSED = 0.005  # of a column's values, for the sake of a rounder one
_TIME_STEPS = (86_400, 3_600, 60, 1)


@dataclass(frozen=True, eq=False)
class Scale:
    """A column's known values."""

    field: Field
    values: Floats  # sorted, with repeats; codes for a category
    step: Fraction  # its precision: 1 for counts, 1/10 for one decimal, a day for dates

    def percentile(self, value: float) -> float:
        """The share of the values below this one, counting equal ones as half."""
        return float(self.percentiles(value))

    def percentiles(self, values: Floats | float) -> Floats:
        ranks = self.values.searchsorted(values, "left") + self.values.searchsorted(values, "right")
        return np.divide(ranks, 2 * len(self.values) or 1)

    @cached_property
    def bulk(self) -> tuple[float, ...]:
        """The least and the greatest value that is not a far outlier; nothing if there are no values."""
        return bulk(self.values[:: 1 + len(self.values) // _SAMPLE]) if len(self.values) else ()

    @cached_property
    def counts(self) -> Ints:
        """Of a category, by code, and 0 for any later code."""
        return ints(np.append(np.bincount(ints(self.values)), 0))

    @property
    def middle(self) -> float:
        return float(self.values[len(self.values) // 2]) if len(self.values) else 0.0

    def _overshoots(self, aim: float, value: float) -> bool:
        """Whether rounding passes many values, as it can at the crowded end of a skewed column."""
        first, last = sorted((aim, value))
        passed = self.values.searchsorted(last, "left") - self.values.searchsorted(first, "right")
        return bool(passed > max(1, _MOST_PASSED * len(self.values)))

    def typed(self, low: float, high: float, near: float) -> float:
        """The round value from `low` to `high`, both included, that is nearest to `near`."""
        aim = min(max(near, low), high)
        step = self.step
        while step > abs(aim) * 1e-17 and step > 1e-300:
            nearest = round(Fraction(aim) / step)
            for multiple in (nearest, nearest + 1, nearest - 1):
                if low <= (value := float(multiple * step)) <= high and not self._overshoots(aim, value):
                    return value
            finer = [s for s in _TIME_STEPS if s < step] if self.field.kind is Kind.DATETIME else []
            step = Fraction(finer[0]) if finer else step / 10
        return aim


def _precision(field: Field, values: Floats) -> Fraction:
    if field.kind.has_levels or not len(values):
        return Fraction(_TIME_STEPS[0] if field.kind is Kind.DATETIME else 1)
    sample = values[:: 1 + len(values) // _SAMPLE]
    if field.kind is Kind.DATETIME:
        return Fraction(next((step for step in _TIME_STEPS if not (sample % step).any()), 1))
    first, last = bulk(sample)
    size = float(np.abs(sample).max()) or 1.0
    coarsest = math.floor(math.log10(last - first or size))
    finest = math.ceil(math.log10((last - first or size) * _FINEST))
    # Trailing zeros show a precision only when there are enough values to rule out chance.
    for power in range(coarsest if len(np.unique(sample)) > 3 else min(coarsest, 0), finest, -1):
        multiples = sample / 10.0**power
        if np.abs(multiples - multiples.round()).max() < 1e-6:
            return Fraction(10) ** power
    return Fraction(10) ** (max(finest, 0) if not (sample % 1).any() else finest)


def scale_of(data: Dataset, column: int) -> Scale:
    """From a dataset's rows. It is worked out once."""
    if (kept := _scales(data).get(column)) is None:
        values = data.predictors[column].encoded()
        values = np.sort(values[np.isfinite(values)])
        field = data.schema.predictors[column]
        kept = _scales(data)[column] = Scale(field, values, _precision(field, values))
    return kept


def _scales(data: Dataset) -> dict[int, Scale]:
    # Not one `prepared` entry each: sorting under the dataset's lock would hold up a fit.
    return data.prepared("scales", dict)


def scale_from_tree(tree: Tree, field: Field, column: int, value: float) -> Scale:
    """With no rows at hand, the tree's own cuts stand in for the column's values."""
    if field.kind.has_levels:
        return Scale(field, floats(np.arange(len(field.levels))), Fraction(1))
    table = tree.splits
    own = spread((table.column == column) & (table.test != Test.LEVELS), table.key_start)
    cuts = np.sort(table.keys[own & np.isfinite(table.keys)])
    # A cut lies halfway between two values, so twice the cut has the column's precision.
    known = np.sort(np.append(2 * cuts, [] if math.isnan(value) else [value]))
    step = _precision(field, known)
    return Scale(field, cuts, step if field.kind is Kind.DATETIME else min(step, Fraction(1)))
