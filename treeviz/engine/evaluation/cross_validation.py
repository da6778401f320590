"""Repeating a recipe in each fold, and what the folds' models said of the rows that they did not see."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, floats
from treeviz.engine.data.dataset import Dataset, Task
from treeviz.engine.evaluation.auto_pruning import FEWEST_ROWS, FLOOR, prunes_itself
from treeviz.engine.evaluation.scheme import NEVER, Fold, Scheme
from treeviz.engine.evaluation.scored import Answers, Scored, held_out, trivial_output
from treeviz.engine.evaluation.trainer import Trainer
from treeviz.engine.evaluation.tuning import fold_model, open_search
from treeviz.engine.models.model import Model
from treeviz.engine.recipe import Recipe
from treeviz.engine.watch import Watch, one_by_one
from treeviz.engine.wording import listed


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Per-row arrays cover every row of `data`. With repeats they give the first time that it was held out."""

    data: Dataset
    recipe: Recipe
    scheme: Scheme
    folds: tuple[Fold, ...]
    models: tuple[Model, ...] = field(repr=False)  # one for each fold
    answers: tuple[Answers, ...] = field(repr=False)  # each fold's, for its held-out rows
    nested: bool = False  # each fold chose its own settings, by folds of its own
    caveats: tuple[str, ...] = ()  # what was decided with the held-out rows in view

    @cached_property
    def entry_fold(self) -> Ints:
        """The fold of each entry of `scored()`."""
        return np.repeat(np.arange(len(self.folds), dtype=np.int32), [len(fold.held) for fold in self.folds])

    @cached_property
    def _entries(self) -> Scored:
        return held_out(self.data, self.scheme, self.folds, self.answers, self.models[0])

    def scored(self, rows: Ints | None = None) -> Scored:
        """The held-out answers for some rows, by default all. A row's repeats share its weight."""
        return self._entries if rows is None else self._entries.take(self._among(rows))

    def _among(self, rows: Ints) -> Bools:
        chosen = np.zeros(len(self.data), np.bool_)
        chosen[rows] = True
        return chosen[self._entries.rows]

    @cached_property
    def _first_entry(self) -> Ints:
        rows = self._entries.rows
        first = np.full(len(self.data), NEVER, np.int32)
        first[rows[::-1]] = np.arange(len(rows) - 1, -1, -1, dtype=np.int32)
        return first

    @cached_property
    def fold(self) -> Ints:
        """Each row's index into `folds` and `models`, or -1 if it was never held out."""
        return np.append(self.entry_fold, np.int32(NEVER))[self._first_entry]

    @cached_property
    def outputs(self) -> Floats:
        """NaN for a row that was never held out."""
        outputs = self._entries.outputs.take(self._first_entry, axis=0)
        outputs[self._first_entry == NEVER] = np.nan
        return outputs

    @cached_property
    def predictions(self) -> Floats | Ints:
        """-1, or NaN, for a row that was never held out."""
        predictions = self._entries.predictions[self._first_entry]
        predictions[self._first_entry == NEVER] = (
            np.nan if self.data.schema.task is Task.REGRESSION else NEVER
        )
        return predictions

    @cached_property
    def loss(self) -> Floats:
        """Each row's 0/1 or squared error, averaged over repeats; 0 if it was never held out."""
        rows, size = self._entries.rows, len(self.data)
        total = floats(np.bincount(rows, self._entries.loss, size))
        return total if self.scheme.repeats == 1 else total / np.maximum(np.bincount(rows, minlength=size), 1)

    @property
    def errors(self) -> float:
        """The misclassified rows, or the sum of squared errors, with row weights."""
        return self._entries.errors

    @property
    def error(self) -> float:
        """`errors` for each held-out row: the error rate, or the mean squared error."""
        return self.errors / self._entries.weight if self._entries.weight else math.nan

    def fold_errors(self, rows: Ints | None = None) -> Floats:
        """Each fold's error rate or RMSE, on these rows only if given; NaN where it held none of them."""
        entries = self._entries
        weights = entries.weights if rows is None else entries.weights * self._among(rows)
        sums = (
            np.bincount(self.entry_fold, part, len(self.folds)) for part in (weights * entries.loss, weights)
        )
        return error_of(self.data.schema.task, *(floats(part) for part in sums))

    @property
    def title(self) -> str:
        return self.scheme.as_made(len(self.folds)).title

    def fold_title(self, index: int) -> str:
        return f"Fold {self.folds[index].name}’s {'first ' * (len(self.models[index].members) > 1)}tree"

    def unseen_by(self, row: int) -> tuple[str, Model] | None:
        """The title and the model of the fold that did not see a training row, if it was ever held out."""
        index = int(self.fold[row])
        return None if index == NEVER else (self.fold_title(index), self.models[index])

    def trivial(self) -> "Evaluation":
        """The same folds, each answering with its training rows' class shares or mean."""
        return self._trivial

    @cached_property
    def _trivial(self) -> "Evaluation":
        found = []
        for fold, model in zip(self.folds, self.models, strict=True):
            output = self.data.prepared(
                ("trivial output", fold.key), partial(trivial_output, self.data, fold.train)
            )
            found.append(trivial_answers(model, output, len(fold.held)))
        return replace(self, answers=tuple(found))


