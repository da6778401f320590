"""What an exported picture is of: a model, and what is known about its nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from treeviz.diagram.diagram import Diagram, Histogram
from treeviz.diagram.options import Cards, Look, PictureOptions
from treeviz.diagram.painter import Lit
from treeviz.diagram.records import lit_path, node_histograms, path_key, path_strip
from treeviz.diagram.terms import terms_diagram
from treeviz.diagram.tree_cards import tree_diagram
from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.editing.edits import Edit
from treeviz.engine.errors import TreevizError
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.explain.phrases import outcome_text
from treeviz.engine.explain.trace import Trace, trace
from treeviz.engine.models.mars import Mars
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import rule_of, rule_text
from treeviz.engine.tree.preorder import Preorder
from treeviz.engine.tree.routing import route
from treeviz.engine.watch import Watch


@dataclass(frozen=True, eq=False)
class Subject:
    model: Model
    errors: NodeScores | None = None
    edits: Mapping[int, Edit] | None = None
    record: Floats | None = None  # encoded; its path is lit
    data: Dataset | None = None  # the training rows, for histograms
    caption: str = ""  # which tree this is, when it is not the model itself


@dataclass(frozen=True, eq=False)
class Content:
    """A subject, cut down to what the options ask for."""

    diagram: Diagram
    nodes: Ints
    captions: tuple[str, ...] = ()
    lit: Lit = field(default_factory=Lit)
    model: TreeModel | None = None
    data: Dataset | None = None
    path: Trace | None = None
    is_strip: bool = False

    def histograms(self, grey: bool, watch: Watch) -> dict[int, Histogram]:
        if self.model is None or self.data is None:
            return {}
        values = {step.node: step.value for step in self.path.steps} if self.path else {}
        nodes = self.path.path if self.path and self.is_strip else self.nodes.tolist()
        routes = route(self.model.tree, self.data.x)
        found = node_histograms(self.model, self.data, routes, nodes, values=values, grey=grey, watch=watch)
        return {at: found[node] for at, node in enumerate(nodes) if node in found} if self.is_strip else found

    def cards(self, wanted: Cards) -> Cards:
        """Histograms need the rows. A strip has them whenever it can."""
        if self.data is None or self.model is None or not len(self.data):
            return Cards.STANDARD if wanted is Cards.HISTOGRAMS else wanted
        return Cards.HISTOGRAMS if self.is_strip and wanted is Cards.STANDARD else wanted


def treeless_diagram(model: Model, record: Floats | None) -> Diagram | None:
    """The picture of a model that has no tree, if it has one."""
    return terms_diagram(model, record) if isinstance(model, Mars) else None


def content_of(subject: Subject, options: PictureOptions) -> Content:
    captions = [subject.caption] * bool(subject.caption)
    members = subject.model.members
    if not members:
        diagram = treeless_diagram(subject.model, subject.record)
        if diagram is None:
            raise TreevizError("A rule set has no tree to draw. Export its rules as text instead.")
        return Content(diagram, _chosen_nodes(diagram, options), tuple(captions))
    model = members[0]
    captions += [f"Tree 1 of {len(members):,}"] * (len(members) > 1)
    nodes, grey = _chosen_nodes(model.tree, options), options.look is Look.GREY
    exported = nodes[:1] if options.path_only else nodes
    diagram = tree_diagram(
        model, options.display, subject.errors, subject.edits, grey=grey, exported=exported
    )
    path = None if subject.record is None else trace(model, subject.record)
    if options.path_only:
        if path is None:
            raise TreevizError("Choose a record to draw its path.")
        outcome = outcome_text(model.schema, path.output, path.prediction)
        shared = f", blended over {len(path.leaves)} leaves; this is the heaviest" * (len(path.leaves) > 1)
        captions.append(f"Path of {options.record_name}: {outcome}{shared}")
        strip = path_strip(diagram, model, path)
        lit = Lit(dict.fromkeys(range(len(strip)), 1.0))
        return Content(strip, strip.visible(), tuple(captions), lit, model, subject.data, path, is_strip=True)
    if options.root:
        captions.append(f"Node {options.root}: {rule_text(rule_of(model.tree, options.root), model.schema)}")
    if path is not None:
        diagram = replace(diagram, legend=(*diagram.legend, path_key(options.record_name)))
    lit = Lit() if path is None else lit_path(model.tree, path)
    return Content(diagram, nodes, tuple(captions), lit, model, subject.data, path)


def _chosen_nodes(tree: Preorder, options: PictureOptions) -> Ints:
    if not all(0 <= node < len(tree) for node in (options.root, *options.folded)):
        raise TreevizError(f"There is no such node: this tree’s nodes run from 0 to {len(tree) - 1}.")
    if options.depth is not None and options.depth < 0:
        raise TreevizError(f"The depth to draw must be 0 or more, not {options.depth}.")
    return tree.visible(options.root, options.depth, options.folded)
