"""What the grower sees at one node: each column's best split, the score of every cut, and the arithmetic."""

import math

import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats
from treeviz.engine.data.table import Kind
from treeviz.engine.kernels.classic.chi_square import log_groupings, log_p_value
from treeviz.engine.kernels.classic.choice import choose_column, split_of
from treeviz.engine.kernels.classic.cuts import MOST_ASKED_OF_A_SIDE
from treeviz.engine.kernels.classic.job import CHAID, TOLERANCE, UNORDERED, VALID, Scratch
from treeviz.engine.learners.classic.bins import finite_cuts
from treeviz.engine.learners.classic.grower import Grower
from treeviz.engine.learners.impurity import impurity
from treeviz.engine.learners.learner import Arithmetic, Candidate, NodeRows
from treeviz.engine.learners.thresholds import thresholds
from treeviz.engine.learners.top import branches_of
from treeviz.engine.tree.split import NO_BRANCH, Split, Test
from treeviz.engine.watch import Watch, current_watch, one_by_one
from treeviz.engine.wording import amount, counted, figure

_MOST_TERMS = 6


def candidates(grower: Grower, at: NodeRows, watch: Watch) -> list[Candidate]:
    """The grower's choice, then the columns whose gain was high enough, then the others, each by score."""
    job, (lists, weights) = grower.job, grower.node(at.rows, at.parts, watch)
    if not len(lists):
        return []
    rows = lists[-len(lists) // (len(job.order) + 1) :]
    target = grower.target._replace(weighted=bool(len(weights)), weight=np.empty(job.x.shape[1]))
    target.weight[rows[: len(weights)]] = weights
    whole, scratch = float(weights.sum() or len(rows)), Scratch.sized(job, target.width)
    chosen, needed = choose_column(job, target, lists, whole, scratch, True, watch.stop)
    ratings, found = scratch.ratings.copy(), []
    for column in np.flatnonzero(ratings["status"] == VALID).tolist():
        watch.check()
        test, keys, branches, missing, _ = split_of(job, target, rows, column, whole, scratch)
        split = Split(
            column, Test(test), tuple(finite_cuts(keys).tolist()), tuple(branches.tolist()), missing
        )
        gain, score, charge = (float(ratings[name][column]) for name in ("gain", "score", "charge"))
        shown = max(gain, 0.0) if job.method == CHAID else gain + charge
        found.append(((column != chosen, gain < needed, -score), Candidate(split, max(score, 0.0), shown)))
    watch.check()
    return [candidate for _, candidate in sorted(found, key=lambda pair: pair[0])]


def _table(grower: Grower, at: NodeRows, group: Ints, groups: int) -> Floats:
    """[group, class] weights, followed by those of the rows in no group."""
    width, group = grower.target.width, np.where(group == NO_BRANCH, groups, group)
    cells = group.astype(np.int64) * width + grower.weights.y[at.rows]
    return floats(np.bincount(cells, grower.weights.at(at.rows, at.parts), (groups + 1) * width)).reshape(
        -1, width
    )


def _bits(weights: Floats) -> Floats:
    return weights * np.log2(np.where(weights > 0, weights, 1))


def _allowed_cuts(grower: Grower, at: NodeRows, column: int) -> tuple[Floats, Ints, Floats, Ints]:
    """A node's known values, rising, with their classes and weights, and the last place below each allowed cut."""
    job, values, weights = grower.job, grower.job.x[column][at.rows], grower.weights.at(at.rows, at.parts)
    known = np.flatnonzero(~np.isnan(values) & (weights > 0))
    order = known[np.argsort(values[known])]
    current_watch().check()
    values, weights = values[order], weights[order]
    below, total = np.cumsum(weights)[:-1], weights.sum()
    least = max(job.min_leaf, min(0.1 * total / job.classes, MOST_ASKED_OF_A_SIDE)) - TOLERANCE
    parted = values[:-1] + job.apart[-1 - job.line[column]] < values[1:]
    places = np.flatnonzero(parted & (below >= least) & (total - below >= least)).astype(np.int32)
    return values, grower.weights.y[at.rows[order]], weights, places


def gain_ratio_curve(grower: Grower, at: NodeRows, column: int) -> tuple[Floats, Floats]:
    if grower.job.line[column] >= 0:
        return np.empty(0), np.empty(0)
    values, y, weights, places = _allowed_cuts(grower, at, column)
    if not len(places):
        return np.empty(0), np.empty(0)
    whole, known, below = (
        grower.weights.at(at.rows, at.parts).sum(),
        weights.sum(),
        np.cumsum(weights)[places],
    )
    sides = _bits(below) + _bits(known - below)
    gain = _bits(known) - sides - math.log2(len(places))
    for code in one_by_one(np.unique(y)):
        own = np.cumsum(weights * (y == code))
        gain += _bits(own[places]) + _bits(own[-1] - own[places]) - _bits(own[-1])
    current_watch().check()
    is_date = grower.training.data.schema.predictors[column].kind is Kind.DATETIME
    cuts = thresholds(values[places], values[places + 1], np.full(len(places), is_date))
    return cuts, np.maximum(gain, 0) / (_bits(whole) - sides - _bits(whole - known))


def _charge(grower: Grower, at: NodeRows, split: Split, groups: int) -> tuple[float, str]:
    """The bits that it takes to name a split among those that its column offers, and what those are."""
    job = grower.job
    if job.line[split.column] < 0:
        cuts = len(_allowed_cuts(grower, at, split.column)[3])
        return math.log2(max(cuts, 1)) * (split.fan - 1), f"1 of {amount(cuts)} cuts"
    values = job.x[split.column][at.rows[grower.weights.at(at.rows, at.parts) > 0]]
    levels = len(np.unique(values[~np.isnan(values)]))
    ways = log_groupings(job.partitions, levels, groups, False, False) if job.groups_levels else 0.0
    return ways / math.log(2), f"{counted(groups, 'group')} of {counted(levels, 'level')}"


def gain_ratio_arithmetic(grower: Grower, at: NodeRows, split: Split) -> Arithmetic:
    table = _table(grower, at, branches_of(grower.training.data, at.rows, split), split.fan)
    sizes, whole = table[:-1].sum(axis=1), float(table.sum()) or 1.0
    known, entropies = float(sizes.sum()), impurity(table[:-1], "entropy")
    before, after = (
        float(impurity(table[:-1].sum(axis=0), "entropy")),
        float(sizes @ entropies) / (known or 1),
    )
    charge, choice = _charge(grower, at, split, int(np.count_nonzero(sizes)))
    gain = max(before - after, 0) * known / whole - charge / whole
    spread = float(impurity(table.sum(axis=1), "entropy"))
    terms = [f"{amount(n)}/{amount(known)} × {e:.3f}" for n, e in zip(sizes, entropies, strict=True) if n > 0]
    if len(terms) > _MOST_TERMS:
        terms[_MOST_TERMS - 1 :] = [f"{len(terms) - _MOST_TERMS + 1:,} more branches"]
    worked = f"{before:.3f} − {after:.3f}"
    worked = f"({worked}) × {amount(known)}/{amount(whole)} with a value" if table[-1].any() else worked
    worked += f" − {charge / whole:.3f} for choosing {choice}" if charge else ""
    lines = [
        f"Entropy {before:.3f} → {after:.3f}" + (f" = {' + '.join(terms)}" if terms else ""),
        f"Gain {gain:.3f} = {worked}",
        f"Ratio = gain ÷ split information {spread:.3f}",
    ]
    lines += ["Rows are weighted by the costs."] * (grower.weights.costs is not None)
    return Arithmetic(f"Gain ratio {max(gain, 0) / spread if spread else 0:.3f}", tuple(lines))


def chi_square(table: Floats) -> tuple[float, int]:
    """Pearson's statistic and its degrees of freedom, leaving out empty branches and absent classes."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if not table.size:
        return 0.0, 0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(((table - expected) ** 2 / expected).sum()), (table.shape[0] - 1) * (table.shape[1] - 1)


def _by_bin(grower: Grower, at: NodeRows, column: int) -> Floats:
    """[level or bin, class] weights; missing values come last."""
    categories = grower.job.categories
    return _table(grower, at, categories.codes[column][at.rows].astype(np.int32), categories.levels[column])


def _log_multiplier(grower: Grower, by_bin: Floats, column: int, groups: int) -> float:
    job, levels = grower.job, int(by_bin.any(axis=1).sum())
    ordered, floating = bool(job.kinds[column] != UNORDERED), bool(by_bin[-1].any())
    return log_groupings(job.partitions, levels, groups, ordered, floating) if job.bonferroni else 0.0


def chi_square_test(grower: Grower, at: NodeRows, split: Split) -> tuple[float, int, float, float]:
    """The statistic, its degrees of freedom, and the natural logarithms of its p-value and of the multiplier."""
    table = _table(grower, at, branches_of(grower.training.data, at.rows, split), split.fan)
    table[table[:-1].sum(axis=1).argmax()] += table[-1]
    statistic, freedom = chi_square(table[:-1])
    groups = int(table[:-1].any(axis=1).sum())
    multiplier = _log_multiplier(grower, _by_bin(grower, at, split.column), split.column, groups)
    return statistic, freedom, log_p_value(statistic, freedom), multiplier


def chi_square_curve(grower: Grower, at: NodeRows, column: int) -> tuple[Floats, Floats]:
    """The two-way splits at the edges of a number's bins, each with missing values on its better side."""
    if grower.training.data.schema.predictors[column].kind.has_levels:
        return np.empty(0), np.empty(0)
    by_bin = _by_bin(grower, at, column)
    bins, below = np.flatnonzero(by_bin[:-1].any(axis=1))[:-1], np.cumsum(by_bin[:-1], axis=0)
    scores = [
        max(
            -log_p_value(*chi_square(np.array([low, by_bin.sum(axis=0) - low])))
            for low in (own, own + by_bin[-1])
        )
        for own in below[bins]
    ]
    adjusted = floats(scores) - _log_multiplier(grower, by_bin, column, 2)
    return grower.job.edges[column, bins], np.maximum(adjusted, 0) / math.log(10)


def _power_text(logarithm: float) -> str:
    """A number given by its natural logarithm, which may be beyond the range of a float."""
    if abs(logarithm) < 600:
        return figure(math.exp(logarithm), 3)
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{10**rest:.3g}e{exponent:+.0f}"


def chi_square_arithmetic(grower: Grower, at: NodeRows, split: Split) -> Arithmetic:
    statistic, freedom, log_p, multiplier = chi_square_test(grower, at, split)
    degrees = counted(freedom, "degree of freedom", "degrees of freedom")
    lines = [f"Σ (observed − expected)² ÷ expected = {figure(statistic)}, with {degrees}"]
    if multiplier:
        lines.append(
            f"p = {_power_text(log_p)} × {_power_text(multiplier)} ways to group the values (Bonferroni)"
        )
    headline = f"Chi-square {figure(statistic)}, p = {_power_text(min(log_p + multiplier, 0))}"
    return Arithmetic(headline, tuple(lines))
