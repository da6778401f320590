"""`python -m benchmarks [--quick] [NAME ...]`: run the benchmarks and print Markdown tables."""

import os
import platform
from importlib import import_module

import click

from benchmarks.harness import Report

NAMES = (
    "growth",
    "tuning",
    "classic",
    "forest",
    "reading",
    "scene",
    "explaining",
    "exports",
    "shapes",
    "window",
    "walk",
    "stalls",
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Leave out the million-row runs.")
def main(names: tuple[str, ...], quick: bool) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    report = Report(quick)
    for name in names or NAMES:
        import_module(f"benchmarks.{name}").run(report)
    print(f"\nGoals missed: {len(report.missed)}")


main()
