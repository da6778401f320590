"""What there is to say of one node: its rule and lift at once, and what takes a pass over its rows."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Schema
from treeviz.engine.explain.distribution import Distribution, distribution
from treeviz.engine.explain.stopping import UNSPLITTABLE, Remedy, refused_splits, remedy
from treeviz.engine.fitting import Fit, Shown
from treeviz.engine.learners.learner import Arithmetic, Candidate, NodeRows, TreeLearner
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import (
    GLANCE,
    Takes,
    all_of,
    branch_condition,
    condition_of,
    condition_text,
    rule_of,
)
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, Split, Test
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch, paced
from treeviz.engine.wording import counted, percent

_LONGEST_SPLIT = 600  # characters
_CURVE_POINTS = 400


def lifts(model: TreeModel, node: int) -> Floats:
    """Each class's share here against its share at the root; NaN for a class that the root lacks."""
    here, overall = model.tree.output[[node, 0]]
    return np.divide(here, overall, out=np.full(len(here), np.nan), where=overall > 0)


def node_rule(
    model: TreeModel, node: int, missing: frozenset[int] = frozenset(), most: int | None = None
) -> str:
    """The simplified rule. For the columns in `missing`, it also owns missing values that no split asked for."""
    texts = []
    for part in rule_of(model.tree, node):
        takes = part.missing if part.column in missing else Takes.NO
        stated = replace(part, missing=Takes.YES) if takes is Takes.BY_DEFAULT else part
        text = condition_text(stated, model.schema.predictors[part.column], most=most)
        texts.append(text + " or some of the missing" * (takes is Takes.DEPENDS))
    return all_of(texts, "  and  ")


def split_text(split: Split, schema: Schema) -> str:
    """A two-way split by its shorter side, and any other by its column and number of branches."""
    field = schema.predictors[split.column]
    if split.fan > 2:
        return f"{field.name}, {split.fan:,} branches"
    side = int(split.test is Test.LEVELS and split.branches.count(1) < split.branches.count(0))
    text = condition_text(branch_condition(split, side), field, most=GLANCE)
    return text if len(text) <= _LONGEST_SPLIT else f"{text[:_LONGEST_SPLIT]}…"


def missing_text(model: TreeModel, node: int, weight: float | None) -> str:
    """Where an inner node sends missing values, and how many of its training rows have one, if that is known."""
    tree, split = model.tree, model.tree.split(node)
    fields, children = model.schema.predictors, tree.children(node)
    name = fields[split.column].name

    def branch(index: int) -> str:
        condition = replace(condition_of(tree, children[index]), missing=Takes.NO)
        text = condition_text(condition, fields[split.column], named=False, most=GLANCE).replace(
            " ", "\N{NO-BREAK SPACE}", 1
        )
        return f"node {children[index]}" + (
            f" ({text})" if len(text) < 30 and index in split.branches else ""
        )

    if split.missing != NO_BRANCH:
        way = f"to {branch(split.missing)}"
    elif tree.fallback[node] == SPREAD:
        way = "down every branch, shared by the branches’ sizes"
    else:
        way = f"to {branch(tree.fallback[node])} by default"
    if split.missing == NO_BRANCH and (stand_ins := tree.surrogates(node)):
        way = f"by {counted(len(stand_ins), 'surrogate')}, first {fields[stand_ins[0].column].name}, or else {way}"
    if not weight:
        return f"{f'No row here lacks {name}. ' * (weight is not None)}A missing value would go {way}."
    return f"{counted(weight, 'row')} with no value {'goes' if weight == 1 else 'go'} {way}."


def surrogate_texts(tree: Tree, node: int, schema: Schema) -> list[str]:
    """Each stand-in with its adjusted agreement: how much of the gap from the majority branch it closes."""
    scores = tree.splits.score[tree.split_start[node] + 1 : tree.split_start[node + 1]]
    return [
        f"{split_text(split, schema)}: {percent(score)} better than the majority branch"
        for split, score in zip(tree.surrogates(node), scores, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class NodeStudy:
    """It fills up in stages, cheapest first."""

    node: int
    rule: str
    split: Split | None = None  # the node's own, or at a leaf the best that was refused
    distribution: Distribution | None = None  # of that split's column
    arithmetic: Arithmetic | None = None
    candidates: list[Candidate] | None = None  # None until they are known
    texts: tuple[str, ...] = ()  # of the candidates, which take long to write where there are many levels
    remedy: Remedy | None = None
    complete: bool = False


def judge_of(fit: Fit, shown: Shown) -> TreeLearner | None:
    """The learner, if it grew the shown tree from exactly the training rows and can say how it chose."""
    if shown.model is not fit.model or fit.study.model is not None:
        return None
    return fit.learner if isinstance(fit.learner, TreeLearner) else None


def study_node(fit: Fit, shown: Shown, node: int, watch: Watch) -> NodeStudy:
    """Each stage goes to `watch.partial`."""
    tree, judge, data = shown.tree, judge_of(fit, shown), fit.data
    at = shown.rows_at(node)
    lacking = frozenset(
        column for column in set(tree.column[tree.path(node)[:-1]].tolist()) if _has_gaps(fit, at, column)
    )
    study = NodeStudy(node, node_rule(shown.model, node, lacking))
    if not tree.is_leaf[node]:
        study = replace(study, split=tree.split(node))
    elif judge is not None and tree.stop[node] not in UNSPLITTABLE:
        watch.partial(study)
        refused = refused_splits(fit, at, watch)
        study = _ranked(replace(study, split=refused[0].split if refused else None), refused, data.schema)
    if (split := study.split) is not None and len(at.rows):
        study = replace(study, distribution=distribution(data, at, split.column, split))
        if judge is not None:
            watch.partial(study)
            study = replace(study, arithmetic=judge.arithmetic(fit.training, at, split))
    if judge is not None:
        watch.partial(study)
        if not tree.is_leaf[node]:
            study = _ranked(study, judge.candidates(fit.training, at, watch), data.schema)
        elif not fit.provisional:
            study = replace(study, remedy=remedy(fit, node, study.split, watch))
    return replace(study, complete=True)


def _ranked(study: NodeStudy, candidates: list[Candidate], schema: Schema) -> NodeStudy:
    texts = tuple(split_text(candidate.split, schema) for candidate in paced(candidates))
    return replace(study, candidates=candidates, texts=texts)


def _has_gaps(fit: Fit, at: NodeRows, column: int) -> bool:
    source = fit.data.predictors[column]
    anywhere = fit.data.prepared("columns with gaps", dict)
    if column not in anywhere:
        anywhere[column] = bool(source.missing.any())
    return anywhere[column] and bool(source.missing[at.rows].any())


def gain_curve(fit: Fit, shown: Shown, node: int, column: int) -> tuple[Floats, Floats]:
    """The score against the threshold, thinned to the best of each stretch so that the peak is exact."""
    judge = judge_of(fit, shown)
    assert judge is not None
    cuts, scores = judge.curve(fit.training, shown.rows_at(node), column)
    known = np.isfinite(scores)
    cuts, scores = cuts[known], scores[known]
    if len(cuts) <= _CURVE_POINTS:
        return cuts, scores
    by_rank = np.linspace(0, len(cuts), _CURVE_POINTS // 2).astype(int)
    by_value = np.searchsorted(cuts, np.linspace(cuts[0], cuts[-1], _CURVE_POINTS // 2))  # the thin tails
    starts = np.union1d(by_rank, by_value)
    kept = [start + int(scores[start:end].argmax()) for start, end in pairwise(starts)]
    return cuts[kept], scores[kept]
