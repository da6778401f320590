"""Scoring several models on the same folds, and setting each against the present one."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from treeviz.engine.arrays import Bools, Ints, ints
from treeviz.engine.data.dataset import Dataset, Task
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.evaluation.compare_entrants import TRIVIAL, Entrant, chosen_entrants
from treeviz.engine.evaluation.cross_validation import cross_validate
from treeviz.engine.evaluation.metrics import Estimate, headline, measure, metrics_for
from treeviz.engine.evaluation.paired import paired_test
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.evaluation.scored import Scored
from treeviz.engine.evaluation.trainer import Trainer
from treeviz.engine.evaluation.tuning import model_size, run_search
from treeviz.engine.fitting import training_rows
from treeviz.engine.learners.baselines import Baseline, BaselineModel
from treeviz.engine.learners.learner import Learner
from treeviz.engine.learners.parameters import Settings
from treeviz.engine.models.model import Decision, Model
from treeviz.engine.recipe import Recipe
from treeviz.engine.study import Study
from treeviz.engine.watch import Watch, current_watch, processor_seconds
from treeviz.engine.wording import counted, figure, percent

SIGNIFICANT = 0.05
FITTED_ELSEWHERE = "This model was fitted elsewhere, so it cannot be compared on the same folds."
_UNITS = {"tree_model": ("leaf", "leaves"), "mars": ("term", "terms"), "rule_set": ("rule", "rules")}


class _TimedTrainer(Trainer):
    """Notes the processor time of each fit, which other work going on does not lengthen."""

    def __init__(self, data: Dataset, learner: Learner) -> None:
        super().__init__(data, learner)
        self.seconds: list[float] = []

    def train(self, recipe: Recipe, watch: Watch, *more: Any, **named: Any) -> Model:
        start = processor_seconds()
        model = super().train(recipe, replace(watch, threads=1), *more, **named)
        self.seconds.append(processor_seconds() - start)
        return model


@dataclass(frozen=True, eq=False)
class Outcome:
    """One entrant's held-out answers."""

    entrant: Entrant  # with the value that tuning chose, if it was tuned
    scored: Scored
    fold: Ints  # of each entry of `scored`
    overlap: float  # held-out rows over training rows
    size: int  # the median over the folds, as is `seconds`
    unit: tuple[str, str]
    seconds: float
    note: str = ""

    def made_by(self, scheme: Scheme) -> Scheme:
        return scheme.as_made(int(self.fold.max()) + 1)


@dataclass(frozen=True, slots=True)
class Standing:
    """An outcome's figures on some rows."""

    name: str
    title: str
    task: Task
    rows: int  # held out
    error: float  # for each row: the error rate, or the mean squared error
    score: Estimate  # the error rate, or the RMSE
    dmc_accuracy: float  # NaN for regression
    r2: float  # NaN for classification
    difference: float  # in `score`, from the present model's; NaN for that model itself
    p: float
    size: int
    size_text: str
    seconds: float
    settings: dict[str, Any]
    note: str

    @property
    def score_text(self) -> str:
        return metrics_for(self.task)[0].full_text(self.score)

    @property
    def verdict(self) -> str:
        """ "better", "worse", or empty where chance could explain the difference."""
        return "" if not self.p < SIGNIFICANT else "better" if self.difference < 0 else "worse"

    @property
    def difference_text(self) -> str:
        """ "−2.1, p = 0.03": in points of error, or in the target's units."""
        if math.isnan(self.difference):
            return ""
        size = abs(self.difference)
        text = figure(size, 3) if self.task is Task.REGRESSION else f"{100 * size:.1f}"
        text = f"{'−' if self.difference < 0 else '+'}{text}" if size else "0"
        if math.isnan(self.p):
            return text
        return (
            f"{text}, p < 0.001" if self.p < 0.001 else f"{text}, p = {self.p:.{3 if self.p < 0.1 else 2}f}"
        )

    @property
    def fit_text(self) -> str:
        """DMC accuracy, or R²."""
        return figure(self.r2, 3) if self.task is Task.REGRESSION else percent(self.dmc_accuracy, 1)

    @property
    def time_text(self) -> str:
        if self.seconds < 1:
            return "<1 ms" if self.seconds < 0.001 else f"{1000 * self.seconds:.0f} ms"
        return f"{self.seconds:.1f} s"

    def to_json(self) -> dict[str, Any]:
        own = (
            {"rmse": self.score.value, "r2": self.r2}
            if self.task is Task.REGRESSION
            else {"dmc_accuracy": self.dmc_accuracy}
        )
        names = ("difference", "p", "size", "seconds", "settings", "note")
        head = {"name": self.name, "title": self.title, "error": self.error, "spread": self.score.spread}
        return {**head, **own, **{name: getattr(self, name) for name in names}}


def score_entrant(data: Dataset, entrant: Entrant, scheme: Scheme, watch: Watch) -> Outcome:
    """Cross-validate one entrant. A tuned one chooses its setting again inside each fold."""
    recipe = entrant.recipe
    if entrant.tuned:
        searcher = Trainer(data, entrant.learner)
        recipe = run_search(searcher, recipe, entrant.search, scheme, _part(watch, 0, 0.15)).recipe
        entrant, watch = replace(entrant, recipe=recipe), watch.part(0.15, 1)
        del searcher
    trainer = _TimedTrainer(data, entrant.learner)
    evaluation = cross_validate(trainer, recipe, scheme, _part(watch, 0, 1))
    folds, models = evaluation.folds, evaluation.models
    sizes = [model.size if isinstance(model, BaselineModel) else model_size(model) for model in models]
    unit, note = _UNITS.get(models[0].kind, ("tree", "trees")), ""
    if isinstance(entrant.learner, Baseline):
        unit, most = entrant.learner.unit, entrant.learner.row_limit(data.schema)
        if any(len(fold.train) > most for fold in folds):
            note = f"Learns from a random {most:,} of each fold’s rows."
    if entrant.tuned:
        note = f"Tuned again inside each fold. {note}".strip()
    elif entrant.knob is None and (models[0].decision != Decision() or recipe.settings.get("priors")):
        note = "Only this model uses your costs, priors or threshold, which can raise its error."
    return Outcome(
        entrant,
        evaluation.scored(),
        evaluation.entry_fold,
        sum(len(fold.held) for fold in folds) / sum(len(fold.train) for fold in folds),
        statistics.median_low(sizes),
        unit,
        statistics.median_low(trainer.seconds),
        note,
    )


