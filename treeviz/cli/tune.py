"""`treeviz tune`."""

import json
from pathlib import Path
from typing import Any

import click

from treeviz.cli.cv import positive_option, print_headline
from treeviz.cli.notes import print_data_notes
from treeviz.cli.options import FILE, study_options
from treeviz.cli.output import json_option, print_json, print_table, progress
from treeviz.engine.evaluation.metrics import METRICS
from treeviz.engine.evaluation.results import deciding, search_for, settings_text, tune_study, value_text
from treeviz.engine.evaluation.search import Rule
from treeviz.engine.evaluation.tuning import Tuning
from treeviz.engine.models.storage import save_model
from treeviz.engine.study import Study
from treeviz.engine.wording import counted

MOST_LINES = 10


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text.strip()


def _axis(text: str) -> tuple[str, list[Any] | None]:
    name, equals, values = text.partition("=")
    return name.strip(), [_value(value) for value in values.strip("[]").split(",")] if equals else None


def _print_candidates(tuning: Tuning) -> None:
    metric, candidates = tuning.metric, tuning.candidates
    ranked = sorted(range(len(candidates)), key=lambda index: (tuning.losses[index], candidates[index].size))
    # Many settings give the very same trees, and one line stands for them.
    alike = {(tuning.losses[index], candidates[index].size): index for index in reversed(ranked)}
    shown = {tuning.best, tuning.chosen, *sorted(alike.values(), key=ranked.index)[:MOST_LINES]}
    lines = [[*candidates[0].settings, "Size", "Training", "Cross-validated", ""]]
    for index in sorted(shown, key=ranked.index):
        each = candidates[index]
        mark = "chosen" if index == tuning.chosen else "best" if index == tuning.best else ""
        figures = f"{each.size:,}", metric.text(each.training), metric.full_text(each.score)
        lines.append([*map(value_text, each.settings.values()), *figures, mark])
    click.echo(f"{metric.label}, for the best of {counted(len(candidates), 'setting')}:")
    print_table(lines, left=[len(lines[0]) - 1])


@click.command()
@study_options(folds=True)
@click.option("--metric", metavar="NAME", help=f"{', '.join(METRICS)}. By default, error or rmse.")
@click.option("--grid", multiple=True, metavar="NAME[=a,b,c]", help="Search a parameter, over these values.")
@click.option(
    "--rule",
    type=click.Choice([rule.value for rule in Rule]),
    help="Take the best, or (for a tree, by default) the smallest within one standard error of it.",
)
@positive_option
@click.option("--save", type=FILE, metavar="MODEL", help="Save the tuned model as JSON.")
@json_option
def command(
    study: Study,
    metric: str | None,
    grid: tuple[str, ...],
    rule: str | None,
    positive: str | None,
    save: Path | None,
    as_json: bool,
) -> None:
    """Choose settings for DATA by cross-validation. A parameter given with --set stays as it is."""
    study = deciding(study, positive=positive)
    with progress("Tuning") as watch:
        tuned = tune_study(study, search_for(study, dict(map(_axis, grid)), metric, rule), watch)
    print_data_notes(tuned.validation.fit.data, tuned.validation.fit.model)
    if save is not None:
        save_model(tuned.validation.fit.model, save)
    if as_json:
        print_json(tuned.to_json())
        return
    _print_candidates(tuned.tuning)
    click.echo(f"\nChosen: {settings_text(tuned.best)} ({tuned.validation.fit.model.summary()}).")
    print_headline(tuned.validation)
