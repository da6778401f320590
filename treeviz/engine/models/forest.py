"""A random forest: the mean of many trees' outputs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, overload
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats
from treeviz.engine.models.model import Decision, Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.packed import PackedTree
from treeviz.engine.tree.storage import tree_from_json, tree_to_json
from treeviz.engine.watch import Watch, current_watch
from treeviz.engine.wording import counted, figure, percent

_CELLS = 250_000  # of the rows that go through all the trees together, while they are in the cache

# A member stays the same object while the forest grows, so that its picture need not be laid out again.
_IN_USE: WeakValueDictionary[tuple[PackedTree, Decision], TreeModel] = WeakValueDictionary()


@dataclass(frozen=True, eq=False, kw_only=True)
class Forest(Model):
    kind = "forest"

    trees: tuple[PackedTree, ...]
    oob_curve: Floats  # the out-of-bag error of the first 1, 2, … trees; NaN while no row is out of bag
    seed: int  # gives each tree's bootstrap sample again

    @property
    def oob_error(self) -> float:
        """The error rate or the mean squared error, each row judged by the trees that did not see it."""
        return float(self.oob_curve[-1])

    def outputs(self, x: Floats, rows: Ints | None = None) -> Floats:
        x, chosen = floats(x), np.arange(x.shape[1], dtype=np.int32) if rows is None else rows
        total = np.zeros((len(chosen), max(len(self.schema.classes), 1)))
        blocks = max(round(len(chosen) / max(_CELLS // max(len(x), 20), 1_000)), 1)
        size = len(chosen) // blocks + 1

        def add(start: int, _: Watch) -> None:
            block, sums = x.take(chosen[start : start + size], axis=1), total[start : start + size]
            some = np.arange(len(sums), dtype=np.int32)
            for tree in self.trees:
                tree.add_output(tree.leaves(block, some), sums)

        current_watch().map(add, range(0, len(chosen), size))
        return total / len(self.trees)

    @property
    def used_columns(self) -> list[int]:
        used = np.zeros(len(self.schema.predictors) + 1, np.bool_)
        for tree in self.trees:
            used[tree.column] = True  # a leaf's -1 marks the spare last place
            if used[:-1].all():
                break
        return np.flatnonzero(used[:-1]).tolist()

    @property
    def members(self) -> Sequence[TreeModel]:
        return _Members(self)

    @property
    def nbytes(self) -> int:
        return sum(tree.nbytes for tree in self.trees)

    def summary(self) -> str:
        size, error = counted(len(self.trees), "tree"), self.oob_error
        if math.isnan(error):
            return size
        score = f"error {percent(error, 1)}" if self.schema.classes else f"RMSE {figure(math.sqrt(error), 3)}"
        return f"{size}  ·  out-of-bag {score}"

    def facts(self) -> dict[str, Any]:
        return {"n_trees": len(self.trees), "oob_error": self.oob_error}

    def body(self) -> dict[str, Any]:
        # Each tree is encoded on its own: as Python lists, all of them would take twenty times the memory.
        trees = [msgspec.Raw(msgspec.json.encode(tree_to_json(tree.unpack()))) for tree in self.trees]
        curve = [None if math.isnan(error) else error for error in self.oob_curve.tolist()]
        return {"seed": self.seed, "oob_curve": curve, "trees": trees}

    @classmethod
    def from_body(cls, body: Mapping[str, Any], **common: Any) -> Self:
        curve = floats(msgspec.convert(body["oob_curve"], list[float | None]))
        if not len(curve) or len(curve) != len(body["trees"]) or (curve < 0).any():
            raise ValueError("its out-of-bag errors do not match its trees")
        trees = tuple(PackedTree(tree_from_json(tree, common["schema"])) for tree in body["trees"])
        return cls(trees=trees, oob_curve=curve, seed=msgspec.convert(body["seed"], int), **common)


@dataclass(frozen=True, eq=False)
class _Members(Sequence[TreeModel]):
    """Unpacks a tree when it is asked for."""

    forest: Forest

    def __len__(self) -> int:
        return len(self.forest.trees)

    @overload
    def __getitem__(self, index: int) -> TreeModel: ...
    @overload
    def __getitem__(self, index: slice) -> list[TreeModel]: ...
    def __getitem__(self, index: int | slice) -> TreeModel | list[TreeModel]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        forest = self.forest
        key = forest.trees[index], forest.decision
        if (member := _IN_USE.get(key)) is None:
            member = _IN_USE[key] = TreeModel(
                schema=forest.schema,
                algorithm=forest.algorithm,
                settings={name: value for name, value in forest.settings.items() if name != "n_trees"},
                decision=forest.decision,
                tree=forest.trees[index].unpack(),
            )
        return member


MODEL = Forest