def _part(watch: Watch, start: float, end: float) -> Watch:
    """Reports progress, but no partial results."""
    return replace(watch.quiet(), on_progress=watch.part(start, end).on_progress)


def whole_model(data: Dataset, entrant: Entrant, scheme: Scheme, watch: Watch) -> Model:
    """The entrant's model of all the rows, for drawing its regions."""
    return Trainer(data, entrant.learner).train(entrant.recipe, _part(watch, 0, 1), scheme=scheme)


def standing(outcome: Outcome, present: Outcome | None, inside: Bools | None = None) -> Standing:
    """The figures for the rows that are marked `inside`, by default all."""
    chosen = None if inside is None else inside[outcome.scored.rows]

    def part(scored: Scored) -> Scored:
        current_watch().check()
        return scored if chosen is None else scored.take(chosen)

    entrant, scored = outcome.entrant, part(outcome.scored)
    task, score = scored.schema.task, headline(scored)
    difference = p = math.nan
    if present is not None and present is not outcome and len(scored):
        other = part(present.scored)
        block, overlap = outcome.fold if chosen is None else outcome.fold[chosen], outcome.overlap
        if not outcome.fold[-1]:  # one hold-out, whose rows or groups are independent
            block, overlap = ints(np.arange(len(scored))) if scored.units is None else scored.units, 0.0
        p = paired_test(scored.loss - other.loss, scored.weights, block, overlap).p
        current_watch().check()
        difference = score.value - headline(other).value
    return Standing(
        entrant.name,
        entrant.title,
        task,
        int(np.count_nonzero(np.bincount(scored.rows))),
        scored.errors / scored.weight if scored.weight else math.nan,
        score,
        measure("dmc_accuracy", scored).value if task is Task.CLASSIFICATION else math.nan,
        measure("r2", scored).value if task is Task.REGRESSION else math.nan,
        difference,
        p,
        outcome.size,
        "" if entrant.name == TRIVIAL else counted(outcome.size, *outcome.unit),
        outcome.seconds,
        {entrant.knob.name: entrant.value} if entrant.knob else dict(entrant.recipe.settings),
        outcome.note,
    )


def _failure(error: Exception) -> str:
    """Why a model could not be scored. Whatever a library raises must not end the comparison."""
    if isinstance(error, MemoryError):
        return "It ran out of memory."
    text = " ".join(str(error).split())
    return text if isinstance(error, TreevizError) else f"{type(error).__name__}: {text}"


@dataclass(frozen=True, repr=False)
class Comparison:
    models: tuple[Standing, ...]  # the present model first, then the others from the lowest error
    failed: dict[str, str]  # by name, why a model has no figures
    data: Dataset
    scheme: Scheme

    @property
    def rows(self) -> int:
        return len(self.data)

    def __getitem__(self, name: str) -> Standing:
        return {model.name: model for model in self.models}[name]

    def table(self) -> list[list[str]]:
        """A line of headings, and a line for each model."""
        regression = self.models[0].task is Task.REGRESSION
        scores = ("RMSE", "R²") if regression else ("error", "DMC accuracy")
        lines = [["model", *scores, f"against {self.models[0].title}", "", "size", "time"]]
        return lines + [
            [m.title, m.score_text, m.fit_text, m.difference_text, m.verdict, m.size_text, m.time_text]
            for m in self.models
        ]

    def __repr__(self) -> str:
        return "\n".join(f"{model.title}: {model.score_text}" for model in self.models)

    def to_json(self) -> dict[str, Any]:
        failed = [{"name": name, "problem": why} for name, why in self.failed.items()]
        return {"rows": self.rows, "models": [model.to_json() for model in self.models], "failed": failed}


def compare(data: Dataset, entrants: Sequence[Entrant], scheme: Scheme, watch: Watch) -> Comparison:
    """Score the entrants, of which the first is the present model. The table so far reaches the watch."""
    found: list[Standing] = []
    failed: dict[str, str] = {}
    present: Outcome | None = None
    for index, entrant in enumerate(entrants):
        try:
            outcome = score_entrant(
                data, entrant, scheme, watch.part(index / len(entrants), (index + 1) / len(entrants))
            )
        except Exception as error:
            if present is None or isinstance(error, Cancelled):
                raise
            failed[entrant.name] = _failure(error)
        else:
            present = present or outcome
            found.append(standing(outcome, present))
        ranked = (found[0], *sorted(found[1:], key=lambda model: model.error))
        so_far = Comparison(ranked, dict(failed), data, present.made_by(scheme))
        watch.partial(so_far)
    return so_far


def compare_study(
    study: Study, watch: Watch, only: Sequence[str] = (), values: Settings | None = None, tune: bool = False
) -> Comparison:
    """The study's model against the others, as `chosen_entrants` picks them."""
    if study.model is not None:
        raise TreevizError(FITTED_ELSEWHERE)
    chosen = chosen_entrants(study.recipe, study.roles.task, only, values, tune)
    return compare(training_rows(study)[0], chosen, study.scheme, watch)