def trivial_answers(model: Model, output: Floats, count: int) -> Answers:
    """One output for every row, decided by the model's costs but not by its threshold."""
    outputs = np.broadcast_to(output, (count, output.shape[1]))
    if model.schema.task is Task.REGRESSION:
        return outputs, outputs[:, 0]
    return outputs, np.repeat(replace(model.decision, threshold=None).classes(output), count)


def error_of(task: Task, errors: Floats, weight: Floats) -> Floats:
    """Error rates or RMSEs from summed losses; NaN where there is no weight."""
    mean = np.divide(errors, weight, out=np.full(len(errors), np.nan), where=weight > 0)
    return np.sqrt(np.maximum(mean, 0)) if task is Task.REGRESSION else mean


def cross_validate(trainer: Trainer, recipe: Recipe, scheme: Scheme, watch: Watch) -> Evaluation:
    """Every step of the recipe, a search for settings included, is repeated on each fold's training rows."""
    data, settings = trainer.data, trainer.settings(recipe)
    folds = trainer.folds(scheme, recipe.seed)
    search = open_search(trainer, recipe)

    def run(fold: Fold, inner: Watch) -> tuple[Model, Answers]:
        model = fold_model(trainer, recipe, search, fold, scheme, inner)
        return model, trainer.answers(model, fold, inner)

    least = {**settings, "cp": FLOOR} if prunes_itself(settings) else settings
    if search is None and "cp" in settings and trainer.has_grown(recipe, least, folds[-1]):
        watch = replace(watch, threads=1)  # cutting grown trees holds the GIL, so threads would only queue
    models, found = zip(*watch.map(run, folds), strict=True)
    nested = search is not None or (prunes_itself(settings) and len(data) >= FEWEST_ROWS)
    evaluation = Evaluation(data, recipe, scheme, folds, models, found, nested, _caveats(trainer, recipe))
    for cached in one_by_one(("_entries", "fold", "predictions", "loss", "errors")):
        getattr(evaluation, cached)  # here, and not on the GUI thread
    return evaluation


def _caveats(trainer: Trainer, recipe: Recipe) -> tuple[str, ...]:
    caveats = []
    if any(edit.split or edit.by_hand for edit in recipe.edits):
        caveats.append("The splits made by hand stay in every fold, and were chosen with all rows in view.")
    parameters = trainer.learner(recipe).parameters(trainer.data.schema.task)
    by_hand: Sequence[str] = recipe.chosen_by.by_hand if recipe.chosen_by else ()
    settings = trainer.settings(recipe)
    labels = [
        f"“{parameter.label}”"
        for parameter in parameters
        if parameter.name in by_hand and not (parameter.name == "cp" and prunes_itself(settings))
    ]
    if labels:
        caveats.append(
            f"You set {listed(labels)} after seeing held-out results, so the figure may be too good."
        )
    if recipe.threshold is not None and trainer.data.schema.task is Task.CLASSIFICATION:
        caveats.append("The decision threshold is the same in every fold, and was set with all rows in view.")
    return tuple(caveats)
