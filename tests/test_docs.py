"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.commands import run
from treeviz import cli
from treeviz.assets import resource

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Python blocks and `treeviz COMMAND` lines, in order, less those that open the window."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        if language == "python":
            yield "\n".join(line for line in block.splitlines() if "treeviz.show(" not in line)
        elif language == "sh":
            lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines())
            yield from (
                words[1:] for words in lines if words[:1] == ["treeviz"] and set(words[1:2]) & {*cli.COMMANDS}
            )


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, qapp):
    shutil.copytree(resource("samples"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            result = run(*example)
            assert result.code == 0, (example, result.err)


def test_every_link_leads_to_a_file():
    links = [
        (page, to) for page in PAGES for to in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links and not [(page.name, to) for page, to in links if not (page.parent / to).exists()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_table_has_even_rows_and_nothing_between_them(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)
    for table in re.findall(r"^\|.*?(?=\n\n|\Z)", prose, re.S | re.M):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table


def test_the_parameter_reference_is_the_declarations():
    from docs.make_parameters import PAGE, page_text

    assert PAGE.read_text("utf-8") == page_text(), "run: python -m docs.make_parameters"
