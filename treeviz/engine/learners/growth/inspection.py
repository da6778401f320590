"""What the grower sees at one node: each column's best split, the gain of every cut, and the arithmetic."""

from dataclasses import dataclass

import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats, ints
from treeviz.engine.data.table import Kind
from treeviz.engine.kernels.growth.cuts import score_cuts
from treeviz.engine.kernels.growth.division import UNPLACED
from treeviz.engine.kernels.growth.scoring import ERROR, GINI
from treeviz.engine.kernels.sorting import keep_rows
from treeviz.engine.learners.growth.bench import Bench, Hand, no_choices
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.growth.splits import Chosen, split_table
from treeviz.engine.learners.growth.surrogates import Surrogates
from treeviz.engine.learners.impurity import IMPURITY_NAMES, impurity
from treeviz.engine.learners.learner import Arithmetic, Candidate
from treeviz.engine.learners.thresholds import thresholds
from treeviz.engine.learners.top import branches_of
from treeviz.engine.tree.split import NO_BRANCH, Split
from treeviz.engine.watch import Watch
from treeviz.engine.wording import amount, figure

_MOST_TERMS = 6


def candidates(problem: Problem, rows: Ints, watch: Watch) -> list[Candidate]:
    """Each column's best split, in the grower's order of preference."""
    if not len(rows):
        return []
    with Bench(problem, rows, watch) as bench:
        root = bench.root()
        weight = float(root.sums[0, -1])
        root.nodes["stop"], root.nodes["step"] = 0, root.nodes["step"][0] or 1  # a leaf has candidates too
        target = bench.target
        found: list[Chosen] = []

        def search(hand: Hand) -> None:
            columns = problem.lists.columns[hand.cut_lines], problem.categories.columns[hand.level_lines]
            for column in np.concatenate(columns):
                watch.check()
                best, tried = no_choices(1), np.arange(len(problem.by_level))[None] == column
                bench.improve(hand, root, best, tried, target)
                if best["column"][0] >= 0:
                    picks = bench.picks[best["place"][0] :][: best["count"][0] * best["by_level"][0]]
                    best["place"] = 0
                    found.append(Chosen(best, picks.copy()))

        bench.share(search, len(rows))
        gainless = target.criterion == ERROR and not any(part.choices["grade"][0] for part in found)
        if gainless:  # as in growth, Gini breaks the tie
            target = target._replace(criterion=GINI)
            found.clear()
            bench.share(search, len(rows))
    found.sort(key=lambda part: (-part.choices["grade"][0], part.choices["column"][0]))
    table = split_table(problem, Chosen.joined(found))
    gains = (table.score * (not gainless)).tolist()
    return [Candidate(table[index], gain / weight, gain) for index, gain in enumerate(gains)]


def curve(problem: Problem, rows: Ints, column: int, watch: Watch) -> tuple[Floats, Floats]:
    """Every cut that leaves `min_leaf` rows on each side, and its gain per row."""
    data, t = problem.data, problem.target()
    lines = np.flatnonzero(problem.lists.columns == column)
    if not len(lines) or not len(rows):
        return np.empty(0), np.empty(0)
    wanted, order = np.zeros(len(data), np.bool_), np.empty(len(rows), np.uint32)
    wanted[rows] = True
    keep_rows(problem.lists.order[lines[0]], wanted, order)
    values = data.x[column].take(order)
    watch.check()
    known = int(np.searchsorted(values, np.nan))
    is_cut = values[:known][1:] != values[:known][:-1]
    below = np.flatnonzero(is_cut) + 1
    weights = t.weight.take(order) if t.weighted else np.ones(len(rows))
    if not len(below) or not weights.any():
        return np.empty(0), np.empty(0)
    if problem.is_regression:
        y = data.y.take(order)
        t.deviation[order] = weights * (y - np.average(y, weights=weights))

    def summed(part: slice) -> Floats:
        amounts = t.deviation.take(order[part]) if problem.is_regression else weights[part]
        by_class = np.bincount(t.label.take(order[part]), amounts, t.width)
        return floats([*by_class, weights[part].sum(), 0])

    absent = len(rows) - known if t.learns_missing else 0
    total, best = summed(slice(known + absent)), np.full(len(below), -1.0)
    for moved in {0, absent}:  # the rows with no value that go down the low side
        watch.check()
        gains = np.empty(len(below))
        score_cuts(t, order, is_cut, summed(slice(known, known + moved)), total, gains)
        allowed = (below >= t.min_leaf - moved) & (below <= known + absent - moved - t.min_leaf)
        np.maximum(best, gains, out=best, where=allowed)
    watch.check()
    below = below[best >= 0]
    low, high, kind = values[below - 1], values[below], data.schema.predictors[column].kind
    cuts = thresholds(low, high, np.full(len(below), kind is Kind.DATETIME))
    return cuts, best[best >= 0] / weights.sum()


