"""What follows from the parents of nodes that are numbered in preorder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.engine.arrays import Ints, ints
from treeviz.engine.kernels import shape


@dataclass(frozen=True, eq=False)
class Preorder:
    """A subtree is the range `node:end[node]`."""

    parent: Ints  # -1 for the root

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def _shape(self) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        return shape.measure(self.parent)

    @property
    def depth(self) -> Ints:
        return self._shape[0]

    @property
    def size(self) -> Ints:
        """The number of nodes in each node's subtree."""
        return self._shape[1]

    @cached_property
    def end(self) -> Ints:
        return ints(np.arange(len(self)) + self.size)

    @property
    def branch(self) -> Ints:
        """Which branch of its parent each node is."""
        return self._shape[2]

    @property
    def fan(self) -> Ints:
        """Each node's number of children."""
        return self._shape[3]

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        return np.flatnonzero(self.end[: node + 1] > node).tolist()

    def visible(self, root: int = 0, depth: int | None = None, folded: Sequence[int] = ()) -> Ints:
        """The nodes under `root`, at most `depth` levels down, that no folded node hides."""
        nodes = np.arange(root, root + self.size[root], dtype=np.int32)
        reach = np.zeros(len(nodes) + 1, np.int32)
        closed = ints([node for node in folded if root <= node <= nodes[-1]])
        reach[closed + 1 - root] = closed + self.size[closed]
        keep = np.maximum.accumulate(reach[:-1]) <= nodes
        if depth is not None:
            keep &= self.depth[nodes] <= self.depth[root] + depth
        return nodes[keep]
