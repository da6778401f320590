"""Long split tables are worked on in batches, which must not show in any result."""

import numpy as np
import pytest

from tests.engine.learners.growth.samples import assert_same_tree, dataset, fit, levels, random_dataset
from treeviz.engine.data.table import Kind
from treeviz.engine.errors import TreevizError
from treeviz.engine.learners.growth import splits
from treeviz.engine.tree import split
from treeviz.engine.tree.identity import path_keys


@pytest.mark.parametrize("size", [1, 4, 1000])
@pytest.mark.parametrize("lengths", [[], [0, 0], [0, 3, 0, 0, 9, 1, 4, 0], [12]])
def test_ranges_are_spread_and_gathered_whole(monkeypatch, size, lengths):
    monkeypatch.setattr(split, "_BATCH", size)
    start, values = split.starts(lengths), np.arange(len(lengths))
    assert split.spread(values, start).tolist() == [v for v in values for _ in range(lengths[v])]
    _, old = split.gather(start, values[::-1])
    assert old.tolist() == [place for v in values[::-1] for place in range(start[v], start[v + 1])]


@pytest.mark.parametrize(
    ("algorithm", "given"), [("cart", {"missing": "surrogate"}), ("hunt", {"multiway": True}), ("c45", {})]
)
def test_a_tree_and_its_nodes_keys_do_not_depend_on_the_batches(monkeypatch, algorithm, given):
    data = random_dataset(3, 400, 3, missing=0.2)
    whole = fit(data, algorithm, **given).tree
    keys = path_keys(whole, data.schema)
    monkeypatch.setattr(split, "_BATCH", 7)
    assert len(list(split.batches(whole.splits.key_start))) > 3
    batched = fit(data, algorithm, **given).tree
    assert_same_tree(whole, batched)
    assert path_keys(batched, data.schema).tolist() == keys.tolist()


def test_a_tree_that_would_list_too_many_levels_is_refused(monkeypatch):
    monkeypatch.setattr(splits, "MOST_LISTED_LEVELS", 1000)
    data = dataset(levels([0, 1] * 50), levels(range(100), kind=Kind.ORDERED))
    with pytest.raises(TreevizError, match=r"“x0” lists its levels.*over 1,000"):
        fit(data)
    assert len(fit(data, max_depth=3).tree) > 1