@dataclass(frozen=True, eq=False)
class Parting:
    """A split's branches, over the rows that it is judged on."""

    weights: Floats
    impurities: Floats
    before: float
    whole: float  # the weight of the node, with any rows that were not judged

    @property
    def after(self) -> float:
        return float(self.weights @ self.impurities / (self.weights.sum() or 1))

    @property
    def gain(self) -> float:
        return max(self.before - self.after, 0.0) * float(self.weights.sum())


def parting(problem: Problem, rows: Ints, split: Split) -> Parting:
    """Rows that the split cannot place join the heaviest branch or, with surrogates, are not judged."""
    data, branch = problem.data, branches_of(problem.data, rows, split)
    y = data.y.take(rows)
    weights = np.ones(len(rows)) if problem.split_weights is None else problem.split_weights.take(rows)
    whole, placed = float(weights.sum()), branch != NO_BRANCH
    if not placed.all():
        raw = None if data.weights is None else data.weights[rows[placed]]
        branch[~placed] = np.bincount(branch[placed], raw, split.fan).argmax()
        weights = weights if problem.surrogates is None else weights * placed
    if not problem.is_regression:
        width = len(data.schema.classes)
        counts = np.bincount(branch * width + y, weights, split.fan * width).reshape(split.fan, width)
        before = float(impurity(counts.sum(axis=0), problem.criterion))
        return Parting(floats(counts.sum(axis=1)), impurity(counts, problem.criterion), before, whole)
    sizes = floats(np.bincount(branch, weights, split.fan))
    divisors, total = np.where(sizes > 0, sizes, 1), sizes.sum() or 1
    away = y - (weights * y).sum() / total
    within = away - (np.bincount(branch, weights * away, split.fan) / divisors)[branch]
    variances = np.bincount(branch, weights * within**2, split.fan) / divisors
    return Parting(sizes, variances, float((weights * away**2).sum() / total), whole)


def arithmetic(problem: Problem, rows: Ints, split: Split) -> Arithmetic:
    parts = parting(problem, rows, split)
    judged = float(parts.weights.sum())

    def number(value: float) -> str:
        return figure(value) if problem.is_regression else f"{value:.3f}"

    terms = [
        f"{amount(weight)}/{amount(judged)} × {number(own)}"
        for weight, own in zip(parts.weights, parts.impurities, strict=True)
        if weight > 0
    ]
    if len(terms) > _MOST_TERMS:
        terms[_MOST_TERMS - 1 :] = [f"{len(terms) - _MOST_TERMS + 1:,} more branches"]
    lines = [" + ".join(terms)] if terms else []
    if judged < parts.whole * (1 - 1e-9):
        lines.append(f"Judged on the {amount(judged)} of {amount(parts.whole)} rows that have a value.")
    if problem.classes.split_scale is not None:
        lines.append("Rows are weighted by the priors and costs.")
    name = "Mean squared error" if problem.is_regression else IMPURITY_NAMES[problem.criterion]
    return Arithmetic(f"{name} {number(parts.before)} → {number(parts.after)}", tuple(lines))


def surrogates_of(problem: Problem, rows: Ints, split: Split, watch: Watch) -> list[tuple[Split, float]]:
    """The surrogates of any two-way split, with their adjusted agreement."""
    if not problem.surrogates or split.fan != 2:
        return []
    with Bench(problem, rows, watch) as bench:
        branch = branches_of(problem.data, rows, split)
        bench.branch[rows] = np.where(branch == NO_BRANCH, UNPLACED, branch)
        _, chosen = Surrogates(bench, problem.surrogates).place(bench.root().nodes, ints([split.column]))
    table = split_table(problem, chosen)
    return [(table[index], float(score)) for index, score in enumerate(table.score)]
