import csv
import gc
import io
import tempfile
from datetime import date, datetime
from functools import partial
from itertools import pairwise

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.engine.export.trees import AWKWARD
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.export.tables import write_csv, write_table
from treeviz.engine.watch import Watch

TEXTS = [*AWKWARD, "{=A1}", "+1", "@x", "007", "a,b", "<r><t>x</t></r>", "http://example.org"]


def test_csv_holds_text_unchanged(tmp_path):
    write_table(pa.table({'=a,"b"': TEXTS, "n": [0.1 + 0.2] * len(TEXTS)}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [['=a,"b"', "n"], *([text, "0.30000000000000004"] for text in TEXTS)]


def test_plain_csv_has_no_quotes(tmp_path):
    write_table(pa.table({"a": ["x", None], "b": [1, 2]}), tmp_path / "t.CSV")
    assert (tmp_path / "t.CSV").read_bytes() == b"a,b\nx,1\n,2\n"


def test_a_workbook_holds_text_as_text_and_never_a_formula(tmp_path):
    write_table(pa.table({"=head": TEXTS}), tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [(t, "s", None) for t in ["=head", *TEXTS]]


def test_a_workbook_keeps_numbers_dates_and_long_identifiers(tmp_path):
    columns = {"x": [1.5, float("nan")], "id": [7, 2**60], "day": [date(2020, 1, 2), date(1850, 1, 2)]}
    write_table(pa.table(columns), tmp_path / "t.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values)[1:] == [
        (1.5, 7, datetime(2020, 1, 2)),
        (None, str(2**60), "1850-01-02"),
    ]


def test_parquet_reads_back(tmp_path):
    write_table(pa.table({"text": pa.array(TEXTS).dictionary_encode()}), tmp_path / "t.parquet")
    assert parquet.read_table(tmp_path / "t.parquet").equals(pa.table({"text": TEXTS}))


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("t.xlsx", pa.nulls(2**20), "1,048,575 rows"),
        ("t.xlsx", ["x" * 40_000], "32,767"),
        ("t.doc", [1], ".csv"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, name, cells, words):
    (tmp_path / name).write_text("old")
    with pytest.raises(TreevizError, match=words):
        write_table(pa.table({"a": cells}), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("when", ["before", "at the last row"])
def test_a_cancelled_write_leaves_nothing(tmp_path, suffix, when, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    watch = Watch(on_progress=lambda _: watch.cancel())
    if when == "before":
        watch.cancel()
    with pytest.raises(Cancelled):
        watch.run(partial(write_table, pa.table({"a": [1]}), tmp_path / f"t{suffix}"))
    gc.collect(1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("coded", [False, True])
def test_long_text_is_written_in_short_steps_that_hear_cancel(coded):
    texts = ["a" * 30_000, None, "b"] * 700
    column, file, written = pa.array(texts), io.BytesIO(), []
    table = pa.table({"n": range(len(texts)), "rule": column.dictionary_encode() if coded else column})
    write_csv(table, file, Watch(give_way=lambda: written.append(file.tell())))
    assert max(after - before for before, after in pairwise([*written, file.tell()])) < 7_000_000
    assert file.getvalue().decode().splitlines()[1:] == [f"{n},{text or ''}" for n, text in enumerate(texts)]
