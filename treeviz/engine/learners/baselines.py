"""The models from scikit-learn that a tree is compared with, as learners outside the registry."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats, ints
from treeviz.engine.data.dataset import Schema, Task
from treeviz.engine.errors import TreevizError
from treeviz.engine.learners.learner import Learner, Training
from treeviz.engine.learners.parameters import Parameter
from treeviz.engine.models.model import Model
from treeviz.engine.serial import serial_algebra
from treeviz.engine.watch import Watch, aside, one_by_one, stretches

MOST_LEVELS = 30  # of one column; rarer levels get no indicator
MOST_CELLS = 20_000_000  # training rows × encoded columns
_ROWS_AT_ONCE = 500  # predicted between looks at the watch

Predict: TypeAlias = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows, encoded: standardised numbers first, then 0/1 indicators."""

    x: Floats  # [row, feature]
    y: Floats | Ints  # standardised numbers, or class codes from 0 without gaps
    classes: int  # 0 for regression
    numbers: int  # how many features are numbers
    setting: Any
    seed: int


@dataclass(frozen=True, eq=False, kw_only=True)
class BaselineModel(Model):
    """Lives only as long as a comparison."""

    kind = "baseline"

    predict: Predict  # from [column, row] cells, as in `Dataset.x`
    size: int

    def outputs(self, x: Floats, rows: Ints | None = None) -> Floats:
        return aside(lambda: self._outputs(x if rows is None else x.take(rows, axis=1)))

    @serial_algebra()
    def _outputs(self, cells: Floats) -> Floats:
        outputs = np.empty((cells.shape[1], max(len(self.schema.classes), 1)))
        for part in stretches(len(outputs), _ROWS_AT_ONCE):
            outputs[part] = self.predict(cells[:, part])
        return outputs

    @property
    def used_columns(self) -> list[int]:
        return list(range(len(self.schema.predictors)))

    def body(self) -> dict[str, Any]:
        raise TreevizError("A model from scikit-learn is only for comparing, and cannot be saved.")

    @classmethod
    def from_body(cls, body: Mapping[str, Any], **common: Any) -> Self:
        raise ValueError("a model from scikit-learn is never saved")


class Baseline(Learner):
    """Encodes, imputes and scales with the training rows alone, and has one hyperparameter."""

    tasks: ClassVar[tuple[Task, ...]] = (Task.CLASSIFICATION, Task.REGRESSION)
    label: ClassVar[str]
    parameter: ClassVar[Parameter]
    most_rows: ClassVar[int]  # beyond it, it learns from a random sample: its fit cannot be interrupted
    unit: ClassVar[tuple[str, str]] = ("weight", "weights")  # of its size

    @property
    def title(self) -> str:
        return self.label

    def parameters(self, task: Task) -> tuple[Parameter, ...]:
        return (self.parameter,)

    @abstractmethod
    def solve(self, problem: Problem, watch: Watch) -> tuple[Predict, int]:
        """What gives [row, class] probabilities or [row] numbers for encoded rows, and the model's size."""

    def row_limit(self, schema: Schema) -> int:
        width = sum(min(len(field.levels), MOST_LEVELS) + 1 for field in schema.predictors)
        return min(self.most_rows, max(MOST_CELLS // max(width, 1), 1_000))

    @serial_algebra()
    def grow(self, training: Training, watch: Watch) -> Model:
        data, schema = training.data, training.data.schema
        rows = _sample(training, self.row_limit(schema))
        cells, y = data.x.take(rows, axis=1), data.y[rows]
        present, codes = np.unique(y, return_inverse=True)
        centre, spread = (0.0, 1.0) if schema.classes else (float(y.mean()), float(y.std()) or 1.0)
        encode = _Encoder.of(schema, cells, watch)
        if len(present) > 1 and (encode.numbers or encode.indicators):
            problem = Problem(
                encode(cells),
                ints(codes) if schema.classes else (y - centre) / spread,
                len(present) if schema.classes else 0,
                len(encode.numbers),
                training.settings[self.parameter.name],
                training.seed % 2**32,
            )
            watch.check()
            solved, size = watch.aside(serial_algebra()(lambda: self.solve(problem, watch)))
        else:
            usual = np.bincount(codes) / len(codes) if schema.classes else np.zeros(1)
            solved, size = lambda x: np.tile(usual, (len(x), 1)), 0

        def predict(cells: Floats) -> Floats:
            answer = solved(encode(cells))
            if not schema.classes:
                return floats(answer * spread + centre).reshape(-1, 1)
            outputs = np.zeros((cells.shape[1], len(schema.classes)))
            outputs[:, ints(present)] = answer
            return outputs

        return BaselineModel(
            schema=schema, algorithm=self.name, settings=training.settings, predict=predict, size=size
        )


def _sample(training: Training, most: int) -> Ints:
    """At most so many of the training rows. Weighted rows are repeated in proportion to their weights."""
    rows, random = training.rows, np.random.default_rng(training.seed % 2**64)
    if training.data.weights is None:
        return rows if len(rows) <= most else np.sort(random.choice(rows, most, replace=False))
    rows = random.permutation(rows)
    running = np.cumsum(training.data.weights[rows])
    size = int(min(max(round(running[-1]), len(rows)), most))
    return np.sort(rows[np.searchsorted(running, (np.arange(size) + 0.5) * running[-1] / size)])


@dataclass(frozen=True, eq=False)
class _Encoder:
    """Numbers get the median for gaps and a unit spread. Common levels and missingness get indicators."""

    numbers: list[tuple[int, float, float, float]]  # column, median, mean, spread
    indicators: list[tuple[int, float]]  # column, and the level's code or NaN

    @staticmethod
    def of(schema: Schema, x: Floats, watch: Watch) -> "_Encoder":
        """Columns that do not vary are left out."""
        encoder = _Encoder([], [])
        for column, cells in enumerate(x):
            watch.check()
            missing = np.isnan(cells)
            values, counts = np.unique(cells[~missing], return_counts=True)
            gaps = len(values) > 0 and bool(missing.any())
            if schema.predictors[column].kind.has_levels and len(values) + gaps > 1:
                common = np.sort(values[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])
                encoder.indicators.extend((column, code) for code in common)
            elif len(values) > 1:
                median = float(np.median(cells[~missing]))
                filled, span = np.where(missing, median, cells), values[-1] - values[0]
                encoder.numbers.append(
                    (column, median, float(filled.mean()), float((filled / span).std() * span or span))
                )
            if gaps:
                encoder.indicators.append((column, math.nan))
        return encoder

    def __call__(self, x: Floats) -> Floats:
        """[row, feature] from [column, row]."""
        encoded = np.empty((len(self.numbers) + len(self.indicators), x.shape[1]))
        for line, (column, median, mean, spread) in zip(encoded, one_by_one(self.numbers), strict=False):
            line[:] = (np.where(np.isnan(x[column]), median, x[column]) - mean) / spread
        for line, (column, code) in zip(encoded[len(self.numbers) :], self.indicators, strict=True):
            line[:] = np.isnan(x[column]) if math.isnan(code) else x[column] == code
        return np.ascontiguousarray(encoded.T)
