"""Columns that should not be predictors: identifiers, constants, fold numbers and restatements of the target."""

import re
from enum import StrEnum

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.data import limits
from treeviz.engine.data.table import Column, Kind

_GLANCE = 64  # rows that clear nearly every column
_LEAK_ROWS = 20_000
_LEAK_STRENGTH = 0.98  # the share of the majority guess's errors that the column removes
_GAP_STRENGTH = 0.9  # or that its being filled in removes, as with a lifeboat's number for survival

_FOLD = re.compile(r"(k|cv)? ?folds?( ?(id|no|nr|num|number|index|idx))?")
_ID = re.compile(
    r"(.* )?(id|uuid|guid|identifier)|id .*|[a-z]*(?<!ac)(?<!lip)(?<![aiouv])(?<!al)(?<!um)(?<!gr)(?<!b)id"
)
_NUMBERING = re.compile(
    r"(.* )?(no|nr|num|number|key|code|ref|reference|serial|index|idx|row|rownames?|seq|record|obs|case|ssn|phone)"
    r"|unnamed.*|customer|client|account|patient|subject|participant|respondent|student|ticket|invoice|order|"
)
_MEASURE = re.compile(
    r"\b(age|years?|months?|weeks?|days?|hours?|minutes?|seconds?|time|date|doy|count|amount|price|income|salary"
    r"|score|size|weight|height|length|width|depth|mass|dose|temp|temperature|distance|speed|value|level|rank"
    r"|duration|tenure|position|quantity|total|feature|[a-hjkmo-z] ?\d*)\b"
)


class Flag(StrEnum):
    IDENTIFIER = "identifier"
    CONSTANT = "constant"
    LEAK = "leak"
    FOLD = "fold"

    @property
    def meaning(self) -> str:
        return {
            Flag.IDENTIFIER: "names rows rather than describing them, so a split on it would not hold for new rows",
            Flag.CONSTANT: "is the same in every row, so it cannot tell rows apart",
            Flag.LEAK: "gives away the target on its own; if it is only known afterwards, leave it out",
            Flag.FOLD: "holds fold numbers for cross-validation",
        }[self]


def name_words(name: str) -> str:
    """ "CustomerID" and "customer_id" as "customer id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def own_flag(column: Column) -> Flag | None:
    """What can be said of a column without knowing the target. Quick for an ordinary column."""
    if _is_constant(column):
        return Flag.CONSTANT
    name = name_words(column.name)
    if _FOLD.fullmatch(name) and _holds_folds(column):
        return Flag.FOLD
    return Flag.IDENTIFIER if _is_identifier(column, name) else None


def _is_constant(column: Column) -> bool:
    """One value beside gaps is not constant: a split can ask whether it is there."""
    first = column.values[:1]
    same = np.isnan if np.isnan(first).all() else first.__eq__
    return bool(same(column.values[:_GLANCE]).all() and same(column.values).all())


def _holds_folds(column: Column) -> bool:
    if column.field.kind.has_levels:
        return all(re.fullmatch(r"(?i)(fold)?[ _]?\d+", level) for level in column.field.levels)
    values = column.values[~column.missing]
    return bool(
        (values == np.rint(values)).all() and values.min() >= -1 and values.max() <= len(column.values)
    )


def _is_identifier(column: Column, name: str) -> bool:
    kind, glance = column.field.kind, column.values[:_GLANCE]
    if kind is Kind.CATEGORICAL:
        distinct = len(column.field.levels)
        if distinct > limits.MAX_LEVELS:
            return True
        if distinct < 3 or distinct < len(column.values) / 100:
            return False
    elif kind is not Kind.NUMERIC or column.field.notation.unit or (glance % 1 > 0).any():
        return False
    called_id = _ID.fullmatch(name) is not None
    if kind is Kind.NUMERIC and not called_id:
        if _MEASURE.search(name) or len(np.unique(glance)) < len(glance):
            return False
        if not _NUMBERING.fullmatch(name):
            return _is_running_number(column.values)
    values = column.values[~column.missing]
    rows = len(values)
    if kind is Kind.NUMERIC:
        if (values != np.rint(values)).any():
            return False
        distinct = len(np.unique(values))
    if called_id and distinct > 20 and distinct >= rows / 20:  # a customer with several rows
        return True
    if kind is Kind.NUMERIC or (rows < 8 and (called_id or _NUMBERING.fullmatch(name))):
        return distinct >= max(3, 0.98 * rows)
    return distinct >= max(8, 0.9 * rows) or distinct >= max(100, 0.5 * rows)


def _is_running_number(values: Floats | Ints) -> bool:
    """Every whole number of a range, once each."""
    low, rows = values.min(), len(values)
    if values.max() - low != rows - 1 or rows < (8 if low in (0, 1) else 30):
        return False
    return bool((values == np.rint(values)).all() and np.bincount((values - low).astype(np.intp)).all())


def leak_sample(target: Column) -> Ints:
    """The rows on which leaks are sought."""
    rows = np.flatnonzero(~target.missing)
    if len(rows) > _LEAK_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _LEAK_ROWS, replace=False))
    return ints(rows)


def restates(column: Column, target: Column, rows: Ints) -> bool:
    """Whether the column alone all but gives the target."""
    if len(rows) < 12:
        return False
    x, y = column.values[rows], target.values[rows]
    if not target.field.kind.has_levels:
        return _restates_number(x, y, column.field.kind.has_levels)
    sizes = np.bincount(y)
    classes, room = np.count_nonzero(sizes), len(y) - sizes.max()
    if room < 3:
        return False
    gaps = column.missing[rows]
    if (
        len(y) - sum(np.bincount(y[side]).max(initial=0) for side in (gaps, ~gaps))
        <= (1 - _GAP_STRENGTH) * room
    ):
        return True
    if column.field.kind.has_levels:
        groups = np.unique(x, return_inverse=True)[1]
    elif len(numbers := np.unique(x)) <= 2 * classes:
        groups = np.searchsorted(numbers, x)
    else:  # one stretch of the number line for each class, and one group for the gaps
        known = np.flatnonzero(~np.isnan(x))
        order = known[np.argsort(x[known])]
        counts = np.bincount(y[order], minlength=len(sizes))
        ranks = np.bincount(y[order], np.arange(len(order)), len(sizes)) / np.maximum(counts, 1)
        ends = np.cumsum(counts[np.argsort(ranks)])
        cuts = x[order][ends[(ends > 0) & (ends < len(order))]]
        groups = np.where(np.isnan(x), len(cuts) + 1, np.searchsorted(cuts, x, "right"))
    if groups.max() + 1 > max(classes + 1, len(y) / 5):
        return False
    pairs, together = np.unique(groups * len(sizes) + y, return_counts=True)
    right = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(right, ints(pairs // len(sizes)), together)
    return bool(len(y) - right.sum() <= (1 - _LEAK_STRENGTH) * room)


def _restates_number(x: Floats | Ints, y: Floats | Ints, levels: bool) -> bool:
    if np.ptp(y) == 0:
        return False
    if levels:
        groups = np.unique(x, return_inverse=True)[1]
        means = np.bincount(groups, y) / np.bincount(groups)
        return bool(len(means) <= len(y) / 5 and np.var(y - means[groups]) <= 0.001 * np.var(y))
    known = ~np.isnan(x)
    if known.mean() < 0.9:
        return False
    ranks = [np.searchsorted(np.sort(values), values) for values in (x[known], y[known])]
    return all(np.ptp(rank) > 0 for rank in ranks) and bool(
        abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) >= 0.999
    )
