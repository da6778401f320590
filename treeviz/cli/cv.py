"""`treeviz cv`."""

from pathlib import Path

import click

from treeviz.cli.notes import print_data_notes
from treeviz.cli.options import FILE, study_options
from treeviz.cli.output import json_option, print_json, print_notes, print_table, progress
from treeviz.engine.evaluation.figures import Subject
from treeviz.engine.evaluation.metrics import metrics_for
from treeviz.engine.evaluation.results import NESTED_NOTE, Validation, deciding, validate_study
from treeviz.engine.opening import read_test_table
from treeviz.engine.study import Study
from treeviz.engine.wording import amount

MOST_CLASSES = 12  # of a printed confusion matrix

positive_option = click.option(
    "--positive", metavar="CLASS", help="The class for precision, recall and F1. By default, the rarest."
)


def print_headline(validation: Validation) -> None:
    click.echo(f"{validation.headline}.")
    for line in (NESTED_NOTE,) * validation.nested + validation.evaluation.caveats:
        click.echo(line)


def _print_figures(validation: Validation) -> None:
    schema = validation.fit.data.schema
    positive = Subject(validation.fit, validation.evaluation).positive
    lines = [["", *("Trivial" if trivial else part.heading for part, trivial in validation.columns)]]
    for metric in metrics_for(schema.task):
        name = f"{metric.label} of {schema.classes[positive]}" if metric.of_one_class else metric.label
        lines.append(
            [name, *(metric.full_text(column[metric.name]) for column in validation.columns.values())]
        )
    click.echo()
    print_table(lines)
    if 0 < len(schema.classes) <= MOST_CLASSES:
        cells = zip(schema.classes, validation.evaluation.scored().confusion, strict=True)
        heads = ["Held out", *(f"said {name}" for name in schema.classes)]
        click.echo()
        print_table([heads, *([name, *map(amount, line)] for name, line in cells)])


@click.command()
@study_options(folds=True)
@click.option("--test", type=FILE, metavar="FILE", help="Score a separate test file too.")
@positive_option
@click.option("--threshold", type=float, metavar="P", help="Predict that class from this probability up.")
@json_option
def command(
    study: Study, test: Path | None, positive: str | None, threshold: float | None, as_json: bool
) -> None:
    """Estimate the error that a model of DATA will have on new rows."""
    study = deciding(study, positive=positive, threshold=threshold)
    with progress("Cross-validating") as watch:
        if test is not None:
            study = study.changed(test=read_test_table(test, watch.quiet()), test_share=0.0)
        validation = validate_study(study, watch)
    print_data_notes(validation.fit.data, validation.fit.model)
    print_notes(validation.fit.test.notes if test is not None and validation.fit.test is not None else ())
    if as_json:
        print_json(validation.to_json())
    else:
        print_headline(validation)
        _print_figures(validation)
