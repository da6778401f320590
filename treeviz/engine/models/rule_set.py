"""A model that is an unordered set of rules, which vote."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats, ints
from treeviz.engine.data.dataset import Schema, Task
from treeviz.engine.kernels.classic.rules import Clauses, cover, vote
from treeviz.engine.models.model import Model
from treeviz.engine.tree.conditions import Condition, Levels, Range, rule_text
from treeviz.engine.tree.split import starts
from treeviz.engine.wording import counted, percent


@dataclass(frozen=True, slots=True)
class Rule:
    """Fires when every condition holds. A missing value or a new level meets no condition."""

    conditions: tuple[Condition, ...]  # made by `between` and `among`, one for each column
    n: int  # the training rows that it covers
    counts: tuple[float, ...]  # their weight in each class
    shares: tuple[float, ...]  # its vote: the class shares, pulled toward even where the rows are few


def between(column: int, low: float, high: float) -> Range:
    return Range(column, low, high, low_included=False, high_included=True)


def among(column: int, codes: Collection[int]) -> Levels:
    return Levels(column, frozenset(codes), frozenset(codes))


def clauses_of(rules: Sequence[Sequence[Condition]]) -> Clauses:
    """Rules' conditions as the kernels read them."""
    conditions = [condition for rule in rules for condition in rule]
    bounds: list[tuple[float, float, int]] = []
    admits: list[bool] = []
    for condition in conditions:
        if isinstance(condition, Range):
            bounds.append((condition.low, condition.high, -1))
        else:
            last = max(condition.codes, default=-1)
            bounds.append((-1, last, len(admits)))
            admits += [code in condition.codes for code in range(last + 1)]
    low, high, base = floats(bounds).reshape(-1, 3).T
    return Clauses(
        starts([len(rule) for rule in rules]),
        ints([condition.column for condition in conditions]),
        floats(low),
        floats(high),
        ints(base),
        np.array(admits, np.bool_),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleSet(Model):
    """Answers with the mean shares of the rules that fire, or with `default` if none does."""

    kind = "rule_set"

    rules: tuple[Rule, ...]
    default: Floats
    prior: Floats  # the class shares of all the training rows

    @cached_property
    def _clauses(self) -> Clauses:
        return clauses_of([rule.conditions for rule in self.rules])

    @cached_property
    def shares(self) -> Floats:
        """[rule, class]"""
        return floats([rule.shares for rule in self.rules]).reshape(len(self.rules), len(self.default))

    @cached_property
    def predictions(self) -> Ints:
        """The class that each rule gives when it fires alone."""
        return self.decision.classes(self.shares)

    @cached_property
    def confidence(self) -> Floats:
        return self.shares[np.arange(len(self.rules)), self.predictions]

    @cached_property
    def lift(self) -> Floats:
        """Each rule's confidence, over its class's share of all the training rows."""
        prior = self.prior[self.predictions]
        return np.divide(self.confidence, prior, out=np.full(len(prior), np.nan), where=prior > 0)

    @property
    def default_class(self) -> str:
        return self.schema.classes[self.decision.classes(self.default[None])[0]]

    def outputs(self, x: Floats, rows: Ints | None = None) -> Floats:
        sums, fired, _ = vote(self._clauses, self.shares, x, _all_or(rows, x))
        return np.where(fired[:, None] > 0, sums / np.maximum(fired, 1)[:, None], self.default)

    def fired(self, record: Floats) -> list[int]:
        """The rules that a record meets."""
        return np.flatnonzero(vote(self._clauses, self.shares, record[:, None], ints([0]))[2]).tolist()

    def covered(self, rule: int | None, x: Floats) -> Ints:
        """The rows of `x` that meet a rule or, for None, that meet no rule."""
        if rule is None:
            return ints(np.flatnonzero(vote(self._clauses, self.shares, x, _all_or(None, x))[1] == 0))
        return cover(self._clauses, rule, x, _all_or(None, x))

    @property
    def used_columns(self) -> list[int]:
        return np.unique(self._clauses.column).tolist()

    def rule_text(self, rule: int) -> str:
        return rule_text(list(self.rules[rule].conditions), self.schema)

    def describe(self, rule: int) -> str:
        """ "Rule 1: if age ≤ 30 then stays (120 rows, confidence 93%)"."""
        return (
            f"Rule {rule + 1}: if {self.rule_text(rule)} then {self.schema.classes[self.predictions[rule]]} "
            f"({counted(self.rules[rule].n, 'row')}, confidence {percent(self.confidence[rule])})"
        )

    def text(self) -> str:
        lines = [*map(self.describe, range(len(self.rules))), f"If no rule fires: {self.default_class}"]
        return "\n".join([*lines, "Where several rules fire, their class shares are averaged.", ""])

    def summary(self) -> str:
        return counted(len(self.rules), "rule")

    def facts(self) -> dict[str, Any]:
        rules = [
            {
                "conditions": self.rule_text(index),
                "prediction": self.schema.classes[self.predictions[index]],
                "n": rule.n,
                "counts": dict(zip(self.schema.classes, rule.counts, strict=True)),
                "confidence": float(self.confidence[index]),
            }
            for index, rule in enumerate(self.rules)
        ]
        return {"rules": rules, "default": self.default_class}

    def body(self) -> dict[str, Any]:
        rules = [_SavedRule([*map(_saved, r.conditions)], r.n, r.counts, r.shares) for r in self.rules]
        return msgspec.to_builtins(_Saved(rules, self.default.tolist(), self.prior.tolist()))

    @classmethod
    def from_body(cls, body: Mapping[str, Any], **common: Any) -> Self:
        saved, schema = msgspec.convert(body, _Saved), common["schema"]
        shares = [saved.default, saved.prior, *(rule.shares for rule in saved.rules)]
        for by_class in [*shares, *(rule.counts for rule in saved.rules)]:
            if len(by_class) != len(schema.classes) or not all(0 <= value < math.inf for value in by_class):
                raise ValueError("its rules do not match its classes")
        if schema.task is not Task.CLASSIFICATION or any(abs(sum(line) - 1) > 1e-6 for line in shares):
            raise ValueError("its rules' class shares do not add up to 1")
        rules = tuple(
            Rule(tuple(_loaded(part, schema) for part in rule.conditions), rule.n, rule.counts, rule.shares)
            for rule in saved.rules
        )
        return cls(rules=rules, default=floats(saved.default), prior=floats(saved.prior), **common)


def _all_or(rows: Ints | None, x: Floats) -> Ints:
    return np.arange(x.shape[1], dtype=np.int32) if rows is None else rows


class _SavedCondition(msgspec.Struct, omit_defaults=True):
    column: int
    above: float | None = None
    at_most: float | None = None
    levels: list[int] | None = None


class _SavedRule(msgspec.Struct):
    conditions: list[_SavedCondition]
    n: int
    counts: tuple[float, ...]
    shares: tuple[float, ...]


class _Saved(msgspec.Struct):
    rules: list[_SavedRule]
    default: list[float]
    prior: list[float]


def _saved(condition: Condition) -> _SavedCondition:
    if isinstance(condition, Levels):
        return _SavedCondition(condition.column, levels=sorted(condition.codes))
    above, at_most = (None if math.isinf(bound) else bound for bound in (condition.low, condition.high))
    return _SavedCondition(condition.column, above, at_most)


def _loaded(saved: _SavedCondition, schema: Schema) -> Condition:
    if not 0 <= saved.column < len(schema.predictors):
        raise ValueError("a rule names no column")
    field = schema.predictors[saved.column]
    if field.kind.has_levels != (saved.levels is not None):
        raise ValueError(f"a rule's condition does not suit “{field.name}”")
    if saved.levels is None:
        low = -math.inf if saved.above is None else saved.above
        return between(saved.column, low, math.inf if saved.at_most is None else saved.at_most)
    if not all(0 <= code < len(field.levels) for code in saved.levels):
        raise ValueError(f"a rule names no level of “{field.name}”")
    return among(saved.column, saved.levels)


MODEL = RuleSet
