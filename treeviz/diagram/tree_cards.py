"""A fitted tree as a diagram: the words, figures and colours of its cards."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from treeviz.diagram.colours import class_colour, mix, value_colour
from treeviz.diagram.diagram import Card, Coded, Diagram, Key, Symbol
from treeviz.diagram.options import Colouring, Display
from treeviz.diagram.text import as_wide
from treeviz.diagram.tree_edges import EdgeLabels
from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.data.dataset import Task
from treeviz.engine.editing.edits import Edit
from treeviz.engine.evaluation.nodes import FEW_ROWS, NodeScores
from treeviz.engine.learners.significance import p_text
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import GLANCE, rule_of, rule_text
from treeviz.engine.tree.tree import Origin
from treeviz.engine.wording import amount, counted, figure, percent

_STEPS = 9  # of a ramp of colours
_PALE, _RED = "#c9cfda", "#d1382b"
_VALUES = tuple(value_colour(step / (_STEPS - 1)) for step in range(_STEPS))
_LONGEST_TIP = 12_000  # characters: about a screenful
_HAND_LEAF = "made a leaf by hand"


def _ramp(low: str, high: str) -> tuple[str, ...]:
    return tuple(mix(low, high, step / (_STEPS - 1)) for step in range(_STEPS))


def _widest_figure(values: Floats) -> str:
    """As wide as `figure` makes any of these."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    sign = -1 if (values < 0).any() else 1
    powers = np.unique(np.floor(np.log10(sizes) + 1e-4)).clip(-300, 300)
    return as_wide(max((figure(sign * 4.444 * 10**power) for power in powers), key=len, default="0"))


def class_colours(count: int, *, grey: bool = False) -> list[str]:
    """In greyscale the classes are spread evenly from dark to light."""
    if grey:
        return [mix("#303030", "#c8c8c8", code / max(count - 1, 1)) for code in range(count)]
    return [class_colour(code) for code in range(count)]


def tree_diagram(
    model: TreeModel,
    display: Display,
    scores: NodeScores | None = None,
    edits: Mapping[int, Edit] | None = None,
    *,
    grey: bool = False,
    expect_scores: bool = False,
    exported: Ints | None = None,
) -> Diagram:
    """With `expect_scores` the cards keep room for held-out errors, so that nothing moves when those come.

    For an export, only the `exported` nodes can be laid out, and their labels are measured more closely.
    """
    cards = _Cards(model, display, scores, edits or {}, grey)
    tree, scored = model.tree, expect_scores or scores is not None
    return Diagram(
        parent=tree.parent,
        weight=tree.weight / (tree.weight[0] or 1),
        card=lru_cache(4096)(cards.card),
        tooltip=cards.tooltip,
        colours=cards.colours,
        widest=cards.widest(scored),
        captions=cards.captions(),
        edges=cards.edges.samples(exported),
        legend=tuple(cards.legend(scored)),
        headings={
            node: (edit.name, edit.note) for node, edit in cards.edits.items() if edit.name or edit.note
        },
    )


