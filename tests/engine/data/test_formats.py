import datetime
import decimal
import json
import random

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from tests.engine.data.reading import contents, values
from treeviz.engine.data.conform import conform
from treeviz.engine.data.formats import child, text
from treeviz.engine.data.formats import workbook as workbooks
from treeviz.engine.data.formats.records import read_records
from treeviz.engine.data.frames import source_cells
from treeviz.engine.data.inference import type_columns
from treeviz.engine.data.read import ReadOptions, as_table, read_table
from treeviz.engine.data.roles import guess_roles, make_dataset
from treeviz.engine.data.table import Kind, Table
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.processes import start_module
from treeviz.engine.watch import Watch

EXPECTED = {
    "size": [1.234, None, 10.5, 4],
    "code": ["007", "010", "007", "100"],
    "day": ["2024-01-05", "2023-12-31", None, "1999-02-03"],
    "plan": ["basic", "göld", "basic", None],
}
FRAME = pd.DataFrame(EXPECTED).assign(day=lambda frame: pd.to_datetime(frame["day"]))
ARFF = """% a comment
@RELATION 'the shop'
@attribute size integer
@attribute\tcode  string
@attribute 'day' date "dd/MM/yyyy"
@attribute plan {basic, 'göld', unused} % a comment
@data
1.234,007,05/01/2024,basic
?,'010',31/12/2023,göld
{0 10.5, 1 007, 2 ?}
4,100,03/02/1999,?
"""
WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "ods": lambda path: FRAME.to_excel(path, index=False, engine="odf", startrow=1, startcol=2),
    "parquet": FRAME.to_parquet,
    "feather": FRAME.to_feather,
    "jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "json": lambda path: FRAME.to_json(path, orient="records", indent=2, date_format="iso"),
    "arff": lambda path: path.write_text(ARFF, "utf-8"),
    "sav": lambda path: pyreadstat.write_sav(FRAME, str(path)),
    "dta": lambda path: pyreadstat.write_dta(FRAME, str(path)),
    "xpt": lambda path: pyreadstat.write_xport(FRAME, str(path)),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_whole_and_cut_short(suffix, tmp_path):
    WRITERS[suffix](path := tmp_path / f"t.{suffix}")
    assert contents(read_table(path)) == EXPECTED
    whole = path.read_bytes()
    path.write_bytes(whole[: -(400 if suffix == "dta" else 9)])
    with pytest.raises(TreevizError, match=rf"Cannot read t\.{suffix}: .*(damaged|cut short)"):
        read_table(path)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods", "parquet", "feather", "jsonl", "arff", "sas7bdat"])
def test_noise_is_refused_whatever_its_name(suffix, tmp_path):
    (path := tmp_path / f"t.{suffix}").write_bytes(random.Random(0).randbytes(3000))
    with pytest.raises(TreevizError, match="Cannot read"):
        read_table(path)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_large_workbook_is_read_in_another_process_with_the_same_result(tmp_path, monkeypatch):
    data = [["Sales"], [], ["n", "größe", "when"], [1, 1.234, datetime.date(2024, 5, 1)], [2, "-", None]]
    workbook(path := tmp_path / "t.xlsx", Notes=[["Read me"]], Data=data)
    options, shares = ReadOptions(missing=("-",)), []
    here = read_table(path, options)
    monkeypatch.setattr(workbooks, "CHILD_FROM", 0)
    monkeypatch.setattr(workbooks, "_read", None)  # so this process cannot have read it
    there = read_table(path, options, Watch(on_progress=shares.append))
    assert (
        contents(there)
        == contents(here)
        == {"n": [1, 2], "größe": [1.234, None], "when": ["2024-05-01", None]}
    )
    assert (there.notes, there.sheets, shares[0]) == (here.notes, ("Notes", "Data"), 0)
    with pytest.raises(TreevizError, match="Did you mean “Data”"):
        read_table(path, ReadOptions(sheet="data"))


@pytest.mark.parametrize("ending", ["cancelled", "killed"])
def test_a_reading_process_does_not_outlive_its_job(ending, tmp_path, monkeypatch):
    WRITERS["sav"](path := tmp_path / "t.sav")
    watch, started = Watch(), []

    def start(*arguments):
        started.append(start_module(*arguments))
        watch.cancel() if ending == "cancelled" else started[0].kill()
        return started[0]

    monkeypatch.setattr(child, "start_module", start)
    with pytest.raises(Cancelled) if ending == "cancelled" else pytest.raises(TreevizError, match="memory"):
        read_table(path, watch=watch)
    assert started[0].returncode not in (None, 0)


def test_the_sheet_with_a_table_is_found_and_another_can_be_chosen(tmp_path):
    data = [["x", "y"], [1, "a"], ["#DIV/0!", "b"], [2.5, True]]
    workbook(
        path := tmp_path / "t.xlsx", Notes=[["Read me"], ["Made in May"]], Data=data, Old=[["z", "y"], [1, 2]]
    )
    table = read_table(path)
    assert contents(table) == {"x": [1, None, 2.5], "y": ["a", "b", "TRUE"]}
    assert (table.sheets, table.notes) == (("Notes", "Data", "Old"), ("sheet “Data” of 3",))
    assert (
        read_table(path, ReadOptions(sheet="Old")).names
        == read_table(path, ReadOptions(sheet=3)).names
        == ("z", "y")
    )
    with pytest.raises(TreevizError, match="Did you mean “Data”"):
        read_table(path, ReadOptions(sheet="data"))


