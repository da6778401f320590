import json
import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage

from tests.diagram.made_up import made_up
from treeviz.diagram.options import Look, Page, PictureOptions
from treeviz.diagram.shapes import Box, Group, Sheet
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.fitting import fit_study
from treeviz.engine.models.storage import save_model
from treeviz.engine.opening import make_study
from treeviz.engine.watch import Watch
from treeviz.ui.canvas.export import export_picture, sheet_image, svg_text


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_awkward_labels_are_verbatim_text_in_svg(shared):
    cases = json.loads((shared / "inputs" / "cases.json").read_text(encoding="utf-8"))
    cases = [case for case in cases if "labels" in case]
    assert cases
    for case in cases:
        study = make_study(
            shared / "inputs" / case["file"], case["target"], cp=None, max_depth=None, min_split=2, min_leaf=1
        )
        drawn = texts_of(svg_text(fit_study(study).model))
        assert [label for label in case["labels"] if not any(label in text for text in drawn)] == []


def test_markup_and_control_characters_leave_an_svg_well_formed():
    model = made_up(0, 2)
    target = replace(model.schema.target, levels=('<b>"R&D"</b>', "bell\x07\nnul\x00"))
    svg = svg_text(replace(model, schema=replace(model.schema, target=target)), PictureOptions(title="]]>&"))
    assert {'<b>"R&D"</b>', "bell�↵nul�", "]]>&"} <= set(texts_of(svg))
    assert "sans-serif" in svg


def test_a_pdf_is_vector_with_text_on_the_page_asked_for(tmp_path):
    export_picture(made_up(0, 3), tmp_path / "tree.pdf", PictureOptions(page=Page.SLIDE, title="Churn"))
    [page] = PdfReader(tmp_path / "tree.pdf").pages
    assert (page.mediabox.width, page.mediabox.height) == (960, 540)
    assert "Churn" in page.extract_text() and "stays" in page.extract_text()
    assert not page.images


def test_a_tree_wider_than_a_pdf_page_can_be_is_paged(tmp_path):
    export_picture(made_up(0, 260), tmp_path / "tree.pdf")
    pages = PdfReader(tmp_path / "tree.pdf").pages
    assert len(pages) > 5 and round(pages[0].mediabox.width) == 842


@pytest.mark.parametrize(
    ("look", "corner"), [(Look.LIGHT, 0xFFFFFFFF), (Look.DARK, 0xFF161920), (Look.TRANSPARENT, 0)]
)
def test_a_png_has_the_size_resolution_and_background_asked_for(tmp_path, look, corner):
    export_picture(made_up(0, 3), tmp_path / "tree.png", PictureOptions(page=Page.SLIDE, dpi=72, look=look))
    image = QImage(str(tmp_path / "tree.png"))
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (960, 540, 72)
    assert image.pixel(0, 0) == image.pixel(959, 539) == corner
    assert 0xFF2F7FC1 in {image.pixel(x, y) for x in range(0, 960, 6) for y in range(0, 540, 4)}


def test_a_failed_export_names_the_cause_and_leaves_the_old_file(tmp_path):
    (tmp_path / "tree.svg").write_text("old")
    with pytest.raises(TreevizError, match="no such node"):
        export_picture(made_up(0, 1), tmp_path / "tree.svg", PictureOptions(root=7))
    with pytest.raises(TreevizError, match="Cannot write"):
        export_picture(made_up(0, 1), tmp_path / "absent" / "tree.png")
    with pytest.raises(TreevizError, match=r"\.png, \.svg or \.pdf"):
        export_picture(made_up(0, 1), tmp_path / "tree.gif")
    assert [path.read_text() for path in tmp_path.glob("*tree*")] == ["old"]


def test_exporting_needs_no_display_and_leaves_no_application_behind(tmp_path):
    save_model(made_up(0, 2), tmp_path / "model.json")
    script = (
        "from treeviz.engine.models.storage import load_model\n"
        "from treeviz.ui.canvas.export import QGuiApplication, export_picture\n"
        "for name in ('a.png', 'a.pdf'): export_picture(load_model('model.json'), name)\n"
        "assert QGuiApplication.instance() is None"
    )
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=bare, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "rows" in PdfReader(tmp_path / "a.pdf").pages[0].extract_text()


def test_a_drawing_can_be_cancelled_halfway_without_a_warning_from_qt(qtlog):
    sheet, watch = Sheet(10, 10, "", [Group([Box(0, 0, 1, 1, "#000000")] * 1000)]), Watch()
    watch.cancel()
    with pytest.raises(Cancelled):
        watch.run(lambda _: sheet_image(sheet, 1))
    assert not qtlog.records
