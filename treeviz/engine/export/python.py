"""A tree as a Python module that needs only the standard library."""

from collections.abc import Iterator, Sequence

from treeviz.engine.data.dataset import Task
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.export.literals import date_bound, date_prefix, other_spellings
from treeviz.engine.export.logic import Dialect, Move, clauses, spreads_rows
from treeviz.engine.models.model import TIE
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.routing import branch_shares
from treeviz.engine.watch import paced

_HEAD = '''\
"""A decision tree exported by treeviz.

predict(record) takes a dict from column name to value: a number, a level, a date or its ISO text,
or None where the value is missing.
"""
'''

_READERS = {
    "_number": '''
def _number(value):
    """A missing or infinite number becomes NaN, for which no comparison holds."""
    return math.nan if value is None or math.isinf(float(value)) else float(value)
''',
    "_level": """
def _level(value, spellings=None):
    if value is None or value != value:
        return None
    return (spellings or {}).get(str(value), str(value))
""",
    "_date": '''
def _date(value):
    """ISO text in UTC, which sorts as the dates do."""
    if value is None or value != value:
        return None
    moment = datetime.datetime.fromisoformat(str(value))
    if moment.tzinfo:
        moment = moment.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    return moment.isoformat(" ")
''',
}

_BLEND = '''
def _blend(x):
    """A record that a split cannot place goes down all its branches, and their leaves are blended."""
    total, waiting = [0.0] * {width}, [(0, 1.0)]
    while waiting:
        node, weight = waiting.pop()
        if node in LEAVES:
            total = [so_far + weight * value for so_far, value in zip(total, LEAVES[node])]
            continue
        taken = [(child, weight) for child, _, takes in BRANCHES[node] if takes(x)]
        waiting += taken or [(child, weight * share) for child, share, _ in BRANCHES[node]]
    return total
'''


class _Python(Dialect):
    both, either, always, never = "and", "or", "True", "False"

    def missing(self, field: Field, holds: bool = True) -> str:
        if field.kind is Kind.NUMERIC:
            return f"{'' if holds else 'not '}math.isnan(x[{field.name!r}])"
        return f"x[{field.name!r}] is {'None' if holds else 'not None'}"

    def compare(self, field: Field, operator: str, bound: float) -> str:
        if field.kind is Kind.NUMERIC:
            return f"x[{field.name!r}] {operator} {float(bound)!r}"
        operator, moment = date_bound(operator, bound)
        return f"{self.missing(field, False)} and x[{field.name!r}] {operator} {date_prefix(moment)!r}"

    def among(self, field: Field, codes: Sequence[int]) -> str:
        levels = ", ".join(repr(field.levels[code]) for code in codes)
        return f"x[{field.name!r}] == {levels}" if len(codes) == 1 else f"x[{field.name!r}] in {{{levels}}}"

    def outside(self, field: Field, codes: Sequence[int]) -> str:
        levels = ", ".join(repr(field.levels[code]) for code in codes)
        return f"x[{field.name!r}] not in {{{levels}, None}}"

    def first_of(self, cases: Sequence[tuple[str, bool]], otherwise: bool) -> str:
        return f"({''.join(f'{verdict} if {condition} else ' for condition, verdict in cases)}{otherwise})"


def _reader(field: Field) -> str:
    return "_level" if field.kind.has_levels else "_date" if field.kind is Kind.DATETIME else "_number"


def _reading(fields: Sequence[Field]) -> Iterator[str]:
    yield "    x = {"
    for field in fields:
        spellings = {text: field.levels[code] for text, code in other_spellings(field).items()}
        extra = f", {spellings!r}" if spellings else ""
        yield f"        {field.name!r}: {_reader(field)}(record[{field.name!r}]{extra}),"
    yield "    }"


def _ifs(model: TreeModel, python: _Python) -> Iterator[str]:
    depth = 1
    for clause in clauses(model.tree, python):
        if clause.move is Move.ENTER:
            yield f"{'    ' * depth}if {clause.condition}:"
            depth += 1
        else:
            value = model.predictions[clause.node]
            answer = float(value) if model.schema.task is Task.REGRESSION else model.schema.classes[value]
            yield f"{'    ' * depth}return {answer!r}  # node {clause.node}"
            depth -= 1


def _tables(model: TreeModel, python: _Python) -> Iterator[str]:
    tree, shares = model.tree, branch_shares(model.tree).tolist()
    yield "\n# For each inner node: (child, its share of the training rows, whether a record goes there)."
    yield "BRANCHES = {"
    for node in paced(range(len(tree))):
        if children := tree.children(node):
            yield f"    {node}: ["
            for branch, child in enumerate(children):
                yield f"        ({child}, {shares[child]!r}, lambda x: {python.takes(tree, node, branch)}),"
            yield "    ],"
    yield "}\nLEAVES = {"
    yield from (f"    {leaf}: {tree.output[leaf].tolist()!r}," for leaf in paced(tree.leaves))
    yield "}"
    if model.schema.classes:
        yield f"CLASSES = {list(model.schema.classes)!r}"
    if model.decision.costs is not None:
        costs = [[float(cost) for cost in row] for row in model.decision.costs]
        yield f"COSTS = {costs!r}  # [true class][predicted class]"
    yield "\n" + _BLEND.format(width=tree.output.shape[1])


def _deciding(model: TreeModel) -> Iterator[str]:
    decision = model.decision
    if model.schema.task is Task.REGRESSION:
        yield "    return _blend(x)[0]"
        return
    yield "    shares = _blend(x)"
    if decision.costs is None:
        yield "    merits = list(shares)"
    else:
        yield "    scale = max(map(max, COSTS)) or 1"
        yield "    merits = [-sum(p * c for p, c in zip(shares, costs)) / scale for costs in zip(*COSTS)]"
    if decision.threshold is not None:
        code = decision.positive
        yield f"    merits[{code}] = 2 if shares[{code}] >= {float(decision.threshold)!r} - {TIE!r} else -2"
    yield f"    return next(name for name, merit in zip(CLASSES, merits) if merit >= max(merits) - {TIE!r})"


def python_text(model: TreeModel) -> str:
    """A module that defines `predict(record)`."""
    python = _Python(model.schema)
    fields = [model.schema.predictors[column] for column in model.used_columns]
    readers = sorted({_reader(field) for field in fields})
    imports = [
        f"import {name}\n" for name, by in (("datetime", "_date"), ("math", "_number")) if by in readers
    ]
    lines = [_HEAD, *["".join(imports)] * bool(imports), *(_READERS[name] for name in readers)]
    blended = spreads_rows(model.tree)
    lines += _tables(model, python) if blended else []
    lines.append("\ndef predict(record: dict):")
    lines += _reading(fields) if fields else []
    lines += _deciding(model) if blended else _ifs(model, python)
    return "\n".join(lines) + "\n"
