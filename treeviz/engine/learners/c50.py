"""C5.0: C4.5 with grouped levels, global pruning, costs and winnowing, and as boosted trees or a rule set."""

from dataclasses import replace
from typing import Any

import msgspec

from treeviz.engine.arrays import Bools
from treeviz.engine.data.dataset import Task
from treeviz.engine.errors import TreevizError
from treeviz.engine.kernels.classic.job import C50
from treeviz.engine.learners import c45
from treeviz.engine.learners import tree_parameters as shared
from treeviz.engine.learners.class_weights import decision_for
from treeviz.engine.learners.classic import pruning
from treeviz.engine.learners.classic.boosting import FEWEST_VOTERS, boost
from treeviz.engine.learners.classic.grower import Grower
from treeviz.engine.learners.classic.rules import rule_set_of
from treeviz.engine.learners.classic.weights import Weights
from treeviz.engine.learners.classic.winnowing import winnowed
from treeviz.engine.learners.learner import Arithmetic, NodeRows, Training
from treeviz.engine.learners.parameters import Form, Parameter, Settings
from treeviz.engine.models.boosted import Boosted
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.split import Split
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch, current_watch
from treeviz.engine.wording import listed

_FOLD = "Growing and pruning"
_TRIALS = Parameter(
    "trials",
    "Boosting trials",
    "How many trees vote, each grown with more weight on the last one’s errors. 1 is a single tree.",
    Form.INTEGER,
    1,
    low=1,
    high=100,
    steps=(1, 3, 5, 10, 20, 30, 50, 100),
)
_RULES = Parameter(
    "rules",
    "Rules instead of a tree",
    "Turn the tree into a shorter set of if–then rules, which vote.",
    Form.SWITCH,
    False,
)
_WINNOW = Parameter(
    "winnow",
    "Winnow the columns",
    "First set aside the predictors that do not help on a held-out half of the rows.",
    Form.SWITCH,
    False,
    fold=_FOLD,
)
_SUBSET = Parameter(
    "subset",
    "Group levels",
    "Let several levels of a category share a branch.",
    Form.SWITCH,
    True,
    fold=_FOLD,
)
_GLOBAL_PRUNING = Parameter(
    "global_pruning",
    "Final pruning pass",
    "After pruning, also remove the weakest subtrees while the errors stay within one standard error.",
    Form.SWITCH,
    True,
    fold=_FOLD,
)


def _finished(tree: Tree, training: Training, weights: Weights, watch: Watch) -> Tree:
    settings = training.settings
    tree = pruning.locally_pruned(tree, training, weights, watch)
    if settings["pruned"] and settings["global_pruning"]:
        tree = pruning.globally_pruned(tree, weights.loss)
    if settings["pruned"] and settings["subset"]:
        tree = pruning.with_leaves_joined(tree, training, weights.loss)
    return pruning.settled(tree, training, weights.given, watch)


def _fitted(grower: Grower, watch: Watch) -> Tree:
    return _finished(c45.grown_tree(grower, watch), grower.training, grower.weights, watch)


def _kept_columns(grower: Grower, watch: Watch) -> Bools:
    training = grower.training
    if len(training.rows) < len(training.data):
        return winnowed(grower, watch)
    # The Node panel asks again at every node.
    key = msgspec.json.encode([training.settings[name] for name in ("min_leaf", "subset", "costs")])
    known: dict[tuple[int, bytes], Bools] = training.data.prepared("winnowed", dict)
    if (training.seed, key) not in known:
        known[training.seed, key] = winnowed(grower, watch)
    return known[training.seed, key]


class C50Learner(c45.C45Learner):
    name = "c50"
    method = C50

    def parameters(self, task: Task) -> tuple[Parameter, ...]:
        tucked = [replace(parameter, fold=_FOLD) for parameter in (c45.PRUNED, c45.MIN_SPLIT)]
        main = shared.MAX_DEPTH, c45.MIN_LEAF, c45.CONFIDENCE, _TRIALS, _RULES
        return *main, _WINNOW, _SUBSET, _GLOBAL_PRUNING, *tucked, replace(shared.COSTS, fold="Costs")

    def settings(self, given: Settings, task: Task) -> dict[str, Any]:
        settings = super().settings(given, task)
        if settings["rules"] and settings["trials"] > 1:
            raise TreevizError(
                "C5.0 gives boosted trees or one rule set, not both. Set trials to 1 for rules, "
                "or turn rules off for boosting."
            )
        return settings

    def grower(self, training: Training, watch: Watch) -> Grower:
        grower = super().grower(training, watch)
        return grower.trying(_kept_columns(grower, watch)) if training.settings["winnow"] else grower

    def grow(self, training: Training, watch: Watch) -> Model:
        settings = training.settings
        if not settings["rules"] and settings["trials"] == 1:
            return super().grow(training, watch)
        if settings["rules"] and training.top is not None:
            raise TreevizError(
                "A rule set cannot keep splits made by hand. Release the edits first (right-click the top node), "
                "or leave rules off."
            )
        grower = self.grower(training, watch)
        if settings["rules"]:
            return rule_set_of(
                _fitted(grower, watch.part(0, 0.2)), training, grower.weights, watch.part(0.2, 1)
            )
        trees, note = boost(grower, settings["trials"], _fitted, watch)
        return Boosted(
            schema=training.data.schema,
            algorithm=self.name,
            settings=dict(settings),
            decision=decision_for(grower.weights.costs),
            trees=tuple(trees),
            note=note,
        )

    def covers(self, grown: Settings, wanted: Settings) -> bool:
        if grown["trials"] >= wanted["trials"] > 1:
            return {**grown, "trials": wanted["trials"]} == wanted
        if wanted["trials"] > 1 or wanted["rules"]:
            return grown == wanted
        return pruning.is_looser(grown, wanted, later=("confidence", "pruned", "global_pruning"))

    def finish(self, grown: Model, training: Training, watch: Watch) -> Model:
        settings = dict(training.settings)
        if isinstance(grown, TreeModel):
            tree = _finished(grown.tree, training, Weights.of(training), watch)
            return replace(grown, settings=settings, tree=tree)
        if not isinstance(grown, Boosted):
            return grown
        if len(grown.trees) >= settings["trials"]:
            return replace(grown, settings=settings, trees=grown.trees[: settings["trials"]], note="")
        trees = grown.trees if len(grown.trees) >= FEWEST_VOTERS else grown.trees[:1]
        return replace(grown, settings=settings, trees=trees)

    def arithmetic(self, training: Training, at: NodeRows, split: Split) -> Arithmetic:
        worked, notes = super().arithmetic(training, at, split), []
        if training.settings["trials"] > 1:
            notes.append("Worked with the first trial’s row weights.")
        if training.settings["winnow"]:
            pairs = zip(
                training.data.schema.predictors, self.grower(training, current_watch()).job.tried, strict=True
            )
            names = [field.name for field, kept in pairs if not kept]
            notes.append(f"Winnowing set aside {listed(names, 5) or 'no column'}.")
        return replace(worked, lines=(*worked.lines, *notes))


LEARNER = C50Learner()
