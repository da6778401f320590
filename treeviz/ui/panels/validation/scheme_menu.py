"""The menu that chooses how rows are held out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu

from treeviz.engine.data.table import Kind
from treeviz.engine.evaluation.scheme import MOST_FOLDS, Scheme
from treeviz.engine.recipe import SEED
from treeviz.engine.wording import percent
from treeviz.ui.test_data import add_test_actions
from treeviz.ui.widgets.controls import add_choice
from treeviz.ui.widgets.text import named
from treeviz.ui.workspace import Workspace

FOLDS = (2, 3, 5, 10, 20)
REPEATS = (1, 2, 3, 5, 10)
SHARES = (0.1, 0.2, 0.25, 0.3, 0.5)
_MOST_LISTED = 30


def fill_scheme_menu(workspace: Workspace, menu: QMenu) -> None:
    study = workspace.study
    if study is None:
        return
    now = study.scheme
    in_folds = not (now.leave_one_out or now.share or now.fold_column)
    drawn = not (now.leave_one_out or now.fold_column or now.time_column)

    def use(scheme: Scheme) -> None:
        if scheme != now:
            workspace.change("Change the folds", scheme=scheme)

    def submenu(title: str, options: Callable[[], Iterable[tuple[str, Scheme]]], lit: bool = False) -> QMenu:
        inner = QMenu(title, menu)
        menu.addMenu(inner).setCheckable(lit)
        inner.menuAction().setChecked(lit)

        def fill() -> None:  # a table may have thousands of columns
            if not inner.isEmpty():
                return
            choices = list(options())
            for place, (text, scheme) in enumerate(choices):
                if place < _MOST_LISTED or scheme == now:
                    add_choice(inner, text, scheme == now, partial(use, scheme))
            if len(choices) > _MOST_LISTED:
                inner.addAction("Another column…", partial(_ask_column, menu, title, dict(choices), use))

        inner.aboutToShow.connect(fill)
        return inner

    def with_folds(count: int) -> Scheme:
        return replace(now, folds=count, leave_one_out=False, share=None, fold_column=None)

    def columns(*barred: Kind) -> list[str]:
        fields = (column.field for column in study.table.columns)
        return [
            field.name for field in fields if field.name != study.roles.target and field.kind not in barred
        ]

    def by_group() -> Iterable[tuple[str, Scheme]]:
        yield "No groups", replace(now, group_column=None)
        for name in columns():
            yield name, replace(now, group_column=name, time_column=None)

    def by_time() -> Iterable[tuple[str, Scheme]]:
        yield "In no order", replace(now, time_column=None)
        for name in columns(Kind.CATEGORICAL):
            yield name, Scheme(now.folds, share=now.share, time_column=name)

    for count in sorted({*FOLDS, now.folds}):
        add_choice(menu, f"{count} folds", in_folds and count == now.folds, partial(use, with_folds(count)))
    menu.addAction(
        "Another number…", lambda: _ask_folds(menu, now.folds, lambda count: use(with_folds(count)))
    )
    alone = Scheme(now.folds, leave_one_out=True, group_column=now.group_column)
    add_choice(menu, "Leave one out", now.leave_one_out, partial(use, alone))
    once = replace(now, leave_one_out=False, fold_column=None)
    submenu(
        "Hold out once", lambda: ((percent(s), replace(once, share=s)) for s in SHARES), now.share is not None
    )
    submenu(
        "Folds from a column",
        lambda: (
            (name, Scheme(now.folds, fold_column=name, group_column=now.group_column)) for name in columns()
        ),
        now.fold_column is not None,
    )
    menu.addSeparator()
    submenu("Keep groups together", by_group, now.group_column is not None)
    submenu("Go forward in time", by_time, now.time_column is not None)
    times = submenu(
        "Repeat",
        lambda: ((f"{n} times" if n > 1 else "Once", replace(now, repeats=n)) for n in REPEATS),
        now.repeats > 1,
    )
    times.setEnabled(drawn)
    seed = (study.recipe.seed + 1) % int(SEED.high)
    menu.addAction(
        "Draw other folds", lambda: workspace.change_recipe("Draw other folds", seed=seed)
    ).setEnabled(drawn)
    menu.addSeparator()
    test = QMenu("Test rows", menu)
    menu.addMenu(test)
    add_test_actions(test, workspace)


def _asking(menu: QMenu, name: str, question: str) -> QInputDialog:
    dialog = named(QInputDialog(menu.parentWidget()), name, question)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Cross-validation")
    dialog.setLabelText(question)
    return dialog


def _ask_column(
    menu: QMenu, title: str, choices: Mapping[str, Scheme], use: Callable[[Scheme], None]
) -> None:
    dialog = _asking(menu, "column_dialog", title)
    dialog.setOption(QInputDialog.InputDialogOption.UseListViewForComboBoxItems)
    dialog.setComboBoxItems(list(choices))
    dialog.textValueSelected.connect(lambda name: use(choices[name]))
    dialog.open()


def _ask_folds(menu: QMenu, folds: int, use: Callable[[int], None]) -> None:
    dialog = _asking(menu, "folds_dialog", "Number of folds")
    dialog.setIntRange(2, MOST_FOLDS)
    dialog.setIntValue(folds)
    dialog.intValueSelected.connect(use)
    dialog.open()
