"""A column's histogram by class, with a split's cuts, a record's value and the curve of gain."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from treeviz.diagram.colours import class_colour, value_colour
from treeviz.diagram.text import shorten
from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Schema
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.explain.distribution import Distribution
from treeviz.engine.explain.phrases import counts_text
from treeviz.engine.tree.split import Split
from treeviz.engine.wording import counted, figure, percent
from treeviz.ui import theme
from treeviz.ui.canvas.drawing import brush
from treeviz.ui.widgets.outcome import fade, ramp_share
from treeviz.ui.widgets.saving import Columns, add_picture_actions, add_table_actions
from treeviz.ui.widgets.text import named, popup_menu, tooltip

_TOP, _AXIS = 7, 18  # pixels above and below the bars
_FEW_CLASSES = 20  # with more, one that is under a pixel high is painted with the next
_MOST_BARS = 120  # more levels than this share bars
_LEAST_NAME = 26  # pixels in which a level's name is worth writing
_NOTABLE_GAPS, _GAPS_WIDTH = 0.02, 50
_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip


@dataclass(frozen=True, eq=False)
class _Drawn:
    bars: Distribution
    schema: Schema
    split: Split | None

    @property
    def field(self) -> Field:
        return self.schema.predictors[self.bars.column]

    @property
    def missing_share(self) -> float:
        """Of the rows, if they are enough for a bar of their own."""
        missing = float(self.bars.missing.sum())
        share = missing / (missing + float(self.bars.counts.sum()) or 1)
        return share if share >= _NOTABLE_GAPS else 0.0

    def rough(self, value: float) -> str:
        """An end of the axis or of a bar, which unlike a threshold need not be exact."""
        exact = self.field.text(value)
        if self.field.kind is Kind.DATETIME:
            return exact[:10] if self.bars.high - self.bars.low > 20 * 86_400 else exact[:16]
        return exact if len(exact) < 9 else figure(value)

    def bar_name(self, bar: int) -> str:
        if len(self.bars.levels):
            return self.field.levels[self.bars.levels[bar]]
        return f"{self.rough(self.bars.edges[bar])} to {self.rough(self.bars.edges[bar + 1])}"

    @cached_property
    def cuts(self) -> list[tuple[float, str]]:
        """Where the branches part, from 0 to 1, and the threshold there."""
        if self.split is None:
            return []
        if len(self.bars.edges):
            return [(self.bars.position(cut), self.field.text(cut)) for cut in self.split.cuts]
        places = self.bars.partings(self.split)
        return [(place, "") for place in places] if len(places) < 12 else []


class Histogram(QWidget):
    """For regression a bar's colour is its mean target. Hovering gives a bar's figures, and it exports itself."""

    def __init__(self, name: str = "histogram", accessible: str = "Distribution") -> None:
        super().__init__()
        named(self, name, accessible)
        self.setFixedHeight(96)
        self._drawn: _Drawn | None = None
        self._value = math.nan
        self._curve: tuple[Floats, Floats] | None = None

    @property
    def distribution(self) -> Distribution | None:
        return self._drawn.bars if self._drawn else None

    @property
    def values_width(self) -> int:
        """The pixels from the left that the values' bars take."""
        return max(1, self.width() - _GAPS_WIDTH * bool(self._drawn and self._drawn.missing_share))

    def show_distribution(
        self, bars: Distribution | None, schema: Schema, split: Split | None = None
    ) -> None:
        self._drawn = _Drawn(bars, schema, split) if bars is not None and len(bars) else None
        self._curve = None
        self.update()

    def mark_value(self, value: float) -> None:
        """An encoded value to point at; NaN for none."""
        self._value = value
        self.update()

    def show_curve(self, curve: tuple[Floats, Floats] | None) -> None:
        """Thresholds and their scores, drawn over faded bars."""
        self._curve = curve if curve is not None and len(curve[0]) else None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_picture(painter, QRectF(self.rect()))

    def paint_picture(self, painter: QPainter, area: QRectF) -> None:
        if (drawn := self._drawn) is None:
            return
        painter.setFont(theme.font(11))
        if drawn.missing_share:
            _paint_missing(painter, area.adjusted(area.width() - _GAPS_WIDTH + 8, 0, 0, 0), drawn)
            area = area.adjusted(0, 0, -_GAPS_WIDTH, 0)
        colours, plot = theme.palette(), area.adjusted(0, _TOP, 0, -_AXIS)
        _paint_bars(painter, plot, drawn)
        if self._curve is not None:
            fade(painter, plot)
        for place, _ in drawn.cuts:
            x = float(round(plot.left() + place * plot.width()))
            painter.fillRect(QRectF(x - 1, area.top(), 2, _TOP + plot.height() + 3), QColor(colours.text))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._curve is not None:
            _paint_curve(painter, plot, drawn.bars, *self._curve)
        if not math.isnan(place := drawn.bars.position(self._value)):
            x = min(max(plot.left() + place * plot.width(), plot.left() + 5), plot.right() - 5)
            painter.setPen(QPen(QColor(colours.surface), 1.2))
            painter.setBrush(QColor(colours.accent))
            painter.drawEllipse(QPointF(x, plot.bottom() - 1), 4.4, 4.4)
        _paint_axis(painter, QRectF(area.left(), plot.bottom() + 3, area.width(), _AXIS - 3), drawn)

    def bar_text(self, bar: int) -> str:
        assert self._drawn is not None
        bars, classes = self._drawn.bars, self._drawn.schema.classes
        if bar >= len(bars):
            return f"missing\n{counts_text(bars.missing, classes) if classes else counted(bars.missing[0], 'row')}"
        far = (bar == 0 and bars.outliers[0]) or (bar == len(bars) - 1 and bars.outliers[1])
        lines = [self._drawn.bar_name(bar) + " (far values share this bar)" * far]
        if bars.means is None:
            return "\n".join([*lines, counts_text(bars.counts[bar], classes)])
        return "\n".join([*lines, f"{counted(bars.counts[bar, 0], 'row')}, mean {figure(bars.means[bar])}"])

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self._drawn:
            count = len(self._drawn.bars)
            bar = max(event.pos().x() * count // self.values_width, 0)
            text = self.bar_text(bar if self._drawn.missing_share else min(bar, count - 1))
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def figures(self) -> Columns:
        assert self._drawn is not None
        drawn, bars = self._drawn, self._drawn.bars
        if self._curve is not None:
            return {
                "threshold": [drawn.field.value(cut) for cut in self._curve[0]],
                "score": self._curve[1].tolist(),
            }
        names = [f"rows of {name}" for name in drawn.schema.classes] or ["rows"]
        gaps = int(bars.missing.any())
        return {
            "bar": [*map(drawn.bar_name, range(len(bars))), *["missing"] * gaps],
            **dict(zip(names, np.vstack([bars.counts, *[bars.missing] * gaps]).T.tolist(), strict=True)),
            **({} if bars.means is None else {"mean": [*bars.means.tolist(), *[math.nan] * gaps]}),
        }

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._drawn is not None:
            menu = popup_menu(self)
            add_picture_actions(menu, self, self.paint_picture)
            add_table_actions(menu, self, self.figures())
            menu.popup(event.globalPos())


def _paint_bars(painter: QPainter, plot: QRectF, drawn: _Drawn) -> None:
    counts, means = drawn.bars.counts, drawn.bars.means
    if len(counts) > _MOST_BARS:
        starts = np.arange(_MOST_BARS) * len(counts) // _MOST_BARS
        sums = None if means is None else np.add.reduceat(means * counts[:, 0], starts)
        counts = np.add.reduceat(counts, starts)
        means = None if sums is None else sums / counts[:, 0]
    known = np.zeros(1) if means is None else means[~np.isnan(means)]
    span = float(known.min(initial=math.inf)), float(known.max(initial=-math.inf))
    totals, pitch = counts.sum(axis=1), plot.width() / len(counts)
    gap = min(pitch * 0.3, 28) if len(counts) < 8 else 1 if pitch > 3.5 else 0
    painter.fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 1), QColor(theme.palette().border))
    heights, stacks = (plot.height() * totals / (totals.max() or 1)).tolist(), counts.tolist()
    for bar in np.flatnonzero(totals).tolist():
        left, right = (round(plot.left() + pitch * (bar + side) + gap * (0.5 - side)) for side in (0, 1))
        height = max(1.0, heights[bar])
        colour = "" if means is None else value_colour(ramp_share(means[bar], span))
        _paint_stack(
            painter, QRectF(left, plot.bottom() - height, max(right - left, 1), height), stacks[bar], colour
        )


