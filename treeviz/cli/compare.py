"""`treeviz compare`."""

from dataclasses import replace

import click

from treeviz.cli.notes import print_data_notes
from treeviz.cli.options import parse_setting, study_options
from treeviz.cli.output import json_option, print_json, print_table, progress
from treeviz.engine.evaluation.compare import Comparison, compare_study
from treeviz.engine.study import Study
from treeviz.engine.wording import counted


def _print(comparison: Comparison) -> None:
    click.echo(f"{counted(comparison.rows, 'row')}; {comparison.scheme.title}. Time is for one fold’s fit.\n")
    print_table(comparison.table(), left=(0, 3, 4))
    notes = [f"{model.title}: {model.note}" for model in comparison.models if model.note]
    notes += [f"{name} failed: {why}" for name, why in comparison.failed.items()]
    if notes:
        click.echo("\n" + "\n".join(notes))


@click.command()
@study_options(folds=True)
@click.option("--only", multiple=True, metavar="MODEL", help="Compare with this model, not with all.")
@click.option(
    "--with", "values", multiple=True, metavar="MODEL=VALUE", help="Set a model's main hyperparameter."
)
@click.option("--tune", is_flag=True, help="Choose the main hyperparameters by nested cross-validation.")
@json_option
def command(study: Study, only: tuple[str, ...], values: tuple[str, ...], tune: bool, as_json: bool) -> None:
    """Score a model of DATA and the other kinds of model on the same folds."""
    given = dict(parse_setting(text, "--with takes MODEL=VALUE, such as knn=15") for text in values)
    so_far: list[object] = []
    try:
        with progress("Comparing") as watch:
            comparison = compare_study(study, replace(watch, on_partial=so_far.append), only, given, tune)
    except KeyboardInterrupt:
        if so_far and isinstance(so_far[-1], Comparison) and not as_json:
            _print(so_far[-1])
        raise
    print_data_notes(comparison.data)
    if as_json:
        print_json(comparison.to_json())
    else:
        _print(comparison)
