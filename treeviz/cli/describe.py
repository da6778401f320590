"""`treeviz describe`."""

from pathlib import Path
from typing import Any

import click

from treeviz.cli.options import FILE
from treeviz.cli.output import json_option, print_json, print_notes, print_table, progress
from treeviz.cli.reading import reading_options
from treeviz.engine.data.flags import Flag
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.read import read_table
from treeviz.engine.data.roles import guess_roles, make_dataset
from treeviz.engine.data.summary import KIND_NAMES, Role, Summary, roles_by_name, summarise
from treeviz.engine.data.table import Kind
from treeviz.engine.data.typing import retype
from treeviz.engine.errors import TreevizError
from treeviz.engine.wording import counted, percent


def _column_json(summary: Summary, role: Role) -> dict[str, Any]:
    field = summary.field
    span = {"min": field.value(summary.low), "max": field.value(summary.high)}
    return {
        "name": field.name,
        "kind": Kind.CATEGORICAL if field.kind.has_levels else field.kind,
        "role": role,
        "missing": summary.missing,
        **(
            {"levels": list(field.levels), "ordered": field.kind is Kind.ORDERED}
            if field.kind.has_levels
            else span
        ),
        "flag": None if summary.flag is Flag.FOLD else summary.flag,
    }


@click.command()
@click.argument("data", type=FILE)
@click.option("--target", metavar="COL", help="The column to predict. By default it is guessed.")
@click.option("--categorical", multiple=True, metavar="COL", help="Read a column as categories.")
@reading_options
@json_option
def command(
    data: Path, target: str | None, categorical: tuple[str, ...], reading: ReadOptions, as_json: bool
) -> None:
    """List the columns of DATA with their types, roles and warnings."""
    with progress("Reading") as watch:
        table = read_table(data, reading, watch)
    for name in categorical:
        table = retype(table, name, Kind.CATEGORICAL)
    roles = guess_roles(table, target)
    named = roles_by_name(table, roles)
    for column in table.columns:
        if column.doubt:  # its range would be a guess
            raise TreevizError(column.doubt)
    summaries = summarise(table, roles.target, roles.task)
    warnings = [f"“{name}” {summary.flag.meaning}" for name, summary in summaries.items() if summary.flag]
    rows, notes = len(table), table.notes
    try:
        used = make_dataset(table, roles)
        rows, notes = len(used), (*notes, *used.notes)
    except TreevizError as error:
        warnings.append(str(error))
    print_notes(notes)
    if as_json:
        columns = [_column_json(summary, named[name]) for name, summary in summaries.items()]
        report = {"rows": rows, "rows_read": len(table), "target": roles.target, "task": roles.task}
        print_json({**report, "columns": columns, "warnings": warnings})
        return
    size = f"{counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
    click.echo(f"{table.name}: {size}. Target: {roles.target} ({roles.task}).\n")
    lines = [
        (
            name,
            KIND_NAMES[s.field.kind],
            named[name],
            percent(s.missing / s.rows) if s.missing else "",
            s.values_text(),
        )
        for name, s in summaries.items()
    ]
    print_table([("column", "type", "role", "missing", "values"), *lines], left=(0, 1, 2, 4))
    if warnings:
        click.echo("\n" + "\n".join(f"warning: {warning}" for warning in warnings))
