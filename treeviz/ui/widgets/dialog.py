"""A dialog with OK and Cancel that deletes itself."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from treeviz.ui.right_of_way import right_of_way


class Dialog(QDialog):
    """Add the contents to `body`, and show it with `open`, which does not block."""

    def __init__(self, owner: QObject | None, name: str, title: str, accept: str = "OK") -> None:
        right_of_way().claim()
        super().__init__(owner.window() if isinstance(owner, QWidget) else None)
        self.setObjectName(name)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        buttons = QDialogButtonBox()
        self.ok = buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setObjectName("accept")
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.body = QVBoxLayout()
        self.body.setSpacing(8)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 14, 16, 14)
        layout.addLayout(self.body, 1)
        layout.addWidget(buttons)
        self.ok.setDefault(True)
