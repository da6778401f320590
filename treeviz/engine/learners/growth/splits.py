"""From the kernels' choices to the splits that a tree stores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treeviz.engine.arrays import Ints, ints
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.table import Kind
from treeviz.engine.errors import TreevizError
from treeviz.engine.kernels.growth.scoring import CHOICE, Records
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.thresholds import thresholds
from treeviz.engine.tree.split import SplitTable, Test, batches, starts

MOST_LISTED_LEVELS = 50_000_000  # in all of a tree's splits, at 12 bytes each
_NO_PICKS = np.empty(0, np.int32)


class Chosen(NamedTuple):
    """Choices, and the picks that those which part levels two ways index."""

    choices: Records
    picks: Ints

    @staticmethod
    def joined(parts: Sequence["Chosen"]) -> "Chosen":
        choices = joined_records([part.choices for part in parts], CHOICE)
        sizes = [len(part.picks) for part in parts]
        if not any(sizes):
            return Chosen(choices, _NO_PICKS)
        choices["place"] += starts(sizes)[:-1].repeat([len(part.choices) for part in parts])
        return Chosen(choices, np.concatenate([part.picks for part in parts]))


def joined_records(parts: Sequence[Records], dtype: np.dtype[np.void]) -> Records:
    """As `np.concatenate`, which on records is slow and holds the GIL."""
    return np.concatenate([np.empty(0, np.uint8), *(part.view(np.uint8) for part in parts)]).view(dtype)


def _column_facts(data: Dataset) -> Ints:
    """For each predictor: its levels, and whether it is a date."""
    return ints(
        [(len(field.levels), field.kind is Kind.DATETIME) for field in data.schema.predictors]
    ).reshape(-1, 2)


def _too_many_levels(name: str) -> TreevizError:
    return TreevizError(
        f"Each split on “{name}” lists its levels, and this tree would list over {MOST_LISTED_LEVELS:,}. "
        "Lower the deepest level, read the column as numbers, or switch it off."
    )


def split_table(problem: Problem, chosen: Chosen) -> SplitTable:
    choices, data = chosen.choices, problem.data
    column = choices["column"].astype(np.int32)
    low, high = data.x[column, choices["low_row"]], data.x[column, choices["high_row"]]
    levels, is_date = data.prepared("column facts", lambda: _column_facts(data)).take(column, axis=0).T
    numeric, by_level = levels == 0, choices["by_level"] > 0
    is_cut = numeric & (low < high)
    picked = by_level & (not problem.categories.multiway)
    lengths = np.where(picked, choices["count"], levels + numeric + is_cut)
    if lengths.sum() > MOST_LISTED_LEVELS:
        raise _too_many_levels(data.predictors[np.bincount(column, lengths).argmax()].name)
    key_start, ordered = starts(lengths), ~(numeric | by_level)
    middle = np.where(low < high, (low + high) / 2, np.inf) if ordered.any() else None
    keys, branches = np.empty(key_start[-1]), np.empty(key_start[-1], np.int32)
    for splits, span in batches(key_start):
        owner = np.arange(splits.start, splits.stop).repeat(lengths[splits])
        key, branch = keys[span], branches[span]
        # To begin with, each key is a level with a branch of its own.
        branch[:] = np.arange(span.start, span.stop, dtype=np.int32) - key_start[owner]
        key[:] = np.where(numeric[owner], np.inf, branch)
        if middle is not None:
            own = ordered[owner]
            branch[own] = key[own] >= middle[owner[own]]
        if len(chosen.picks):
            own = picked[owner].nonzero()[0]
            picks = chosen.picks[choices["place"][owner[own]] + branch[own]] + (owner[own] << 32)
            picks.sort()
            key[own], branch[own] = (picks & 0xFFFFFFFF) >> 1, picks & 1
        if problem.surrogates:
            branch ^= choices["low_branch"][owner].astype(np.int32)
    keys[key_start[:-1][is_cut]] = thresholds(low[is_cut], high[is_cut], is_date[is_cut] > 0)
    test = np.where(numeric, np.int8(Test.BELOW), np.int8(Test.LEVELS))
    missing, gain = choices["missing"].astype(np.int32), choices["gain"].copy()
    return SplitTable(column, test, missing, gain, key_start, keys, branches)
