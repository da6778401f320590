import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.data.reading import column_of, contents, table_of, values
from treeviz.engine.data.levels import number_levels
from treeviz.engine.data.roles import guess_roles, make_dataset
from treeviz.engine.data.table import Kind
from treeviz.engine.data.typing import merge_spellings, retype
from treeviz.engine.errors import TreevizError


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200.50", "-$40", "($7.25)", "$ -"], [1200.5, -40, -7.25, 0]),
        (["1.250,50 €", "15,75 €", "3 €"], [1250.5, 15.75, 3]),
        (["1\u202f234,5", "12\xa0000,25"], [1234.5, 12000.25]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["125K", "1.2M", "60k", "2B", "0.07K"], [125e3, 1.2e6, 60e3, 2e9, 70]),
        (["$5m", "$1.5bn"], [5e6, 1.5e9]),
        (["5 m", "7.5m"], [5, 7.5]),
        (["5%", "12.5 %", "0"], [5, 12.5, 0]),
        (["1 year", "2 years"], [1, 2]),
        (["−3.5", "4-", "+2", "(1)"], [-3.5, -4, 2, -1]),
        (["１２", "3"], [12, 3]),
        (["1,5E-03", "2,5E+01"], [0.0015, 25]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25]),
        (["1", "NA", "?", "#DIV/0!", "n/a", "-", "", "2"], [1, *[None] * 6, 2]),
        (["1.5", "inf", "-Infinity", "1e999"], [1.5, None, None, None]),
        ([" 1.5 ", "2\t"], [1.5, 2]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    assert values(column_of(*cells)) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "010", "100"],
        ["1", "2", "3", "4+", "4+"],
        ["1A", "12B", "3C"],
        ["1B", "2B", "3B"],
        ["1st", "2nd", "3rd"],
        ["10-19", "20-29"],
        ["none", "1", "2"],
        ["1.2.10", "1.3.11"],
        ["9007199254740993", "9007199254740992"],
        ["5 kg", "300 g", "2 kg", "40 g"],
        ["None", "None"],
        ["TRUE", "FALSE"],
        ["4711-02", "4712-03"],
    ],
)
def test_codes_and_choices_stay_categories(cells):
    assert values(column_of(*cells)) == cells


@given(st.lists(st.integers(-(10**13), 10**13), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,"]))
def test_money_is_the_nearest_float_to_what_was_written(cents, marks):
    plain = [f"{'-' * (c < 0)}{abs(c) // 100:,}.{abs(c) % 100:02}" for c in cents]
    written = [f"€{text.translate(str.maketrans(',.', marks))}" for text in plain]
    assert values(column_of(*written)) == [float(text.replace(",", "")) for text in plain]


def test_a_word_among_numbers_is_missing_and_named():
    column = column_of("1.5", "about 3", "2.5", "4")
    assert values(column) == [1.5, None, 2.5, 4]
    assert "“about 3” in row 2" in column.remarks[0].text


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["05/01/2024", "28/02/2024"], ["2024-01-05", "2024-02-28"]),
        (["5/1/2024", "2/28/2024"], ["2024-05-01", "2024-02-28"]),
        (["05.01.2024", "03.02.2024"], ["2024-01-05", "2024-02-03"]),
        (["2024/1/5", "2024年2月3日"], ["2024-01-05", "2024-02-03"]),
        (
            ["5-Jan-24", "March 3rd, 1999", "05FEB2024", "3. März 2020"],
            ["2024-01-05", "1999-03-03", "2024-02-05", "2020-03-03"],
        ),
        (["13/01/65", "01/02/24"], ["1965-01-13", "2024-02-01"]),
        (["2024-01", "Feb 2024"], ["2024-01-01", "2024-02-01"]),
        (["1/13/2024 12:05 AM", "1/14/2024 1:05:09 pm"], ["2024-01-13 00:05:00", "2024-01-14 13:05:09"]),
        (
            ["2024-01-01T05:30:00+05:30", "2024-01-01T00:00:00.25Z"],
            ["2024-01-01", "2024-01-01 00:00:00.250000"],
        ),
        (
            ["2024-02-29", "2023-02-29", "1500-01-01", "9999-12-31"],
            ["2024-02-29", None, "1500-01-01", "9999-12-31"],
        ),
    ],
)
def test_dates_as_people_write_them(cells, expected):
    column = column_of(*cells)
    assert (column.field.kind, column.doubt, values(column)) == (Kind.DATETIME, "", expected)


def test_day_numbers_are_dates_only_under_a_date_s_name():
    assert values(column_of("45292", "45293", name="order date")) == ["2024-01-01", "2024-01-02"]
    assert values(column_of("20240101", "20240229", name="Date")) == ["2024-01-01", "2024-02-29"]
    assert values(column_of("45292", "45293", name="sales to date")) == [45292, 45293]


@pytest.mark.parametrize(
    ("text", "flag", "option", "expected"),
    [
        (
            "x,y\n01/02/2024,a\n03/04/2024,b\n",
            "--date-order",
            {"date_order": "mdy"},
            ["2024-01-02", "2024-03-04"],
        ),
        ("x;y\n1.234;a\n950;b\n", "--decimal", {"decimal": ","}, [1234, 950]),
        ("x;y\n1,234;a\n2,500;b\n", "--decimal", {"decimal": ","}, [1.234, 2.5]),
        ("x\ty\n1.234\ta\n950\tb\n", "--decimal", {"decimal": "."}, [1.234, 950]),
        (
            "x,y\n13/01/2024,a\n01/13/2024,b\n14/01/2024,a\n15/01/2024,a\n",
            "--date-order",
            {"date_order": "dmy"},
            ["2024-01-13", None, "2024-01-14", "2024-01-15"],
        ),
    ],
)
def test_a_column_with_two_readings_is_refused_until_it_is_settled(text, flag, option, expected):
    table = table_of(text)
    with pytest.raises(TreevizError, match=f"“x”.*row \\d.*{flag}"):
        make_dataset(table, guess_roles(table, "y"))
    settled = table_of(text, **option)
    assert (values(settled["x"]), settled["x"].doubt) == (expected, "")


