"""Hand edits, which name columns and levels by their text so that they outlive a change of predictors."""

from dataclasses import dataclass

from treeviz.engine.data.dataset import Schema
from treeviz.engine.data.table import Kind
from treeviz.engine.errors import TreevizError
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.split import NO_BRANCH, Split, Test
from treeviz.engine.tree.tree import Origin, Stop, Tree


@dataclass(frozen=True, slots=True)
class NamedSplit:
    column: str
    kind: Kind
    test: Test
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    missing: int = NO_BRANCH

    @staticmethod
    def of(split: Split, schema: Schema) -> "NamedSplit":
        field = schema.predictors[split.column]
        coded = split.groups() if split.test is Test.LEVELS else ()
        groups = tuple(tuple(field.levels[code] for code in group) for group in coded)
        return NamedSplit(field.name, field.kind, split.test, split.cuts, groups, split.missing)

    @property
    def fan(self) -> int:
        return max(len(self.groups) if self.test is Test.LEVELS else len(self.cuts) + 1, self.missing + 1)

    def bound(self, schema: Schema) -> Split:
        """The split in the terms of a schema."""
        for column, field in enumerate(schema.predictors):
            if field.name != self.column:
                continue
            if self.test is not Test.LEVELS and field.kind is self.kind:
                return Split.at(column, *self.cuts, test=self.test, missing=self.missing)
            if self.test is Test.LEVELS and field.kind.has_levels:
                codes = {level: code for code, level in enumerate(field.levels)}
                groups = [[codes[level] for level in group if level in codes] for group in self.groups]
                split = Split.among(column, groups, self.missing)
                if split.fan == self.fan:
                    return split
        raise TreevizError(
            f"A split kept by hand uses “{self.column}”, which would no longer be a predictor with the same "
            "type and levels. Release the edits first: right-click the top node."
        )


@dataclass(frozen=True, slots=True)
class Edit:
    """What the analyst fixed at one node. Each of the node's ancestors has an edit with a split."""

    path: tuple[int, ...]  # the branches from the root
    split: NamedSplit | None = None
    by_hand: bool = False  # with no split, this makes the node a leaf
    name: str = ""
    note: str = ""


def top_of(edits: tuple[Edit, ...], schema: Schema) -> Tree | None:
    """The fixed top that a learner grows on from, as in `Training.top`."""
    by_path = {edit.path: edit for edit in edits if edit.split or edit.by_hand}
    if () not in by_path:
        return None
    counts = [0.0] * max(len(schema.classes), 1)
    nodes: list[Node] = []
    waiting: list[tuple[int, tuple[int, ...]]] = [(-1, ())]
    while waiting:
        parent, path = waiting.pop()
        edit = by_path.get(path, Edit(path))
        split = edit.split.bound(schema) if edit.split else None
        origin = Origin.BY_HAND if edit.by_hand else Origin.PINNED if split else Origin.GROWN
        nodes.append(
            Node(parent, counts, split, stop=Stop.BY_HAND if edit.by_hand else Stop.EMPTY, origin=origin)
        )
        waiting += [
            (len(nodes) - 1, (*path, branch)) for branch in reversed(range(split.fan if split else 0))
        ]
    return build(nodes)


def edited_nodes(edits: tuple[Edit, ...], tree: Tree) -> dict[int, Edit]:
    """The edits by node, for a tree that was grown with them."""
    nodes = {(): 0}  # type: dict[tuple[int, ...], int]
    found = {}
    for edit in sorted(edits, key=lambda edit: len(edit.path)):
        if edit.path:
            parent = nodes.get(edit.path[:-1])
            if parent is None or edit.path[-1] >= tree.fan[parent]:
                continue
            nodes[edit.path] = tree.children(parent)[edit.path[-1]]
        found[nodes[edit.path]] = edit
    return found
