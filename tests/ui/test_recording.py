import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

EXPORTS_A_PLOT = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from treeviz.engine.watch import Watch
from treeviz.ui.widgets.points import PointPlot
from treeviz.ui.widgets.recording import Recording

app = QApplication([])
assert round(app.primaryScreen().logicalDotsPerInch()) == int(os.environ["QT_FONT_DPI"])
plot = PointPlot("plot", "Plot")
plot.resize(400, 300)
plot.dots([0.5], [0.5], "#ff0000", 12)
plot.span((0, 1), (0, 1))
plot.axes["left"].setTicks([[(0.5, "8")]])
plot.axes["left"].setTextPen("#0000ff")
plot.show()
app.processEvents()
for suffix in ("png", "svg"):
    Recording(plot.size(), plot.paint_picture).write(Path(sys.argv[1], f"plot.{suffix}"), Watch())
os._exit(0)
"""
SIZE = QSize(1200, 900)


def drawn(path):
    if path.suffix == ".png":
        return QImage(str(path))
    image = QImage(SIZE, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    return image


def height_of(image, channel):
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    pixels = np.array(image.constBits()).reshape(SIZE.height(), SIZE.width(), 3).astype(int)
    return np.nonzero(pixels[..., channel] - pixels[..., 1] > 100)[0].mean()


@pytest.mark.parametrize("dpi", [72, 120])
def test_a_point_stands_beside_its_tick_whatever_the_screen_s_resolution(dpi, tmp_path):
    screen = {"QT_FONT_DPI": str(dpi), "QT_ENABLE_HIGHDPI_SCALING": "0"}
    subprocess.run([sys.executable, "-c", EXPORTS_A_PLOT, tmp_path], env=os.environ | screen, check=True)
    for suffix in ("png", "svg"):
        image = drawn(tmp_path / f"plot.{suffix}")
        assert height_of(image, 0) == pytest.approx(height_of(image, 2), abs=9), suffix
        assert height_of(image, 0) == pytest.approx(430, abs=30), suffix
