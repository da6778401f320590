import bz2
import gzip
import lzma
import subprocess
import sys
import threading

import pytest

from tests.engine.data.reading import contents, table_of, values
from treeviz.assets import resource
from treeviz.engine.data import inference, limits
from treeviz.engine.data.read import ReadOptions, read_table, reread
from treeviz.engine.data.table import Kind
from treeviz.engine.data.typing import retype
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.watch import Watch

HEADER, BODY = "town,size,plan\n", "Zoé,1.5,basic\nNîmes,2.25,gold\nZoé,10.5,basic\nArles,4,gold\n"
CLEAN = HEADER + BODY
EXPECTED = {
    "town": ["Zoé", "Nîmes", "Zoé", "Arles"],
    "size": [1.5, 2.25, 10.5, 4],
    "plan": ["basic", "gold", "basic", "gold"],
}
SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "space after comma": CLEAN.replace(",", ", ").replace("gold", '"gold" '),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": 'Report\n"Draft, not final"\n\n' + CLEAN,
    "titles with commas": "Sales, by town\nDraft, 2024\n" + CLEAN.replace(",", ";").replace(".", ","),
    "export details": "From,Shop,\nRows,4,\n,,\n" + CLEAN,
    "comments": "# made by a, b, c and d\n" + HEADER + "# units\n" + BODY,
    "group names": "Place,Details,Details\n" + CLEAN,
    "units": HEADER + ",kg,\n" + BODY,
    "offset": ",,,,\n" + "".join(f",{line},\n" for line in CLEAN.splitlines()) + ",,,,\n",
    "trailing comma on data": HEADER + BODY.replace("\n", ",\n"),
    "blank rows": CLEAN.replace("gold\n", "gold\n\n,,\n  \n"),
    "total": CLEAN + "Total,18.25,\n",
    "footnotes": CLEAN + "\nSource: the town hall\n* provisional\n",
    "padded footnote": CLEAN + ",,\nFigures are provisional,,\n",
    "repeated header": HEADER + BODY.replace("Zoé,10", HEADER + "Zoé,10"),
    "markdown": "```\n|town|size|plan|\n|---|---|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.splitlines())
    + "```",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(name):
    assert contents(table_of(SAVED[name])) == EXPECTED


def test_the_notes_say_what_was_decided():
    assert table_of(CLEAN).notes == ()
    expected = ("read as semicolon-separated", "2 title rows skipped", "numbers have a decimal comma")
    assert table_of(SAVED["titles with commas"]).notes == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings(encoding, tmp_path):
    (path := tmp_path / "t.csv").write_bytes(CLEAN.encode(encoding))
    assert contents(read_table(path)) == EXPECTED


