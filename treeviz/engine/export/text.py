"""The formats in which a model is exported as text, and what to say of a model that has no such form."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from treeviz.engine.errors import TreevizError
from treeviz.engine.export.dot import dot_text
from treeviz.engine.export.python import python_text
from treeviz.engine.export.rules import rules_pieces, rules_table
from treeviz.engine.export.sql import sql_text
from treeviz.engine.export.tables import write_table
from treeviz.engine.files import write_text
from treeviz.engine.models.model import Model, Worded
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.watch import Watch


def single_tree(model: Model, form: str) -> TreeModel:
    """The model, if it can take a form that only a tree has."""
    if not isinstance(model, TreeModel):
        raise TreevizError(
            f"Only a single tree can be exported as {form}, and this model is not one. Export it as text (.txt), "
            "score rows with it (“treeviz predict”, or Export › Scored rows), or fit a single tree."
        )
    return model


def _model_pieces(model: Model, names: Mapping[int, str] | None = None) -> Iterator[str]:
    if isinstance(model, TreeModel):
        yield from rules_pieces(model, names)
    elif isinstance(model, Worded):
        yield model.text().rstrip("\n") + "\n"
    else:
        for number, member in enumerate(members := model.members, 1):
            yield "\n" * (number > 1) + f"Tree {number:,} of {len(members):,}. "
            yield from rules_pieces(member)


def model_text(model: Model, names: Mapping[int, str] | None = None) -> str:
    """Any model in words."""
    return "".join(_model_pieces(model, names))


def write_rules(
    model: Model, path: Path, names: Mapping[int, str] | None = None, watch: Watch | None = None
) -> None:
    """As text if the name ends in .txt, and else as a table. `names` are those that the analyst gave to nodes."""
    if path.suffix.lower() == ".txt":
        write_text(path, _model_pieces(model, names))
    else:
        write_table(rules_table(single_tree(model, "a table of rules"), names, watch), path, watch)


CODE_FORMATS: dict[str, Callable[[Model], str]] = {
    ".txt": model_text,
    ".sql": lambda model: sql_text(single_tree(model, "SQL")),
    ".py": lambda model: python_text(single_tree(model, "Python")),
    ".dot": lambda model: dot_text(single_tree(model, "DOT")),
}
