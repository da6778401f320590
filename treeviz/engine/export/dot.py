"""A tree in Graphviz's DOT language."""

import textwrap
from collections.abc import Mapping

from treeviz.engine.export.rules import support_text
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import condition_of, condition_text
from treeviz.engine.watch import paced

# Graphviz reads backslash escapes and HTML entities even in a quoted label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\r": "", "\0": ""})
_WIDTH = 36  # characters in a line of a label
_LONGEST = 1_000  # characters in one quoted piece; Graphviz refuses a very long one


def _wrapped(line: str) -> list[str]:
    if 0 < len(line) <= _WIDTH:
        return [line]
    return textwrap.wrap(line, _WIDTH, replace_whitespace=False, break_on_hyphens=False)


def _label(*lines: str, margin: str = "") -> str:
    text = "\n".join(margin + part + margin for line in lines for part in _wrapped(line))
    pieces = (text[start : start + _LONGEST] for start in range(0, len(text) or 1, _LONGEST))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in pieces)


def dot_text(model: TreeModel, names: Mapping[int, str] | None = None) -> str:
    tree, fields = model.tree, model.schema.predictors
    lines = [
        "digraph tree {",
        "  graph [ordering=out, nodesep=0.5];",
        '  node [shape=box, style="rounded,filled", fillcolor=white, color=gray60, fontname=Helvetica];',
        "  edge [color=gray60, fontname=Helvetica, fontsize=12];",
    ]
    for node in paced(range(len(tree))):
        card = [
            (names or {}).get(node, f"Node {node}"),
            model.prediction_text(node),
            support_text(model, node),
        ]
        if tree.is_leaf[node]:
            lines.append(f"  {node} [label={_label(*card)}, fillcolor=gray94];")
        else:
            lines.append(f"  {node} [label={_label(*card, f'split on {fields[tree.column[node]].name}')}];")
        if node:
            condition = condition_of(tree, node)
            label = _label(condition_text(condition, fields[condition.column], named=False), margin="  ")
            width = 1 + 5 * tree.n[node] / (tree.n[0] or 1)
            lines.append(f"  {tree.parent[node]} -> {node} [label={label}, penwidth={width:.1f}, dir=none];")
    return "\n".join([*lines, "}\n"])