def _paint_stack(painter: QPainter, bar: QRectF, counts: list[float], colour: str) -> None:
    """Each class is painted over those after it, from the floor up, which leaves no seams."""
    above, unit = 0.0, bar.height() / (sum(counts) or 1)
    painted = 0.0
    for code in reversed(range(len(counts))):
        above += unit * counts[code]
        if counts[code] and (len(counts) <= _FEW_CLASSES or above >= painted + 1 or not painted):
            painter.fillRect(bar.adjusted(0, painted, 0, 0), brush(colour or class_colour(code)))
            painted = above


def _paint_missing(painter: QPainter, area: QRectF, drawn: _Drawn) -> None:
    """On the other bars' scale as far as it fits, with the share above it."""
    bars, colours, floor = drawn.bars, theme.palette(), area.bottom() - _AXIS
    relative = bars.missing.sum() / (bars.counts.sum(axis=1).max() or 1)
    height = min(max(1.0, (area.height() - _TOP - _AXIS) * relative), area.height() - _AXIS - 15)
    bar = QRectF(area.center().x() - 10, floor - height, 20, height)
    painter.fillRect(QRectF(area.left(), floor, area.width(), 1), QColor(colours.border))
    _paint_stack(painter, bar, bars.missing.tolist(), "" if drawn.schema.classes else colours.faint)
    painter.setPen(QColor(colours.muted))
    painter.drawText(
        QRectF(area.left(), bar.top() - 15, area.width(), 14), _CENTRE, percent(drawn.missing_share)
    )
    painter.drawText(QRectF(area.left(), floor + 3, area.width(), _AXIS - 3), _CENTRE, "missing")


