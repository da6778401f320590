"""Ways of holding rows out, and the folds that they give."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.data.dataset import Dataset, Task
from treeviz.engine.data.table import Kind
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import aside, current_watch, one_by_one
from treeviz.engine.wording import percent

MOST_FOLDS = 100  # repeats included; a table of up to MOST_SINGLE_ROWS may have as many as that
MOST_SINGLE_ROWS = 5_000
NEVER = -1  # the fold of a row that is never held out


@dataclass(frozen=True)
class Scheme:
    """Stratified folds, unless a field says otherwise."""

    folds: int = 10
    repeats: int = 1
    leave_one_out: bool = False  # one row at a time, or one group
    share: float | None = None  # hold this share out once, in place of folds
    fold_column: str | None = None
    group_column: str | None = None  # rows with the same value are held out together
    time_column: str | None = None  # each fold is predicted from earlier rows only

    def __post_init__(self) -> None:
        for name, value, least in (("folds", self.folds, 2), ("repeats", self.repeats, 1)):
            if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
                raise TreevizError(f"{name} must be a whole number of {least} or more, not {value!r}.")
        if self.share is not None:
            _check_share(self.share)
        if self.leave_one_out + (self.share is not None) + (self.fold_column is not None) > 1:
            raise TreevizError("Choose one of leave-one-out, a hold-out share and a fold column.")
        if self.time_column and (self.leave_one_out or self.fold_column or self.group_column):
            raise TreevizError(
                "Folds that go forward in time cannot also leave one out, or follow a fold or group column."
            )
        if self.repeats > 1 and (self.leave_one_out or self.fold_column or self.time_column):
            raise TreevizError("These folds are not drawn at random, so repeating them would change nothing.")

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that must not be predictors."""
        return tuple(name for name in (self.fold_column, self.group_column) if name is not None)

    def as_made(self, folds: int) -> "Scheme":
        """With fewer folds where the rows, groups or times allowed only so many, repeats included."""
        return replace(self, folds=max(2, folds // self.repeats))

    @property
    def title(self) -> str:
        if self.fold_column is not None:
            return f"Folds from {self.fold_column}"
        if self.leave_one_out:
            return f"Leave one {self.group_column} out" if self.group_column else "Leave one out"
        size = f"{self.folds} folds" if self.share is None else f"{percent(self.share)} held out"
        times = f" × {self.repeats}" if self.repeats > 1 else ""
        if self.time_column is not None:
            return f"{size}, forward in {self.time_column}"
        return f"{size}{times}, " + (f"by {self.group_column}" if self.group_column else "stratified")


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints  # rising
    held: Ints  # rising
    name: str = ""
    repeat: int = 0

    @cached_property
    def key(self) -> bytes:
        """Equal for folds that train on the same rows."""
        return hashlib.sha256(self.train.data).digest()


def make_folds(data: Dataset, scheme: Scheme, seed: int, rows: Ints | None = None) -> tuple[Fold, ...]:
    """The folds of some rows, by default all. No other row has a say in them."""
    rows = data.rows if rows is None else rows
    if len(rows) < 2:
        raise TreevizError("Cross-validation needs at least 2 rows.")
    _check_count(scheme.repeats, len(rows))
    random = _generator(seed)
    if scheme.share is not None:
        parts = [_hold_out(data, rows, scheme.share, scheme, random) for _ in range(scheme.repeats)]
        return tuple(Fold(kept, held, str(index + 1), index) for index, (kept, held) in enumerate(parts))
    if scheme.time_column is not None:
        return _forward(_times(data, scheme.time_column, rows), rows, scheme)
    folds: list[Fold] = []
    for repeat in range(scheme.repeats):
        number, names = _numbers(data, rows, scheme, random)
        _check_count(len(names) * scheme.repeats, len(rows))
        for index, name in enumerate(one_by_one(names)):
            held = number == index
            title = f"{repeat + 1}.{name}" if scheme.repeats > 1 else name
            folds.append(Fold(rows.compress(~held), rows.compress(held), title, repeat))
    return tuple(folds)


def hold_out(data: Dataset, share: float, seed: int, scheme: Scheme) -> tuple[Ints, Ints]:
    """The rows kept and the rows set aside: stratified, or whole groups, or the latest."""
    _check_share(share)
    return _hold_out(data, data.rows, share, scheme, _generator(seed))


def group_codes(data: Dataset, column: str, rows: Ints) -> Ints:
    """Each row's group, from 0. A row with no value is a group of its own."""
    values = data.table[column].encoded(rows)
    return ints(aside(partial(np.unique, values, return_inverse=True, equal_nan=False))[1])


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(seed % 2**64)


def _check_share(share: float) -> None:
    if not isinstance(share, float | np.floating) or not 0 < share < 1:
        raise TreevizError(f"The share to hold out must lie between 0 and 1, not {share!r}.")


def _check_count(folds: int, rows: int) -> None:
    most = MOST_FOLDS if rows > MOST_SINGLE_ROWS else MOST_SINGLE_ROWS
    if folds > most:
        raise TreevizError(
            f"That makes {folds:,} folds, and {rows:,} rows can have at most {most:,}. "
            "Use 10 folds, which give much the same figure."
        )


def _numbers(
    data: Dataset, rows: Ints, scheme: Scheme, random: np.random.Generator
) -> tuple[Ints, list[str]]:
    """Each row's fold, and the folds' names."""
    column = scheme.fold_column or (scheme.group_column if scheme.leave_one_out else None)
    if column is not None:
        values = data.table[column].encoded(rows)
        distinct = np.unique(values[~np.isnan(values)])
        if not len(distinct) or (values == distinct[0]).all():
            raise TreevizError(f"“{column}” needs at least two different values to make folds from.")
        _check_count(len(distinct), len(rows))
        number = np.where(np.isnan(values), NEVER, np.searchsorted(distinct, values))
        return ints(number), [data.table[column].field.text(value) for value in distinct]
    if scheme.leave_one_out:
        _check_count(len(rows), len(rows))
        return ints(np.arange(len(rows))), [str(number) for number in data.row_numbers[rows]]
    if scheme.group_column is None:
        count = min(scheme.folds, len(rows))
        number = np.empty(len(rows), np.int32)
        number[_by_target(data, rows, count, random)] = np.arange(len(rows), dtype=np.int32) % count
    else:
        group = _groups(data, scheme.group_column, rows)
        size = np.bincount(group)
        count = min(scheme.folds, len(size))
        keys = random.random(len(size)), np.bincount(group, data.y[rows]) / size, -size
        order = aside(partial(np.lexsort, keys))
        # Dealt there and back, largest first, so that the folds come out about equal.
        turn, place = np.divmod(np.arange(len(size)), count)
        of_group = np.empty(len(size), np.int32)
        of_group[order] = np.where(turn % 2, count - 1 - place, place)
        number = of_group[group]
    return number, [str(index + 1) for index in range(count)]


def _by_target(data: Dataset, rows: Ints, run: int, random: np.random.Generator) -> Ints:
    """Positions in order of class, or of each `run` of ranks, and at random within one."""
    order = random.permutation(len(rows))
    y = data.y[rows][order]
    current_watch().check()
    if data.schema.task is Task.CLASSIFICATION:
        return ints(order[np.argsort(y.astype(np.min_scalar_type(len(data.schema.classes))), kind="stable")])
    order = order[np.argsort(y)]
    whole = order[: len(order) // run * run].reshape(-1, run)
    random.permuted(whole, axis=1, out=whole)
    return ints(order)


def _groups(data: Dataset, column: str, rows: Ints) -> Ints:
    group = group_codes(data, column, rows)
    if not group.any():
        raise TreevizError(f"Every row has the same “{column}”, so no group can be held out.")
    return group


def _times(data: Dataset, column: str, rows: Ints) -> Floats:
    if data.table[column].field.kind is Kind.CATEGORICAL:
        raise TreevizError(f"“{column}” has no order. Choose a column of dates, numbers or ordered levels.")
    times = data.table[column].encoded(rows)
    if np.isnan(times).all() or np.nanmin(times) == np.nanmax(times):
        raise TreevizError(f"“{column}” needs at least two different values to go forward in time.")
    return times


def _starts(times: Floats, shares: Floats) -> Floats:
    """The times at which to cut near these shares of the rows. Rows with one time stay together."""
    known = np.sort(times[~np.isnan(times)])
    second = known[np.searchsorted(known, known[0], "right")]
    places = np.minimum(np.round(shares * len(known)).astype(np.int64), len(known) - 1)
    return np.unique(np.maximum(known[places], second))


def _forward(times: Floats, rows: Ints, scheme: Scheme) -> tuple[Fold, ...]:
    count = min(scheme.folds, len(rows))
    _check_count(count, len(rows))
    starts = _starts(times, np.arange(1, count + 1) / (count + 1))
    return tuple(
        Fold(rows[times < start], rows[(times >= start) & (times < end)], str(index + 1))
        for index, (start, end) in enumerate(zip(starts, [*starts[1:], np.inf], strict=True))
    )


def _hold_out(
    data: Dataset, rows: Ints, share: float, scheme: Scheme, random: np.random.Generator
) -> tuple[Ints, Ints]:
    if len(rows) < 2:
        raise TreevizError("Holding rows out needs at least 2 rows.")
    if scheme.time_column is not None:
        times = _times(data, scheme.time_column, rows)
        start = _starts(times, np.array([1 - share]))[0]
        return rows[times < start], rows[times >= start]
    if scheme.group_column is not None:
        group = _groups(data, scheme.group_column, rows)
        order = random.permutation(int(group.max()) + 1)
        reached = np.cumsum(np.bincount(group)[order])[:-1]
        held = np.isin(group, order[: np.argmin(np.abs(reached - share * len(rows))) + 1])
    else:
        count = min(max(round(share * len(rows)), 1), len(rows) - 1)
        places = ((np.arange(count) + 0.5) * len(rows) / count).astype(np.int64)
        held = np.zeros(len(rows), np.bool_)
        held[_by_target(data, rows, max(2, round(1 / share)), random)[places]] = True
    return rows[~held], rows[held]
