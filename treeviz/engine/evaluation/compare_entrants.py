"""The models that a comparison scores, and the one hyperparameter that each offers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from treeviz.engine.data.dataset import Task
from treeviz.engine.errors import TreevizError
from treeviz.engine.evaluation.grids import values_to_try
from treeviz.engine.evaluation.scored import trivial_output
from treeviz.engine.evaluation.search import Rule, Search
from treeviz.engine.learners.baseline_kinds import BASELINES, load_library
from treeviz.engine.learners.baselines import BaselineModel
from treeviz.engine.learners.learner import Learner, Training
from treeviz.engine.learners.parameters import Parameter, Settings
from treeviz.engine.learners.registry import learner_for
from treeviz.engine.recipe import Recipe
from treeviz.engine.watch import Watch
from treeviz.engine.wording import suggestion

TRIVIAL = "trivial"
# Name, algorithm, fixed settings and main hyperparameter.
_OWN: tuple[tuple[str, str, dict[str, Any], str], ...] = (
    ("cart", "cart", {}, "max_depth"),
    ("hunt", "hunt", {}, "max_depth"),
    ("id3", "id3", {}, "max_depth"),
    ("c45", "c45", {}, "confidence"),
    ("c50", "c50", {}, "trials"),
    ("chaid", "chaid", {}, "alpha_merge"),
    ("rules", "c50", {"rules": True}, "confidence"),
    ("mars", "mars", {}, "degree"),
    ("forest", "forest", {}, "max_features"),
)


class _Trivial(Learner):
    """Answers with the training rows' class shares or mean, whatever the record."""

    name = TRIVIAL
    tasks = (Task.CLASSIFICATION, Task.REGRESSION)
    title = "The trivial predictor"

    def parameters(self, task: Task) -> tuple[Parameter, ...]:
        return ()

    def grow(self, training: Training, watch: Watch) -> BaselineModel:
        output = trivial_output(training.data, training.rows)
        return BaselineModel(
            schema=training.data.schema,
            algorithm=TRIVIAL,
            settings={},
            predict=lambda cells: output.repeat(cells.shape[1], axis=0),
            size=0,
        )


_FLOOR = _Trivial()


@dataclass(frozen=True)
class Entrant:
    name: str
    title: str
    learner: Learner
    recipe: Recipe
    knob: Parameter | None = None  # None for the present model, which has the Model panel, and for the floor
    tuned: bool = False  # cross-validation is to choose the knob's value

    @property
    def value(self) -> Any:
        return self.knob and self.recipe.settings.get(self.knob.name, self.knob.default)

    @property
    def search(self) -> Search:
        assert self.knob is not None
        return Search({self.knob.name: values_to_try(self.knob)}, rule=Rule.BEST)

    def set_to(self, value: Any) -> "Entrant":
        if self.knob is None:
            raise TreevizError(f"{self.title} has no setting to change here.")
        settings = {**self.recipe.settings, self.knob.name: self.knob.check(value)}
        return replace(self, recipe=replace(self.recipe, settings=settings), tuned=False)

    def tuning(self) -> "Entrant":
        return replace(self, tuned=self.knob is not None)


def entrants(present: Recipe, task: Task) -> list[Entrant]:
    """The present model first, then the floor, then every other that suits the task, the slowest last."""
    load_library()
    learner, seed = learner_for(present.algorithm), present.seed
    own = "rules" if present.settings.get("rules") else present.algorithm
    floor = "Trivial: the mean" if task is Task.REGRESSION else "Trivial: commonest class"
    found = [
        Entrant(own, "Rule set" if own == "rules" else learner.title, learner, present),
        Entrant(TRIVIAL, floor, _FLOOR, Recipe(TRIVIAL, seed=seed)),
    ]
    found += [
        Entrant(baseline.name, baseline.title, baseline, Recipe(baseline.name, seed=seed), baseline.parameter)
        for baseline in BASELINES
        if task in baseline.tasks
    ]
    for name, algorithm, settings, knob in _OWN:
        learner = learner_for(algorithm)
        if name != own and task in learner.tasks:
            parameter = next(each for each in learner.parameters(task) if each.name == knob)
            title = "Rule set" if name == "rules" else learner.title
            found.append(Entrant(name, title, learner, Recipe(algorithm, settings, seed), parameter))
    return found


def chosen_entrants(
    present: Recipe, task: Task, only: Sequence[str] = (), values: Settings | None = None, tune: bool = False
) -> list[Entrant]:
    """The present model and those named, by default all. `values` sets main hyperparameters, by model."""
    known, values = {entrant.name: entrant for entrant in entrants(present, task)}, values or {}
    for name in (*only, *values):
        if name not in known:
            raise TreevizError(f"There is no model “{name}” to compare for {task}. {suggestion(name, known)}")
    return [
        entrant.set_to(values[name]) if name in values else entrant.tuning() if tune else entrant
        for index, (name, entrant) in enumerate(known.items())
        if not index or not only or name in only or name in values
    ]
