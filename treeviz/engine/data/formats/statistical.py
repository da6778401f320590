"""SPSS, Stata and SAS files, with their value labels.

The library holds the interpreter's lock while it reads and can crash on a damaged file, so it runs in a process
of its own.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeviz.engine.data import arrow, limits
from treeviz.engine.data.cells import Cells
from treeviz.engine.data.formats import Grid, named_grid
from treeviz.engine.data.formats.child import read_in_child, serve
from treeviz.engine.data.formats.columnar import arrow_cells
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch

READERS = {
    ".sav": "sav",
    ".zsav": "sav",
    ".por": "por",
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
}


def read_statistical(path: Path, encoding: str | None, watch: Watch) -> Grid:
    table, facts = read_in_child(__name__, [str(path.resolve()), encoding], watch)
    columns = [_labelled(column, *fact) for column, fact in zip(table.columns, facts, strict=True)]
    grid = named_grid(table.column_names, columns)
    for name, cells in grid.columns.items():
        if cells.labels and cells.levels is None and len(grid.notes) < 3:
            grid.notes.append(f"only some values of “{name}” have labels, so it is read as numbers")
    return grid


def _labelled(column: Any, labels: dict[str, str], measure: str) -> Cells:
    """A variable is a category when its values have labels: all of them, or some of a few nominal codes."""
    cells = arrow_cells(column)
    if not labels:
        return cells
    codes = Cells(pc.unique(column).drop_null().sort()).distinct().texts.to_pylist()
    codes = [code for code in codes if code]
    labelled = sum(code in labels for code in codes)
    if not labelled and not cells.is_text:
        return cells
    few = len(codes) <= 20 and (measure in ("nominal", "ordinal") or 2 * labelled > len(codes))
    if labelled < len(codes) and not few and not cells.is_text:
        return Cells(cells.given, labels=labels)
    levels = tuple(labels.get(code, code) for code in codes)
    return Cells(cells.given, levels=levels, ordered=measure == "ordinal", labels=labels)


def _array(values: Sequence[Any]) -> arrow.Array:
    """Numbers stay numbers; text, dates and times become text."""
    if all(value is None or isinstance(value, int | float) for value in values):
        numbers = np.array(values, np.float64)
        return arrow.from_numpy(numbers, np.isnan(numbers))
    return arrow.from_texts(["" if value is None or value != value else str(value) for value in values])


def _read(file: str, encoding: str | None, _: Watch) -> tuple[pa.Table, Any]:
    import pyreadstat

    path = Path(file)
    kind = READERS[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{kind}")
    given = {"output_format": "dict", **({"encoding": encoding} if encoding and kind != "por" else {})}
    facts = read(str(path), metadataonly=True, **given)[1]
    expected = facts.number_rows or 0
    limits.check_shape(expected, facts.number_columns)
    columns, facts = read(str(path), **given)
    labels = dict(facts.variable_value_labels)
    catalogs = [c for c in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if c.is_file()]
    if kind in ("sas7bdat", "xport") and catalogs:
        formats = pyreadstat.read_sas7bcat(str(catalogs[0]), output_format="dict")[1].value_labels
        labels = {name: formats.get(used, {}) for name, used in facts.variable_to_label.items()}
    table = pa.Table.from_arrays([_array(values) for values in columns.values()], list(columns))
    if table.num_rows < expected or (kind == "xport" and path.stat().st_size % 80):
        raise TreevizError("it is cut short.")

    def text(code: object) -> str:
        return repr(float(code)).removesuffix(".0") if isinstance(code, int | float) else str(code).strip()

    described = [
        (
            {text(code): label.strip() for code, label in labels.get(name, {}).items() if label.strip()},
            facts.variable_measure.get(name),
        )
        for name in table.column_names
    ]
    return table, described


if __name__ == "__main__":
    serve(_read)