class _Cards:
    def __init__(
        self,
        model: TreeModel,
        display: Display,
        scores: NodeScores | None,
        edits: Mapping[int, Edit],
        grey: bool,
    ) -> None:
        self.model, self.tree, self.scores, self.edits = model, model.tree, scores, edits
        self.classes = model.schema.classes
        self.regression = model.schema.task is Task.REGRESSION
        self.edges = EdgeLabels(model)
        self.class_colours = class_colours(len(self.classes), grey=grey)
        self.by_hand = self.tree.origin == Origin.BY_HAND
        self.shaky = np.zeros(len(self.tree), np.bool_) if scores is None else scores.shaky & ~self.by_hand
        self.keys: list[Key] = []
        if self.tree.moments is not None:
            means, weight = self.tree.output[:, 0], self.tree.weight
            self.spread = np.sqrt(np.maximum(self.tree.moments[:, 1], 0) / np.where(weight > 0, weight, 1))
            self.scale = float((means - self.spread).min()), float((means + self.spread).max())
            low, high = float(means.min()), float(means.max())
            ramp = _ramp("#d0d0d0", "#303030") if grey else _VALUES
            self.own = _graded((means - low) / (high - low or 1), ramp)
            name = model.schema.target.name
            self.keys.append(Key(f"mean {name}, {figure(low)} to {figure(high)}", Symbol.RAMP, ramp))
        else:
            self.own = Coded(ints(model.predictions), self.class_colours)
            pairs = zip(self.classes, self.class_colours, strict=True)
            self.keys += [Key(name, Symbol.DOT, (colour,)) for name, colour in pairs]
        self.colours, self.heat = self.own, self._heat(display)

    def _heat(self, display: Display) -> Floats | None:
        """From 0 to 1, what colours every card when that is not its own prediction."""
        if display.colouring is Colouring.SHARE and display.share_of in self.classes:
            code = self.classes.index(display.share_of)
            heat, colour = self.tree.output[:, code], self.class_colours[code]
            words = f"share of {display.share_of}, 0% to 100%"
        elif display.colouring is Colouring.ERROR and self.scores is not None:
            error = np.nan_to_num(self.scores.error)
            sure = error[self.scores.n >= FEW_ROWS]
            most = float((sure if len(sure) else error).max()) or 1.0
            heat, colour = np.minimum(error / most, 1), _RED
            words = f"held-out error, 0 to {self._error_figure(most)}{' or more' * bool(error.max() > most)}"
        else:
            return None
        self.heat_colour, self.colours = colour, _graded(heat, _ramp(_PALE, colour))
        self.keys.insert(0, Key(words, Symbol.RAMP, tuple(self.colours.values)))
        return heat

    def _error_figure(self, error: float) -> str:
        return figure(error, 3) if self.regression else percent(error)

    def card(self, node: int) -> Card:
        tree, scores = self.tree, self.scores
        empty, leaf = bool(tree.weight[node] == 0), bool(tree.is_leaf[node])
        if self.regression:
            value, bar, strength = f"± {figure(self.spread[node], 3)}", self._band(node), 0.7
        else:
            shares = tree.output[node]
            share = float(shares[self.model.predictions[node]])
            value, strength = percent(share), 0.14 + 0.46 * share**2
            bar = tuple((float(shares[code]), self.class_colours[code]) for code in np.flatnonzero(shares))
        right, alert, unsure = "", False, False
        if scores is not None and scores.n[node] > 0:
            error, overall = float(scores.error[node]), float(scores.error[0])
            right, unsure = f"err {self._error_figure(error)}", bool(scores.n[node] < FEW_ROWS)
            alert = not unsure and error > (1.5 * overall if self.regression else overall + (1 - overall) / 4)
        return Card(
            title=self.model.prediction_text(node),
            value="" if empty else value,
            colour=self.own[node],
            bar=() if empty else bar,
            left="no rows" if empty else counted(tree.n[node], "row"),
            right=right,
            caption="" if leaf else self.model.schema.predictors[tree.column[node]].name,
            remark=_HAND_LEAF * bool(self.by_hand[node]) if leaf else self._p_text(node),
            edge=self.edges.label(node),
            tint=0 if empty else strength * leaf if self.heat is None else float(self.heat[node]),
            tint_colour="" if self.heat is None else self.heat_colour,
            alert=alert,
            unsure=unsure,
            empty=empty,
            shaky=bool(self.shaky[node]),
            by_hand=bool(self.by_hand[node]),
        )

    def _p_text(self, node: int) -> str:
        return "" if self.by_hand[node] else p_text(self.model, node)

    def _band(self, node: int) -> tuple[tuple[float, str], ...]:
        """The mean as a notch, within one standard deviation either way, on a scale that all cards share."""
        (low, high), notch = self.scale, 0.04
        reach = (high - low or 1) / (1 - notch)
        start = float(self.tree.output[node, 0] - self.spread[node] - low) / reach
        half, colour = float(self.spread[node]) / reach, self.own[node]
        return (start, ""), (half, colour), (notch, mix(colour, "#000000", 0.5)), (half, colour)

    def widest(self, scored: bool) -> list[Card]:
        tree = self.tree
        left = as_wide(counted(max(tree.n[0], 10), "row"))
        if self.regression:
            error = f"err {_widest_figure(self.spread[:1])}" * scored
            return [
                Card(_widest_figure(tree.output), f"± {_widest_figure(self.spread)}", left=left, right=error)
            ]
        titles = [self.classes[code] for code in np.unique(self.model.predictions)]
        return [Card(title, ">99%", left=left, right="err 44%" * scored) for title in titles]

    def captions(self) -> Coded[tuple[str, str]]:
        tree = self.tree
        tested = any(self._p_text(node) for node in np.flatnonzero(~tree.is_leaf & ~self.by_hand)[:1])
        remarks = np.where(tree.is_leaf, 2 * self.by_hand, tested & ~self.by_hand)
        used, codes = np.unique(3 * (tree.column + 1) + remarks, return_inverse=True)
        names = ["", *(field.name for field in self.model.schema.predictors)]
        return Coded(
            ints(codes), [(names[kind // 3], ("", "p = 0.444", _HAND_LEAF)[kind % 3]) for kind in used]
        )

    def legend(self, scored: bool) -> Sequence[Key]:
        keys = list(self.keys)
        keys += [Key("shaky split", Symbol.SHAKY)] * bool(self.shaky.any())
        keys += [Key("split by hand", Symbol.BY_HAND)] * bool((self.by_hand & ~self.tree.is_leaf).any())
        keys += [Key("±: standard deviation")] * self.regression
        keys += [Key("err: held-out " + ("RMSE" if self.regression else "error"))] * scored
        return keys + [Key("shares are weighted by the priors")] * (self.tree.class_scale is not None)

    def tooltip(self, node: int) -> str:
        model, tree, scores = self.model, self.tree, self.scores
        edit, card = self.edits.get(node), self.card(node)
        lines = [
            f"Node {node}" + (f": {edit.name}" if edit and edit.name else ""),
            rule_text(rule_of(tree, node), model.schema, defaults=True, most=GLANCE),
            "",
        ]
        if card.empty:
            lines.append(f"No training row comes here, so it predicts as its parent does: {card.title}")
        else:
            lines.append(f"Predicts {card.title}{' ' if self.regression else ', '}{card.value}")
            lines.append(f"{card.left}, {percent(tree.n[node] / (tree.n[0] or 1), 1)} of all")
        if not self.regression and not card.empty:
            order = [
                code for code in np.argsort(-tree.counts[node], kind="stable") if tree.counts[node, code]
            ]
            parts = [f"{amount(tree.counts[node, code])} {self.classes[code]}" for code in order[:8]]
            lines.append(" · ".join(parts + [f"{len(order) - 8} more classes"] * (len(order) > 8)))
        if scores is not None and card.right:
            what = (
                f"Held-out {'RMSE' if self.regression else 'error'}{' of this branch' * bool(card.caption)}"
            )
            few = ", too few to rely on" * card.unsure
            lines.append(
                f"{what}: {card.right.removeprefix('err ')}, on {counted(scores.n[node], 'row')}{few}"
            )
        if card.caption:
            lines.append(f"Split {'by hand ' * card.by_hand}on {card.caption}")
            lines += [scores.stability_text(node)] if scores is not None and not card.by_hand else []
        if card.edge.items and card.edge.text not in lines[1]:
            lines.append(f"The branch into it: {card.edge.text}")
        lines += [card.remark, edit.note if edit else ""]
        lines = [line[:_LONGEST_TIP] + "…" * (len(line) > _LONGEST_TIP) for line in lines]
        return "\n".join(line for index, line in enumerate(lines) if line or index == 2)


def _graded(heat: Floats, ramp: Sequence[str]) -> Coded[str]:
    return Coded(ints(np.round(heat * (len(ramp) - 1))), ramp)
