"""The algorithm and its parameters. Each change asks the workspace for a refit."""

from typing import Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from treeviz.engine.evaluation.pruning_notes import limited_by_pruning, pruning_note
from treeviz.engine.evaluation.search_rules import after_manual_change
from treeviz.engine.learners.parameters import Form, Parameter
from treeviz.engine.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM, learner_for
from treeviz.engine.recipe import SEED
from treeviz.engine.study import Study
from treeviz.ui.widgets.fold import Fold
from treeviz.ui.widgets.pane import MARGIN, Pane, scrolling
from treeviz.ui.widgets.settings.editors import Editor, editor_for
from treeviz.ui.widgets.text import button, clear, label, named, row
from treeviz.ui.workspace import Workspace

_ALGORITHM = Parameter(
    "algorithm",
    "Algorithm",
    "How the model is grown.",
    Form.CHOICE,
    DEFAULT_ALGORITHM,
    choices=(*ALGORITHMS.items(),),
)
_LAST_FOLD = "More"


def _editors_for(study: Study, classes: tuple[str, ...]) -> dict[str, Editor]:
    learner = learner_for(study.recipe.algorithm)
    parameters = learner.parameters(study.roles.task) if study.roles.task in learner.tasks else ()
    return {parameter.name: editor_for(parameter, classes) for parameter in (*parameters, SEED)}


class ModelPanel(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        named(self, "model_panel", "Model")
        self._built_for: tuple[object, ...] = ()
        self._editors: dict[str, Editor] = {}
        self._unplaced: dict[str, Editor] = {}
        self._folds: dict[str, Fold] = {}
        self._algorithm = editor_for(_ALGORITHM, ())
        self._algorithm.edited.connect(self._choose_algorithm)
        self._reset = named(
            button("Reset", self._reset_settings, "link"), "reset_settings", "Reset the settings"
        )
        self._form = QVBoxLayout()
        self._form.setSpacing(5)
        contents = QWidget()
        column = QVBoxLayout(contents)
        column.setContentsMargins(MARGIN, 0, MARGIN, 0)
        column.setSpacing(5)
        column.addLayout(row(label("Model", "heading"), None, self._reset))
        column.addWidget(self._algorithm)
        column.addLayout(self._form)
        column.addStretch(1)
        tune = row(
            named(
                button("Tune by cross-validation", self._tune, "primary"), "tune", "Tune by cross-validation"
            )
        )
        tune.setContentsMargins(MARGIN, 0, MARGIN, 0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 10)
        layout.addWidget(scrolling(contents), 1)
        layout.addLayout(tune)
        self.follow(workspace.study_changed, workspace.fit_changed)

    def refresh(self) -> None:
        study, fit = self.workspace.study, self.workspace.fit
        if study is None or fit is None:
            return
        recipe, classes = study.recipe, fit.data.schema.classes
        if self._built_for != (recipe.algorithm, study.roles.task, classes):
            self._built_for = (recipe.algorithm, study.roles.task, classes)
            self._unplaced = _editors_for(study, classes)
            self.invalidate()  # placing them takes as long again
            return
        if self._unplaced:
            self._place()
        self._algorithm.show_value(recipe.algorithm, None)
        self._reset.setVisible(bool(recipe.settings))
        for name, editor in self._editors.items():
            value = recipe.seed if name == SEED.name else recipe.settings.get(name, editor.parameter.default)
            editor.show_value(value, fit.model.settings.get(name, value))
        if fit.study is study:
            self._pruning.setText(pruning_note(fit) or "")
            self._pruning.setVisible("cp" in self._editors and bool(self._pruning.text()))
            self._limit.setVisible("max_depth" in self._editors and limited_by_pruning(fit))

    def _place(self) -> None:
        opened = {title for title, fold in self._folds.items() if fold.header.isChecked()}
        clear(self._form)
        self._editors, self._unplaced = self._unplaced, {}
        folded = {
            name: _LAST_FOLD if name == SEED.name else e.parameter.fold for name, e in self._editors.items()
        }
        titles = sorted(filter(None, dict.fromkeys(folded.values())), key=lambda title: title == _LAST_FOLD)
        self._folds = {title: Fold(title, is_open=title in opened) for title in titles}
        self._pruning = label(role="small", wrap=True)
        self._pruning.setObjectName("pruning_note")
        self._limit = QWidget()
        lift = named(button("Lift it", self._lift_pruning, "link"), "lift_pruning", "Turn pruning off")
        self._limit.setLayout(row(label("Pruning limits the tree.", "small"), lift, None, spacing=5))
        for name, editor in self._editors.items():
            editor.edited.connect(self._set)
            (self._folds[title].body if (title := folded[name]) else self._form).addWidget(editor)
        for name, note in (("cp", self._pruning), ("max_depth", self._limit)):
            (self._editors[name].lines if name in self._editors else self._form).addWidget(note)
            note.hide()
        for fold in self._folds.values():
            self._form.addWidget(fold)

    def _set(self, name: str, value: Any) -> None:
        study = self.workspace.study
        if study is None or name not in self._editors:
            return
        text = f"Change “{self._editors[name].parameter.label}”"
        if name == SEED.name:
            self.workspace.change_recipe(text, gesture=name, seed=value)
        else:
            self.workspace.change(
                text, gesture=name, recipe=after_manual_change(study.recipe.setting(name, value), name)
            )

    def _choose_algorithm(self, name: str, algorithm: str) -> None:
        if (study := self.workspace.study) is not None:
            recipe = after_manual_change(
                study.recipe.for_another_algorithm(algorithm, study.roles.task), name
            )
            self.workspace.change(f"Choose {ALGORITHMS[algorithm]}", recipe=recipe)

    def _lift_pruning(self) -> None:
        name, off = ("cp", None) if "cp" in self._editors else ("pruned", False)
        self._set(name, off)

    def _reset_settings(self) -> None:
        self.workspace.change_recipe("Reset the settings", settings={}, chosen_by=None)

    def _tune(self) -> None:
        from treeviz.ui.tune import tune_by_cross_validation

        tune_by_cross_validation(self.workspace)