def test_columns_settle_one_another():
    table = table_of("a;b;c;d\n1.234;1,5;01/02/2024;25/02/2024\n2.500;2,5;03/02/2024;26/02/2024\n")
    assert values(table["a"]) == [1234, 2500]
    assert values(table["c"]) == ["2024-02-01", "2024-02-03"]
    assert not any(column.doubt for column in table.columns)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"g","n"\n"red",1\nNA,2\n"blue",3\n', ["red", None, "blue"]),
        ('"g","n"\n"NA",1\nNA,2\n"ZA",3\n', ["NA", None, "ZA"]),
        ("g,n\nred,1\nNA,NA\nblue,3\n", ["red", None, "blue"]),
        ("g,n\nEU,1\nNA,NA\nAPAC,3\n", ["EU", "NA", "APAC"]),
        ("g,n\nEurope,1\nNA,NA\nAsia,3\n", ["Europe", "NA", "Asia"]),
        ("g,n\nyes,1\nNA,2\nno,3\n", ["yes", None, "no"]),
        ("g,n\nPaved,1\nNA,\nGravel,3\n", ["Paved", "NA", "Gravel"]),
        ("g,n\nred,1\n?,2\nNone,None\n#N/A,3\n", ["red", None, "None", None]),
    ],
)
def test_na_is_missing_only_where_it_was_written_so(text, expected):
    assert values(table_of(text)["g"]) == expected


def test_the_analyst_decides_what_is_missing():
    text = "g,n\nyes,-999\nNA,2\nno,3\n?,4\n"
    table = table_of(text, missing=["-999", "no"], not_missing=["NA", "?"])
    assert contents(table) == {"g": ["yes", "NA", None, "?"], "n": [None, 2, 3, 4]}


@pytest.mark.parametrize("stray", ["yes", "YES", " Yes ", "Yes.", "Ｙｅｓ"])
def test_a_stray_spelling_is_merged(stray):
    assert column_of("Yes", "Yes", "Yes", stray, "No").field.levels == ("No", "Yes")


def test_invisible_differences_are_always_merged():
    assert column_of("café au", "cafe\u0301\xa0au").field.levels == ("café au",)


def test_common_spellings_are_kept_and_can_be_merged():
    assert column_of(*["AA"] * 30, "Aa", "aa").field.levels == ("AA", "Aa", "aa")
    table = table_of("g,y\n" + "Red,a\nred,b\nRed,a\nblue,b\n" * 3)
    assert table["g"].field.levels == ("Red", "blue", "red")
    assert "can be merged" in table.notes[0]
    merged = merge_spellings(table, "g", True)
    assert merged["g"].field.levels == ("Red", "blue")
    assert merge_spellings(merged, "g", False)["g"].field.levels == ("Red", "blue", "red")


def test_retyping_goes_back_to_the_cells():
    table = table_of("v,z,n\n1.10,007,2.0\n1.1,010,10\n2.5,007,NA\n")
    assert retype(table, "v", Kind.CATEGORICAL)["v"].field.levels == ("1.1", "1.10", "2.5")
    assert values(retype(table, "n", Kind.CATEGORICAL)["n"]) == ["2", "10", None]
    as_number = retype(table, "z", Kind.NUMERIC)
    assert values(as_number["z"]) == [7, 10, 7]
    assert values(retype(as_number, "z", Kind.CATEGORICAL)["z"]) == ["007", "010", "007"]


@pytest.mark.parametrize(
    "order",
    [
        ["Low", "Medium", "High"],
        ["<5", "5-9", "10-19", ">=20"],
        ["stage 2", "stage 10"],
        ["Mon", "Tue", "Fri"],
    ],
)
def test_an_ordered_category_starts_in_its_natural_order(order):
    table = table_of("g,n\n" + "".join(f"{level},1\n" for level in reversed(order)), header=True)
    column = retype(table, "g", Kind.ORDERED)["g"]
    assert (list(column.field.levels), values(column)) == (order, order[::-1])


def test_impossible_types_and_orders_are_refused():
    table = table_of("g,n\nlow,1\nhigh,2\n")
    with pytest.raises(TreevizError, match="holds no numbers"):
        retype(table, "g", Kind.NUMERIC)
    with pytest.raises(TreevizError, match="leaves out “high”"):
        retype(table, "g", Kind.ORDERED, ["low", "hihg"])


def test_notes_stay_short_for_a_wide_table():
    table = table_of(
        ",".join(f"c{i}" for i in range(50))
        + "\n"
        + "".join(f"{','.join([v] * 50)}\n" for v in ("1.5", "inf"))
    )
    assert table.notes[2:] == ("48 more columns with infinite values",)


def test_each_row_of_a_long_number_column_gets_its_own_level():
    cells = np.random.default_rng(0).integers(0, 999, 120_001) / 8
    cells[::7] = np.nan
    numbers, codes = number_levels(cells)
    np.testing.assert_array_equal(np.append(numbers, np.nan)[codes], cells)
