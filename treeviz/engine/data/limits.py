"""The sizes past which a table is refused."""

from treeviz.engine.errors import TreevizError

MAX_CELLS = 250_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
MAX_LEVELS = 100_000  # of a predictor; postcodes and diagnosis codes have fewer
MAX_ORDERED_LEVELS = 20_000
MAX_BYTES = 2_000_000_000  # unpacked
MAX_RECORD_CHARACTERS = 4_000_000  # of one JSON object
MAX_SHEET_CELLS = 50_000_000  # from A1 to a sheet's last value, as empty cells take memory too


def check_shape(rows: int, columns: int) -> None:
    for what, count, most in (
        ("columns", columns, MAX_COLUMNS),
        ("rows", rows, MAX_ROWS),
        ("cells", rows * columns, MAX_CELLS),
    ):
        if count > most:
            raise TreevizError(f"it has more than the limit of {most:,} {what}. Open a part of it.")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise TreevizError(f"unpacked, it is over the limit of {MAX_BYTES / 1e9:g} GB. Open a part of it.")