def test_a_sheet_s_own_numbers_are_not_read_like_its_text(tmp_path):
    rows = [["own", "typed", "price"], [1.234, "1.234", "1,5"], [2.345, "2.345", "2,25"]]
    workbook(path := tmp_path / "t.xlsx", Data=rows)
    assert contents(read_table(path)) == {"own": [1.234, 2.345], "typed": [1234, 2345], "price": [1.5, 2.25]}


def test_a_cell_merged_down_holds_for_each_row(tmp_path):
    book = workbook(
        path := tmp_path / "t.xlsx",
        Data=[[], [None, "g", "n"], [None, "a", 1], [None, None, 2], [None, "b", 3]],
    )
    book["Data"].merge_cells("B3:B4")
    book.save(path)
    assert values(read_table(path)["g"]) == ["a", "a", "b"]


def test_a_value_in_a_sheet_s_far_corner_is_refused(tmp_path):
    book = workbook(path := tmp_path / "t.xlsx", Data=[["x", "y"], [1, 2]])
    book["Data"]["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(TreevizError, match="stray cells"):
        read_table(path)


def test_a_misnamed_file_is_read_by_its_content(tmp_path):
    WRITERS["xlsx"](path := tmp_path / "t.xlsx")
    assert contents(read_table(path.rename(tmp_path / "t.csv"))) == EXPECTED
    (tmp_path / "t.xls").write_text("x\ty\n1\ta\n")
    assert contents(read_table(tmp_path / "t.xls")) == {"x": [1], "y": ["a"]}


def test_value_labels_name_the_levels_and_codes_still_score(tmp_path):
    frame = pd.DataFrame({"rate": [3.0, 1, 2, 9], "age": [31.0, 45, 52, 99], "sex": [1.0, 2, 1, 2]})
    labels = {
        "rate": {1: "poor", 2: "fair", 3: "best", 9: "refused"},
        "age": {99: "99 or more"},
        "sex": {1: "m", 2: "f"},
    }
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(
        frame,
        str(path),
        variable_value_labels=labels,
        variable_measure={"rate": "ordinal", "age": "scale"},
        missing_ranges={"rate": [9]},
    )
    table = read_table(path)
    assert contents(table) == {
        "rate": ["best", "poor", "fair", None],
        "age": [31, 45, 52, 99],
        "sex": ["m", "f", "m", "f"],
    }
    assert (table["rate"].field.kind, table["rate"].field.levels) == (Kind.ORDERED, ("poor", "fair", "best"))
    assert source_cells(table)["sex"].to_pylist() == ["m", "f", "m", "f"]
    schema = make_dataset(table, guess_roles(table, "sex")).schema
    assert values(conform(as_table({"rate": [2, 3]}), schema, [0]).predictors[0]) == ["fair", "best"]


def test_parquet_s_own_types(tmp_path):
    columns = {
        "price": pa.array([decimal.Decimal("0.30"), None]),
        "at": pa.array([3600 * 10**9, 1], pa.timestamp("ns", "Europe/Paris")),
        "on": pa.array([datetime.date(2024, 1, 2), None]),
        "ok": [True, None],
        "size": pa.DictionaryArray.from_arrays([1, 0], ["small", "big"], ordered=True),
        "tags": [["a"], None],
        "home": [{"town": "Arles"}, None],
        "void": pa.nulls(2),
    }
    pyarrow.parquet.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    table = read_table(path)
    assert contents(table) == {
        "price": [0.3, None],
        "at": ["1970-01-01 01:00:00", "1970-01-01"],
        "on": ["2024-01-02", None],
        "ok": ["True", None],
        "size": ["big", "small"],
        "tags": ['["a"]', None],
        "home.town": ["Arles", None],
        "void": [None, None],
    }
    assert table["size"].field.levels == ("small", "big")


@pytest.mark.parametrize("layout", [{}, {"indent": 1}, {"ensure_ascii": False}])
def test_json_may_be_cut_into_pieces_anywhere(tmp_path, monkeypatch, layout):
    records = [{"a": -1.5e-7, "b": 'é😀 "x"' * 3, "c": False}, {"a": float("-inf"), "b": None, "c": True}] * 2
    (path := tmp_path / "t.json").write_text(json.dumps(records, **layout), "utf-8", newline="\r\n")
    whole = contents(read_table(path))
    assert whole["b"][:2] == [records[0]["b"], None]
    for size in range(1, 24):
        monkeypatch.setattr(text, "BLOCK", size)
        grid = read_records(text.pieces_of(text.as_text(path.read_bytes()), Watch()), Watch())
        assert contents(Table(type_columns(grid.columns, ReadOptions()))) == whole


@pytest.mark.parametrize(
    ("start", "said"),
    [('[{"a": 1 2}, ', "line 1 is not valid JSON"), ('{"rows": [', "over the limit of 4,000,000")],
)
def test_a_long_line_of_json_is_refused_for_the_right_cause(tmp_path, start, said):
    (path := tmp_path / "t.json").write_text(start + '{"a": "some words"}, ' * 400_000 + "{}]}")
    with pytest.raises(TreevizError, match=said):
        read_table(path)


def test_json_records_may_differ_in_their_keys(tmp_path):
    records = [{"a": 1, "b": {"c": "x"}}] * 2500 + [{"d": True, "a": "2.5"}, {"a": float("nan")}]
    (path := tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = {name: cells[-3:] for name, cells in contents(read_table(path)).items()}
    assert found == {"a": [1, 2.5, None], "b.c": ["x", None, None], "d": [None, "True", None]}
