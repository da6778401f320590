"""A tree's routing as conditions and nested choices, in any language that a `Dialect` spells."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from treeviz.engine.data.dataset import Schema
from treeviz.engine.data.table import Field
from treeviz.engine.tree.conditions import Condition, Levels, Range, Takes, branch_condition
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, Split, Test
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import paced


class Dialect(ABC):
    """Writes conditions that hold exactly when a row takes a branch.

    A comparison with a missing value must not hold, as with SQL's NULL and with NaN. Nothing is negated.
    """

    both: str
    either: str
    always: str
    never: str

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    @abstractmethod
    def missing(self, field: Field, holds: bool = True) -> str: ...

    @abstractmethod
    def compare(self, field: Field, operator: str, bound: float) -> str: ...

    @abstractmethod
    def among(self, field: Field, codes: Sequence[int]) -> str: ...

    @abstractmethod
    def outside(self, field: Field, codes: Sequence[int]) -> str:
        """A level that is not missing, and is none of these."""

    @abstractmethod
    def first_of(self, cases: Sequence[tuple[str, bool]], otherwise: bool) -> str:
        """A condition that has the verdict of the first case that holds."""

    def any_of(self, conditions: Iterable[str]) -> str:
        return f" {self.either} ".join(c for c in conditions if c != self.never) or self.never

    def condition(self, condition: Condition) -> str:
        field = self.schema.predictors[condition.column]
        if isinstance(condition, Range):
            parts = [] if condition.is_empty else [self._range(condition, field)]
        elif condition.others >= Takes.BY_DEFAULT:
            rest = sorted(condition.known - condition.codes)
            parts = [self.outside(field, rest) if rest else self.missing(field, False)]
        else:
            parts = [self.among(field, sorted(condition.codes))] if condition.codes else []
        return self.any_of(parts + [self.missing(field)] * (condition.missing >= Takes.BY_DEFAULT))

    def _range(self, span: Range, field: Field) -> str:
        parts = []
        if span.low > -math.inf:
            parts.append(self.compare(field, ">=" if span.low_included else ">", span.low))
        if span.high < math.inf:
            parts.append(self.compare(field, "<=" if span.high_included else "<", span.high))
        return f" {self.both} ".join(parts) or self.missing(field, False)

    def _whole(self, split: Split, placed: bool) -> str:
        """That the split can place the value, or that it cannot."""
        missing = Takes.YES if (split.missing != NO_BRANCH) == placed else Takes.NO
        if split.test is not Test.LEVELS:
            low = -math.inf if placed else math.inf
            return self.condition(Range(split.column, low, -low, missing=missing))
        known = frozenset(map(int, split.keys))
        codes, others = (known, Takes.NO) if placed else (frozenset[int](), Takes.YES)
        return self.condition(Levels(split.column, codes, known, others, missing))

    def takes(self, tree: Tree, node: int, branch: int) -> str:
        """That a row at a node goes down this branch alone."""
        split, surrogates = tree.split(node), tree.surrogates(node)
        by_default = bool(tree.fallback[node] == branch)
        if not surrogates:
            return self.condition(branch_condition(split, branch, Takes.YES if by_default else Takes.NO))
        cases = []
        for each in (split, *surrogates):
            cases += [
                (self.condition(branch_condition(each, branch)), True),
                (self._whole(each, True), False),
            ]
        while cases and cases[-1][1] == by_default:
            cases.pop()
        return self.first_of(cases, by_default)

    def spreads(self, tree: Tree, node: int) -> str:
        """That a row at a node goes down every branch."""
        if tree.fallback[node] != SPREAD:
            return self.never
        splits = [tree.split(node), *tree.surrogates(node)]
        if len(splits) == 1:
            return self._whole(splits[0], False)
        return self.first_of([(self._whole(split, True), False) for split in splits], True)


def spreads_rows(tree: Tree) -> bool:
    return bool((tree.fallback[~tree.is_leaf] == SPREAD).any())


def main_children(tree: Tree) -> list[int]:
    """For each node the child whose branch needs most nesting, or -1.

    Code that nests only the other branches is at most log2(leaves) deep, however deep the tree is.
    """
    main, nesting = [-1] * len(tree), [0] * len(tree)
    for node in paced(reversed(range(len(tree)))):
        if children := tree.children(node):
            *others, main[node] = sorted(children, key=nesting.__getitem__)
            nesting[node] = max([nesting[main[node]], *(nesting[child] + 1 for child in others)])
    return main


class Move(Enum):
    ENTER = auto()  # if the row takes the edge into `node`, go on with the clauses up to the matching ANSWER
    SPREAD = auto()  # if the row goes down every branch of `node`, no one leaf answers
    ANSWER = auto()  # the leaf `node` answers, which closes the latest ENTER


@dataclass(frozen=True, slots=True)
class Clause:
    move: Move
    node: int
    condition: str = ""


def clauses(tree: Tree, dialect: Dialect) -> Iterator[Clause]:
    """The tree as tests in order, where the first that holds decides."""
    return paced(_clauses(tree, dialect))


def _clauses(tree: Tree, dialect: Dialect) -> Iterator[Clause]:
    main = main_children(tree)
    waiting: list[Clause | int] = [0]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Clause):
            yield item
        elif tree.is_leaf[item]:
            yield Clause(Move.ANSWER, item)
        else:
            if (spreads := dialect.spreads(tree, item)) != dialect.never:
                yield Clause(Move.SPREAD, item, spreads)
            waiting.append(main[item])
            for branch, child in reversed(list(enumerate(tree.children(item)))):
                if child != main[item]:
                    waiting += [child, Clause(Move.ENTER, child, dialect.takes(tree, item, branch))]
