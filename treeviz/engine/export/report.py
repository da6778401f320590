"""What a report says, as blocks that the web page and the PDF both lay out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from treeviz.engine.data.dataset import Task
from treeviz.engine.data.table import Column, Kind
from treeviz.engine.evaluation.cross_validation import Evaluation
from treeviz.engine.evaluation.metrics import measure, metrics_for, positive_class
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.evaluation.pruning_notes import pruning_note
from treeviz.engine.evaluation.scored import Scored, score_rows
from treeviz.engine.export.rules import support_text, unplaced_texts
from treeviz.engine.export.text import model_text
from treeviz.engine.fitting import Fit
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import RuleWriter, rule_of
from treeviz.engine.watch import Watch
from treeviz.engine.wording import amount, counted, figure, listed, percent

MOST_LINES = 200  # of columns or rules; the other exports have no limit
MOST_CLASSES = 12  # in a confusion matrix


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    muted: bool = False


@dataclass(frozen=True, slots=True)
class Grid:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Sequence[int] = ()  # the columns that align right


@dataclass(frozen=True, slots=True)
class Picture:
    """Where the tree is drawn."""


Block: TypeAlias = Heading | Paragraph | Grid | Picture


def report_blocks(
    fit: Fit, evaluation: Evaluation | str, scores: NodeScores | None, watch: Watch
) -> list[Block]:
    """The first block is the title. In place of an evaluation, a text says why there is none."""
    model = fit.model
    blocks: list[Block] = [
        Heading(f"Predicting {model.schema.target.name} in {fit.study.table.name}", 1),
        Paragraph(f"{fit.learner.title}: {model.summary()}. {_verdict(evaluation)}".strip()),
    ]
    if model.members:
        blocks += [Heading("Tree" if isinstance(model, TreeModel) else "The first tree"), Picture()]
    for section in (_results(fit, evaluation), _rules(fit, scores, watch), _data(fit), _settings(fit)):
        for block in section:
            watch.check()
            blocks.append(block)
    return blocks


def _verdict(evaluation: Evaluation | str) -> str:
    if isinstance(evaluation, str):
        return ""
    task = evaluation.data.schema.task
    metric = metrics_for(task)[0]
    found, floor = (measure(metric.name, each.scored()) for each in (evaluation, evaluation.trivial()))
    name, guess = ("RMSE", "the mean") if task is Task.REGRESSION else ("error", "the commonest class")
    return f"Held-out {name} {metric.full_text(found)}, against {metric.text(floor.value)} for always saying {guess}."


def _results(fit: Fit, evaluation: Evaluation | str) -> Iterator[Block]:
    yield Heading("Held-out results")
    sets: dict[str, Scored] = {}
    if isinstance(evaluation, str):
        yield Paragraph(evaluation)
    else:
        sets["Cross-validation"] = evaluation.scored()
        nested = " Each fold chose its own settings." * evaluation.nested
        yield Paragraph(
            f"{evaluation.scheme.title}. Each row is scored by a model that did not see it.{nested}"
        )
        yield from (Paragraph(caveat) for caveat in evaluation.caveats)
    if fit.test is not None and len(test := score_rows(fit.model, fit.test)):
        sets["Test rows"] = test
    if not sets:
        return
    schema = fit.model.schema
    positive = positive_class(fit.data if len(fit.data) else fit.test or fit.data, fit.study.recipe.positive)
    lines = [["Rows", *(f"{np.count_nonzero(np.bincount(scored.rows)):,}" for scored in sets.values())]]
    for metric in metrics_for(schema.task):
        if metric.name != "cost" or fit.model.decision.costs is not None:
            name = f"{metric.label} for {schema.classes[positive]}" if metric.of_one_class else metric.label
            lines.append(
                [name, *(metric.full_text(measure(metric.name, s, positive)) for s in sets.values())]
            )
    yield Grid(["Measure", *sets], lines, range(1, len(sets) + 1))
    yield Paragraph("± is one standard error.", muted=True)
    if 0 < len(schema.classes) <= MOST_CLASSES:
        for title, scored in sets.items():
            yield Heading(f"{title}: what was said of each class", 3)
            named = zip((*schema.classes, "a class not in training"), scored.confusion, strict=False)
            head = ["True class", *(f"said {name}" for name in schema.classes)]
            yield Grid(head, [[name, *map(amount, line)] for name, line in named], range(1, len(head)))


def _rules(fit: Fit, scores: NodeScores | None, watch: Watch) -> Iterator[Block]:
    model, shown = fit.model, fit.shown
    if shown is None:
        lines = [line for line in model_text(model).splitlines() if line.strip()]
        yield Heading("Rules" if model.kind == "rule_set" else "Terms")
        yield from map(Paragraph, lines[:MOST_LINES])
        yield from _more(len(lines), "line", "Export the model as text for all of them.")
        return
    tree, regression = shown.tree, model.schema.task is Task.REGRESSION
    yield Heading("Rules" if shown.model is model else "Rules of the first tree")
    largest = sorted(tree.leaves[np.argsort(-tree.n[tree.leaves], kind="stable")[:MOST_LINES]].tolist())
    head = ["Leaf", "Rule", "Prediction", "Training rows"]
    rows, writer = [], RuleWriter(model.schema)
    for leaf in largest:
        watch.check()
        said, support = shown.model.prediction_text(leaf), support_text(shown.model, leaf)
        rows.append([shown.node_name(leaf), writer.text(rule_of(tree, leaf), "\nand "), said, support])
        if scores is not None:
            rows[-1].append(figure(scores.error[leaf], 3) if regression else percent(scores.error[leaf]))
    head += [] if scores is None else ["Held-out RMSE" if regression else "Held-out error"]
    yield Grid(head, rows, (3, 4))
    yield from _more(len(tree.leaves), "rule", "These have the most rows. Export the rules for all of them.")
    if scores is not None:
        yield Paragraph(
            "The splits were chosen with these rows in view, so only test rows give an unbiased error for a leaf.",
            muted=True,
        )
    has_gaps = len(tree.leaves) <= MOST_LINES and any(column.missing.any() for column in fit.data.predictors)
    if has_gaps and (unplaced := list(unplaced_texts(shown.model))):
        yield Heading("Where a row goes when a split cannot place its value", 3)
        yield from (Paragraph(text, muted=True) for text in unplaced)
    edits = [(node, edit) for node, edit in sorted(shown.edits.items()) if edit.by_hand or edit.note]
    if edits:
        yield Heading("Hand edits and notes", 3)
        yield Grid(
            ["Node", "By hand", "Note"],
            [
                [
                    shown.node_name(node),
                    (f"split on {edit.split.column}" if edit.split else "made a leaf") * edit.by_hand,
                    edit.note,
                ]
                for node, edit in edits
            ],
        )


def _more(count: int, noun: str, advice: str) -> Iterator[Block]:
    if count > MOST_LINES:
        yield Paragraph(f"{MOST_LINES} of {counted(count, noun)} are listed. {advice}", muted=True)


def _data(fit: Fit) -> Iterator[Block]:
    table, roles = fit.study.table, fit.study.roles
    yield Heading("Data")
    if not len(table):
        yield Paragraph("This model was fitted elsewhere, on rows that are not at hand.")
        return
    test = "" if fit.test is None else f" and tested on {len(fit.test):,}"
    origin = "" if fit.study.test is None else f" from {fit.study.test.name}"
    size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}"
    yield Paragraph(
        f"{table.name} has {size}. The model was trained on {counted(len(fit.data), 'row')}{test}{origin}."
    )
    yield from (Paragraph(note, muted=True) for note in dict.fromkeys((*table.notes, *fit.data.notes)))
    used = [fit.model.schema.predictors[column].name for column in fit.model.used_columns]
    role = {roles.target: "target"} | dict.fromkeys(used, "predictor")
    role |= {name: "predictor, not used" for name in roles.predictors if name not in role}
    role |= {roles.weight: "weight"} if roles.weight else {}
    role |= {name: "left out" for name in table.names if name not in role}
    rows = [
        [
            name,
            role[name],
            _KINDS[table[name].field.kind],
            _values(table[name]),
            amount(table[name].missing.sum()),
        ]
        for name in list(role)[:MOST_LINES]
    ]
    yield Grid(["Column", "Role", "Type", "Values", "Missing"], rows, (4,))
    yield from _more(len(role), "column", "Those that the model uses come first.")


_KINDS = {
    Kind.NUMERIC: "number",
    Kind.CATEGORICAL: "category",
    Kind.ORDERED: "ordered",
    Kind.DATETIME: "date",
}


def _values(column: Column) -> str:
    field = column.field
    if field.kind.has_levels:
        return listed(field.levels, 4) if len(field.levels) <= 50 else counted(len(field.levels), "level")
    if column.missing.all():
        return ""
    ends = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    return " to ".join(figure(end, 5) if field.kind is Kind.NUMERIC else field.text(end) for end in ends)


def _settings(fit: Fit) -> Iterator[Block]:
    recipe, model = fit.study.recipe, fit.model
    rows = [["Algorithm", fit.learner.title, "algorithm"]]
    for parameter in fit.learner.parameters(model.schema.task):
        if parameter.name in model.settings:
            value = model.settings[parameter.name]
            text = parameter.none_label if value is None else _setting_text(value)
            label = f"{parameter.fold}: {parameter.label.lower()}" if parameter.fold else parameter.label
            rows.append([label, dict(parameter.choices).get(text or "", text or ""), parameter.name])
    if model.decision.threshold is not None:
        positive = model.schema.classes[model.decision.positive]
        rows.append(
            ["Decision threshold", f"{positive} from probability {model.decision.threshold:g} up", ""]
        )
    yield Heading("Settings")
    yield Grid(["Setting", "Value", "Name in code"], [*rows, ["Random seed", str(recipe.seed), "seed"]])
    if note := pruning_note(fit):
        yield Paragraph(note, muted=True)


def _setting_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return "(" + ", ".join(f"{name}: {_setting_text(item)}" for name, item in value.items()) + ")"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