def test_a_character_may_straddle_two_steps_of_recoding(tmp_path, monkeypatch):
    monkeypatch.setattr("treeviz.engine.data.formats.text._RECODED", 3)
    (path := tmp_path / "t.csv").write_bytes(CLEAN.encode("utf-16"))
    assert contents(read_table(path)) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Müller", "Straße"]),
        ("cp1252", ["it’s", "a – b"]),
        ("cp1252", ["São Paulo", "Brasília"]),
        ("cp1252", ["Århus", "København"]),
        ("cp1250", ["Łódź", "Kraków mały"]),
        ("cp1251", ["Москва", "Новгород"]),
    ],
)
def test_windows_code_pages_far_down_a_file(encoding, words, tmp_path):
    text = "name,n\n" + "plain,1\n" * 20_000 + "".join(f"{word},2\n" for word in words * 3)
    (path := tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert set(read_table(path)["name"].field.levels) == {"plain", *words}


def test_a_wrong_encoding_names_the_line(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(CLEAN.encode("cp1252"))
    with pytest.raises(TreevizError, match=r"line 2 .*--encoding"):
        read_table(path, ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_packed_files_whole_and_cut_short(packer, tmp_path):
    (path := tmp_path / "t.csv.gz").write_bytes(packed := packer.compress(CLEAN.encode()))
    assert contents(read_table(path)) == EXPECTED
    path.write_bytes(packed[:-12])
    with pytest.raises(TreevizError, match="cut short"):
        read_table(path)


def test_r_s_header_is_one_name_short():
    table = table_of('"size" "plan"\n"1" 1.5 "basic"\n"2" NA "gold plus"\n')
    assert contents(table) == {"row": [1, 2], "size": [1.5, None], "plan": ["basic", "gold plus"]}
    assert table_of("size,plan\nr1,1.5,a\nr2,2.5,b\n").names == ("row", "size", "plan")


@pytest.mark.parametrize(
    "text", [BODY, "1,2.5,0\n2,1.5,1\n7,3.5,0\n", "y,n,a\nn,n,b\ny,y,a\nn,y,b\ny,n,b\nn,n,a\n"]
)
def test_a_file_without_a_header_loses_no_row(text):
    table = table_of(text)
    assert (table.names, len(table)) == (("column 1", "column 2", "column 3"), text.count("\n"))


@pytest.mark.parametrize("header", ["town,2019,2020", "0,1,2", "town,400,size"])
def test_numbers_can_be_names(header):
    first = "7" if header[0] == "0" else "Arles"
    assert table_of(f"{header}\n{first},1.5,3\n{first},2.5,4\n{first},0.5,9\n").names == tuple(
        header.split(",")
    )


@pytest.mark.parametrize("top", ["Details,Values\nsize,load", "size,load\ncm,tonnes", "size,load\n(a),(b)"])
def test_names_are_told_from_group_names_and_units(top):
    assert contents(table_of(f"{top}\n1,2\n3,5\n4,7\n")) == {"size": [1, 3, 4], "load": [2, 5, 7]}


def test_duplicate_and_empty_names():
    assert table_of(",a,a,a (2),\n1,2,3,4,5\n2,3,4,5,7\n").names == ("row", "a", "a (3)", "a (2)", "column 5")


def test_options_overrule_the_reader():
    assert len(table_of(CLEAN, header=False)) == 5
    assert table_of("a,b\n" + CLEAN.replace(",", "~"), skip=1, separator="~").names == tuple(EXPECTED)
    assert len(table_of(SAVED["total"], keep_all_rows=True)) == 5


def test_rows_that_only_resemble_notes_are_kept():
    assert values(table_of("firm,sales,big\nShell,5,y\nBP,4,n\nTotal,3,y\n")["firm"]) == [
        "Shell",
        "BP",
        "Total",
    ]
    assert values(table_of("depot,load\ndepot A,5\ndepot B,\n")["load"]) == [5, None]
    assert values(table_of("x\n1,5\n\n2,25\n3\n\n")["x"]) == [1.5, None, 2.25, 3]
    assert values(table_of('note,n\n"one,\ntwo",1\n6" pipe,2\n')["note"]) == ["one,\ntwo", '6" pipe']


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (HEADER, "no rows"),
        (CLEAN + "Arles,4", "line 6 has 2 cells.*cut short"),
        (CLEAN + "Arl", "line 6 has 1 cell"),
        (CLEAN + 'Arles,4,"go', "quote on line 6"),
        (CLEAN.replace("2.25", "2,25"), "line 3 has 4 cells.*--uneven skip"),
        (CLEAN.replace("Nîmes", '"Nîmes').replace("Arles", '"Arles'), "quote on line 3"),
        ("size,plan\n1,5,a\n1,25,b\n", "header names 2 columns"),
    ],
)
def test_a_broken_file_is_refused_by_its_cause(text, cause):
    with pytest.raises(TreevizError, match=cause):
        table_of(text)


def test_uneven_rows_are_padded_or_skipped_on_request():
    text = CLEAN.replace("2.25,gold", "2.25")
    assert values(table_of(text, uneven="pad")["plan"]) == ["basic", None, "basic", "gold"]
    assert values(table_of(text, uneven="skip")["size"]) == [1.5, 10.5, 4]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(bytes(range(256)) * 9, "not text"), (b"<!DOCTYPE html><p>Sign in", "web page"), (None, "no such file")],
)
def test_other_files_are_refused(content, cause, tmp_path):
    if content:
        (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(TreevizError, match=cause):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_CELLS", "cells"), ("MAX_COLUMNS", "columns"), ("MAX_ROWS", "rows")]
)
def test_limits(limit, cause, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(TreevizError, match=f"limit of 2 {cause}"):
        table_of(CLEAN)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 9_000_000)
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2_500_000, 1))
    with pytest.raises(TreevizError, match="unpacked"):
        read_table(path)


def test_reading_reports_progress_and_can_be_cancelled():
    shares = []
    read_table(resource("samples", "titanic.csv"), watch=Watch(on_progress=shares.append))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    watch = Watch(on_progress=lambda _: watch.cancel())
    with pytest.raises(Cancelled):
        read_table(resource("samples", "titanic.csv"), watch=watch)


def test_reading_again_keeps_options_types_and_orders(tmp_path):
    (path := tmp_path / "t.csv").write_text("a~b\n1~low\n2~high\n")
    table = retype(read_table(path, ReadOptions(separator="~")), "a", Kind.CATEGORICAL)
    table = retype(table, "b", Kind.ORDERED, ["high", "low"])
    path.write_text("a~b\n1~low\n2~high\n3~extra\n")
    again = reread(table)
    assert (again["a"].field.levels, again["b"].field.levels) == (("1", "2", "3"), ("high", "low", "extra"))


def test_a_small_file_is_read_without_pandas_or_numba():
    script = (
        "import sys; from treeviz.engine.data.samples import SAMPLES; [sample.load() for sample in SAMPLES];"
        "print(*{'pandas', 'numba'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )


def test_cancel_does_not_wait_for_the_typing_of_a_column_of_long_texts(tmp_path, monkeypatch):
    (path := tmp_path / "t.csv").write_text("note\n" + f"{'word ' * 100}\n" * 3)
    watch, free, ended = Watch(), threading.Event(), []
    monkeypatch.setattr(inference, "_ASIDE_BYTES", 1_000)
    monkeypatch.setattr(inference, "_typed", lambda *_: (watch.cancel(), ended.append(free.wait(20))))
    with pytest.raises(Cancelled):
        read_table(path, watch=watch)
    assert not ended
    free.set()
