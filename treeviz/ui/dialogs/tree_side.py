"""The parts of the side-by-side window: one tree under its heading, the second tree's settings, and the list."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from treeviz.engine.arrays import Ints
from treeviz.engine.data.dataset import Schema
from treeviz.engine.data.table import Column, Field, Kind, Value
from treeviz.engine.evaluation.disagreement import Disagreement
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.learners.parameters import Settings
from treeviz.engine.learners.registry import learner_for
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.recipe import Recipe
from treeviz.engine.wording import figure
from treeviz.ui.canvas.tree_view import TreeView
from treeviz.ui.widgets.controls import column
from treeviz.ui.widgets.pane import MARGIN
from treeviz.ui.widgets.settings.editors import Editor, editor_for
from treeviz.ui.widgets.table import Series
from treeviz.ui.widgets.text import ElidedLabel, clear, label, named, row
from treeviz.ui.workspace import Workspace

_MOST_COLUMNS = 20


class TreeSide(QWidget):
    def __init__(self, workspace: Workspace, name: str, *heading: QWidget | None) -> None:
        super().__init__()
        self.view = named(TreeView(worker=workspace), f"{name}_tree", f"The {name} tree")
        self.facts = named(ElidedLabel(role="small"), f"{name}_facts", f"About the {name} tree")
        title = QWidget()
        title.setLayout(row(*heading))
        title.setFixedHeight(28)
        top = column(title, self.facts)
        top.setContentsMargins(MARGIN, 8, MARGIN, 6)
        self.setLayout(column(top, self.view, spacing=0))

    def show_model(self, model: Model, errors: NodeScores | None) -> None:
        if isinstance(model, TreeModel):
            self.view.show_model(model, errors)
        else:
            self.show_problem("This model is not one tree. Its predictions are still compared below.")

    def show_problem(self, why: str) -> None:
        self.view.message = why
        self.view.show_drawn(None)
        self.view.viewport().update()


class SettingsForm(QWidget):
    edited = Signal(str, object)  # the parameter's name and its new value

    def __init__(self) -> None:
        super().__init__()
        self._built_for: tuple[object, ...] = ()
        self._editors: list[Editor] = []
        self._lines = QVBoxLayout(self)
        self._lines.setContentsMargins(MARGIN, 10, MARGIN, 10)

    def show_recipe(self, recipe: Recipe, schema: Schema, used: Settings) -> None:
        """`used` holds what the model chose for any "auto"."""
        if self._built_for != (recipe.algorithm, schema.target):
            self._built_for = recipe.algorithm, schema.target
            clear(self._lines)
            learner = learner_for(recipe.algorithm)
            parameters = learner.parameters(schema.task) if schema.task in learner.tasks else ()
            self._editors = [editor_for(parameter, schema.classes) for parameter in parameters]
            for fold in dict.fromkeys([None, *(parameter.fold for parameter in parameters)]):
                if fold:
                    self._lines.addSpacing(6)
                    self._lines.addWidget(label(fold, "strong"))
                for editor in (editor for editor in self._editors if editor.parameter.fold == fold):
                    editor.edited.connect(self.edited)
                    self._lines.addWidget(editor)
            self._lines.addStretch(1)
        for editor in self._editors:
            value = recipe.settings.get(editor.parameter.name, editor.parameter.default)
            editor.show_value(value, used.get(editor.parameter.name, value))


@dataclass(frozen=True, eq=False)
class _Cells:
    """Some rows of a column, read as they come into view."""

    column: Column
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int) -> Value:
        return self.column.field.value(self.column.encoded(self.rows[place : place + 1])[0])

    def __iter__(self) -> Iterator[Value]:
        return map(self.column.field.value, map(float, self.column.encoded(self.rows)))


def record_series(compared: Disagreement, rows: Ints, names: tuple[str, str]) -> list[Series]:
    """Each row's number, its true value, both predictions, and the predictors that either model uses."""
    data, target = compared.data, compared.data.schema.target

    def cells(title: str, of: Column, tip: str = "", *, measured: bool = False) -> Series:
        numeric = of.field.kind is Kind.NUMERIC
        text: Any = str if not numeric else figure if measured else of.field.text
        return Series(title, _Cells(of, rows), text, tip, numeric)

    series = [cells("Row", Column(Field("Row", Kind.NUMERIC), data.row_numbers), "Its place in the file")]
    series.append(cells(f"True {target.name}", data.target))
    for name, side in zip(names, compared.sides, strict=True):
        series.append(cells(f"{name} says", Column(target, side.predictions), measured=True))
    used = np.union1d(*(side.model.used_columns for side in compared.sides)).astype(int)[:_MOST_COLUMNS]
    return series + [cells(data.predictors[index].name, data.predictors[index]) for index in used]
