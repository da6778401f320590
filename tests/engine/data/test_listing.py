import numpy as np
import pytest

from treeviz.engine.data.listing import sorted_by
from treeviz.engine.data.table import Column, Field, Kind


@pytest.mark.parametrize("count", [0, 50, 20_000])
@pytest.mark.parametrize("falling", [False, True])
def test_equal_rows_keep_their_order_and_gaps_come_last(count, falling):
    draw = np.random.default_rng(0)
    values = draw.choice([-np.inf, -2.5, -0.0, 0.0, 1.0, 7.0, np.nan], 30_000)
    rows = draw.permutation(len(values))[:count].astype(np.int32)
    wanted = sorted(
        rows, key=lambda row: (1, 0) if np.isnan(values[row]) else (0, values[row] * (-1) ** falling)
    )
    assert sorted_by(Column(Field("x", Kind.NUMERIC), values), rows, falling).tolist() == wanted
