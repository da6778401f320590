"""`treeviz fit`."""

from pathlib import Path

import click

from treeviz.cli.notes import print_data_notes
from treeviz.cli.options import FILE, study_options
from treeviz.cli.output import json_option, print_json, progress
from treeviz.engine.data.dataset import Task
from treeviz.engine.fitting import fit_model
from treeviz.engine.models.storage import save_model
from treeviz.engine.study import Study
from treeviz.engine.summary import fit_json, outline, training_errors
from treeviz.engine.wording import counted, figure, percent


@click.command()
@study_options()
@click.option("--save", type=FILE, metavar="MODEL", help="Save the model as JSON.")
@json_option
def command(study: Study, save: Path | None, as_json: bool) -> None:
    """Fit a model to DATA, and print or save it."""
    with progress("Fitting") as watch:
        model, data = fit_model(study, watch)
    print_data_notes(data, model)
    if save is not None:
        save_model(model, save)
    if as_json:
        print_json(fit_json(model, data))
        return
    click.echo(outline(model))
    if len(data):
        errors, rows = training_errors(model, data), counted(len(data), "row")
        if data.schema.task is Task.CLASSIFICATION:
            click.echo(f"\nTraining error {percent(errors / len(data), 1)}: {errors:,} of {rows}.")
        else:
            click.echo(f"\nTraining RMSE {figure((errors / len(data)) ** 0.5)} on {rows}.")
        click.echo("For the error to expect on new rows, run “treeviz cv”.")
