"""Columns with so many distinct texts that they are typed in pieces."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import treeviz
from tests.commands import run
from treeviz.engine.data.cells import Cells
from treeviz.engine.data.inference import type_columns
from treeviz.engine.data.listing import containing
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.storage import table_from_bytes, table_to_bytes
from treeviz.engine.data.table import Kind, Table
from treeviz.engine.data.typing import retype
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.opening import make_study
from treeviz.engine.watch import Watch

ROWS = 160_000
NUMBERS = np.random.default_rng(0).permutation(ROWS)


def money():
    spaces = [" "] * (ROWS // 2) + ["\xa0"] * (ROWS // 2)  # only the later pieces need normalising
    return [f"{n / 4:,.2f}{space}USD" for n, space in zip(NUMBERS.tolist(), spaces, strict=True)]


def times():
    return list(pd.to_datetime(NUMBERS * 601, unit="s").strftime("%m/%d/%Y %I:%M:%S %p"))


def remarks():
    return [f" said {n} " for n in NUMBERS.tolist()]


def typed(texts, watch=None):
    [column] = type_columns({"a": Cells(pa.array(texts))}, ReadOptions(), watch=watch)
    return column


def test_every_piece_gets_its_own_values():
    assert np.array_equal(typed(money()).values, NUMBERS / 4)
    assert np.array_equal(typed(times()).values, NUMBERS * 601)
    column = typed(texts := remarks())
    assert [column.field.levels[code] for code in column.values] == [text.strip() for text in texts]


@pytest.mark.parametrize("texts", [money, times, remarks])
def test_cancel_is_heard_within_a_column(texts):
    looks, done = [], []

    def look():
        looks.append(1)
        if len(looks) == 4:
            watch.cancel()

    watch = Watch(give_way=look, on_progress=done.append)
    with pytest.raises(Cancelled):
        typed(texts(), watch)
    assert not done


def test_long_numbers_become_levels_in_rising_order_but_not_an_ordered_category():
    table = Table((typed(texts := money()),))
    column = retype(table, "a", Kind.CATEGORICAL)["a"]
    assert np.array_equal(column.values, NUMBERS)
    assert column.field.levels[NUMBERS[0]] == texts[0]
    with pytest.raises(TreevizError, match="160,000 different values"):
        retype(table, "a", Kind.ORDERED)


def test_a_category_of_too_many_levels_is_left_out_and_refused_as_a_predictor():
    frame = pd.DataFrame(
        {"shop": remarks() * 3, "size": np.tile(NUMBERS / 7, 3), "y": ["p", "q", "r"] * ROWS}
    )
    assert make_study(frame, "y").roles.predictors == ("size",)
    with pytest.raises(TreevizError, match="“shop” has 160,000 different values"):
        treeviz.fit(frame, "y", use=["shop"])


@pytest.mark.parametrize("distinct", [30_000, ROWS])
def test_identifiers_and_their_gaps_are_saved_and_searched(distinct):
    texts = ["" if n % 9 == 0 else f"é{n % distinct}" for n in NUMBERS.tolist()]
    column = typed(texts)
    [back] = table_from_bytes(table_to_bytes(Table((column,)))).columns
    assert back.field == column.field and hash(back.field) == hash(column.field)
    assert [back.field.value(code) or "" for code in back.encoded()] == texts
    found = containing([back], np.arange(ROWS), "É299", Watch())
    assert found.tolist() == [row for row, text in enumerate(texts) if "é299" in text]


def test_numbers_that_became_identifiers_keep_their_order():
    [column] = retype(
        Table((typed([f"{n:07}.50" for n in NUMBERS.tolist()]),)), "a", Kind.CATEGORICAL
    ).columns
    assert list(column.field.levels) == [f"{n:07}.50" for n in range(ROWS)]


def test_describe_lists_identifiers(tmp_path):
    pd.DataFrame({"id": remarks(), "x": NUMBERS % 7, "y": NUMBERS % 2}).to_csv(
        tmp_path / "a.csv", index=False
    )
    described = run("describe", tmp_path / "a.csv", "--json").json
    assert described["columns"][0]["levels"] == [text.strip() for text in remarks()]
