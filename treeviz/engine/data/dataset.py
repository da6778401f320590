"""A table with its roles settled, in the form that learners and models take."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.data.table import Column, Field, Table
from treeviz.engine.watch import Watch, current_watch, holding

T = TypeVar("T")
_ROWS_FOR_THREADS = 200_000


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"


@dataclass(frozen=True, slots=True)
class Roles:
    """What each column is for. A column that is not named here is ignored."""

    target: str
    predictors: tuple[str, ...]  # in the table's order
    task: Task = Task.CLASSIFICATION
    weight: str | None = None
    label: str | None = None  # names each record


@dataclass(frozen=True, slots=True)
class Schema:
    """The columns that a model was fitted on. A split names its column by index into `predictors`."""

    predictors: tuple[Field, ...]
    target: Field  # has levels for classification, and is numeric for regression

    @property
    def task(self) -> Task:
        return Task.CLASSIFICATION if self.target.kind.has_levels else Task.REGRESSION

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.levels


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows encoded by a schema.

    In rows to be scored, a column's levels are the schema's followed by any that training never saw, so
    a code past the schema's levels is an unseen category. Their target may be missing or unseen too.
    """

    schema: Schema
    table: Table  # every column of these rows, whatever its role
    predictors: tuple[Column, ...]  # one for each of `schema.predictors`
    target: Column
    row_numbers: Ints  # each row's place among the file's data rows, from 1
    weights: Floats | None = None
    notes: tuple[str, ...] = ()  # rows left out, unseen categories
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    _lock: threading.RLock = field(default_factory=threading.RLock, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def rows(self) -> Ints:
        """The index of every row."""
        return np.arange(len(self), dtype=np.int32)

    @property
    def y(self) -> Floats | Ints:
        """Class codes, or the numbers to predict."""
        return self.target.values

    @property
    def x(self) -> Floats:
        """The predictors as one matrix, [column, row], with codes for levels and NaN for missing."""
        return self.prepared("x", self._stack)

    def _stack(self) -> Floats:
        x = np.empty((len(self.predictors), len(self)))

        def fill(line: int, _: Watch) -> None:
            x[line] = self.predictors[line].encoded()

        watch = current_watch()
        (watch if len(self) >= _ROWS_FOR_THREADS else replace(watch, threads=1)).map(fill, range(len(x)))
        return x

    def prepared(self, key: Hashable, make: Callable[[], T]) -> T:
        """Work done once for these rows and shared by every fit on them, such as the sorted lists."""
        if key not in self._memo:
            with holding(self._lock):
                if key not in self._memo:
                    self._memo[key] = make()
        return self._memo[key]

    def record(self, row: int) -> Floats:
        """One row's predictors, encoded as in `x`."""
        return np.array([column.encoded(slice(row, row + 1))[0] for column in self.predictors])

    def take(self, rows: Ints) -> "Dataset":
        """A copy of some rows. To fit on some rows, pass their indices to the learner instead."""
        table = self.table.take(rows)
        taken = dict(zip(self.table.columns, table.columns, strict=True))
        return replace(
            self,
            table=table,
            predictors=tuple(taken.get(column) or column.take(rows) for column in self.predictors),
            target=taken.get(self.target) or self.target.take(rows),
            row_numbers=self.row_numbers[rows],
            weights=None if self.weights is None else self.weights[rows],
        )
