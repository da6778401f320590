"""`treeviz [FILE]`: open the window."""

from pathlib import Path

import click

from treeviz.cli import COMMAND_LIST
from treeviz.cli.reading import reading_options
from treeviz.engine.data.options import ReadOptions


@click.command(epilog=COMMAND_LIST)
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--target", metavar="COL", help="The column to predict. By default it is guessed.")
@reading_options
@click.version_option(package_name="treeviz", prog_name="treeviz")
def command(file: Path | None, target: str | None, reading: ReadOptions) -> None:
    """Open the window on a table, a project or a saved model."""
    from treeviz.engine.learners.growth.warm_up import share_first_compilation

    share_first_compilation()  # before Qt is loaded, which leaves a core idle
    from treeviz.ui.process import own_process

    own_process()
    from treeviz.ui.app import run_window

    run_window(
        None if file is None else lambda window: window.files.open(file, target, reading), owns_process=True
    )
