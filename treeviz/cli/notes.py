"""What every command that learns from a table says about its rows and columns."""

from treeviz.cli.output import print_notes
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.flags import Flag, leak_sample, restates
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel


def print_data_notes(data: Dataset, model: Model | None = None) -> None:
    """A column that gives the target away is a tree's first split, so for a tree no other is looked at."""
    suspects = list(data.predictors) if len(data) else []
    if suspects and isinstance(model, TreeModel):
        suspects = [suspects[model.tree.column[0]]] if len(model.tree) > 1 else []
    rows = leak_sample(data.target) if suspects else data.rows
    leaks = [column.name for column in suspects if restates(column, data.target, rows)]
    print_notes([*data.notes, *(f"“{name}” {Flag.LEAK.meaning} with --ignore" for name in leaks)])