def _paint_curve(painter: QPainter, plot: QRectF, bars: Distribution, cuts: Floats, scores: Floats) -> None:
    low, high = min(0.0, float(scores.min())), float(scores.max())
    heights = (scores - low) / (high - low or 1)
    x, y = plot.left() + bars.positions(cuts) * plot.width(), plot.bottom() - heights * plot.height()
    points = list(map(QPointF, x.tolist(), y.tolist()))
    accent, peak = QColor(theme.palette().accent), points[int(scores.argmax())]
    painter.setPen(QPen(accent, 1.6, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline(points)
    painter.setBrush(accent)
    painter.drawEllipse(peak, 2.2, 2.2)
    text, on_left = f"best {figure(high, 3)}", peak.x() > plot.center().x()
    side = Qt.AlignmentFlag.AlignLeft if on_left else Qt.AlignmentFlag.AlignRight
    painter.drawText(plot.adjusted(0, -_TOP, 0, 0), side | Qt.AlignmentFlag.AlignTop, text)


def _paint_axis(painter: QPainter, axis: QRectF, drawn: _Drawn) -> None:
    """Thresholds first, and then whatever else has room."""
    colours, bars, width = theme.palette(), drawn.bars, QFontMetricsF(painter.font()).horizontalAdvance
    labels = [(place, text, colours.text) for place, text in drawn.cuts if text]
    if len(bars.edges):
        first, last = (0.0, 1.0) if len(bars) > 7 else map(bars.position, (bars.low, bars.high))
        labels += [
            (first, drawn.rough(bars.low) + " …" * bars.outliers[0], colours.muted),
            (last, "… " * bars.outliers[1] + drawn.rough(bars.high), colours.muted),
        ]
    elif (room := axis.width() / len(bars) - 5) >= _LEAST_NAME:
        names = [drawn.bar_name(bar) for bar in range(len(bars))]
        labels += [
            ((i + 0.5) / len(names), shorten(n, room, width, names), colours.muted)
            for i, n in enumerate(names)
        ]
    else:
        labels.append((0.5, f"{len(bars):,} levels: point at a bar", colours.muted))
    taken: list[QRectF] = []
    for place, text, colour in labels:
        left = min(max(place * axis.width() - width(text) / 2, 0), axis.width() - width(text))
        box = QRectF(axis.left() + left, axis.top(), width(text), axis.height())
        if not any(box.adjusted(-4, 0, 4, 0).intersects(other) for other in taken):
            taken.append(box)
            painter.setPen(QColor(colour))
            painter.drawText(box, _CENTRE, text)
