"""A tree's rules, as text and as a table."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from treeviz.engine.data.dataset import Task
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import (
    Condition,
    RuleWriter,
    branch_condition,
    condition_of,
    condition_text,
    intersect,
)
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, Test
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch, current_watch, paced, stretches
from treeviz.engine.wording import counted, percent


def leaf_rules(tree: Tree, watch: Watch | None = None) -> Iterator[tuple[int, list[Condition]]]:
    """Each leaf with its `rule_of`, in one pass over the tree."""
    above: list[dict[int, Condition]] = [{}]
    watch = watch or current_watch()
    for node in range(len(tree)):
        watch.check()
        if node:
            del above[tree.depth[node] :]
            rule, new = above[-1], condition_of(tree, node)
            above.append(rule | {new.column: intersect(rule[new.column], new) if new.column in rule else new})
        if tree.is_leaf[node]:
            yield node, list(above[-1].values())


def support_text(model: TreeModel, node: int) -> str:
    """ "95% of 3,900 rows", or "mean of 40 rows"."""
    rows = counted(model.tree.n[node], "row")
    if model.tree.weight[node] == 0:
        return "no training rows"
    if model.schema.task is Task.REGRESSION:
        return f"mean of {rows}"
    return f"{percent(model.tree.counts[node, model.predictions[node]] / model.tree.weight[node])} of {rows}"


def long_texts(texts: list[str]) -> pa.Array:
    """Converted a few at a time, since that holds the GIL."""
    return pa.concat_arrays(
        [pa.array(texts[part], pa.string()) for part in stretches(len(texts) or 1, 2_000)]
    )


def rules_table(
    model: TreeModel, names: Mapping[int, str] | None = None, watch: Watch | None = None
) -> pa.Table:
    """One row for each leaf. `names` are those that the analyst gave to nodes."""
    tree, classes, leaves = model.tree, model.schema.classes, model.tree.leaves
    predictions, writer = model.predictions[leaves], RuleWriter(model.schema)
    columns = {
        "leaf": leaves,
        **({"name": [names.get(leaf) for leaf in leaves.tolist()]} if names else {}),
        "rule": long_texts([writer.text(rule) for _, rule in leaf_rules(tree, watch)]),
        "prediction": [classes[code] for code in predictions] if classes else predictions,
        "rows": tree.n[leaves],
        **{f"p_{name}": tree.output[leaves, code] for code, name in enumerate(classes)},
    }
    return pa.table(columns)


def unplaced_texts(model: TreeModel) -> Iterator[str]:
    """For each split that cannot place every value, what becomes of the others."""
    tree, fields = model.tree, model.schema.predictors
    for node in paced(np.flatnonzero(~tree.is_leaf).tolist()):
        split, children = tree.split(node), tree.children(node)
        gaps = ["missing"] * (split.missing == NO_BRANCH) + ["another level"] * (split.test is Test.LEVELS)
        if not gaps:
            continue
        ways = [
            f"node {child} if {condition_text(branch_condition(other, branch), fields[other.column])}"
            for other in tree.surrogates(node)
            for branch, child in enumerate(children)
            if branch in (*other.branches, other.missing)
        ]
        fallback = tree.fallback[node]
        ways.append("every branch, by its size" if fallback == SPREAD else f"node {children[fallback]}")
        yield f"Node {node}, {fields[split.column].name} is {' or '.join(gaps)}: {'; else '.join(ways)}"


def rules_pieces(model: TreeModel, names: Mapping[int, str] | None = None) -> Iterator[str]:
    """The rules as text, in whole lines."""
    schema, names, writer = model.schema, names or {}, RuleWriter(model.schema)
    yield f"Rules for {schema.target.name}, one for each of {counted(len(model.tree.leaves), 'leaf', 'leaves')}\n"
    for leaf, rule in leaf_rules(model.tree):
        lines = ["", f"Node {leaf}" + (f": {names[leaf]}" if leaf in names else "")]
        lines += [
            f"  {'and ' if index else 'if  '} {text}" for index, text in enumerate(writer.conditions(rule))
        ]
        lines.append(
            f"  then {schema.target.name} = {model.prediction_text(leaf)}  ({support_text(model, leaf)})\n"
        )
        yield "\n".join(lines)
    for index, text in enumerate(unplaced_texts(model)):
        yield "\nWhere a row goes when a split cannot place its value\n" * (index == 0) + f"  {text}\n"
