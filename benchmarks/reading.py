"""Reading and typing files, against pandas merely reading them."""

import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import Report, peak_megabytes, seconds, table
from treeviz.engine.data.read import as_table, read_table
from treeviz.engine.data.roles import guess_roles, make_dataset
from treeviz.engine.errors import Cancelled
from treeviz.engine.watch import Watch


def write_mixed(path: Path, rows: int, *, untidy: bool = False) -> None:
    """Twenty columns: measurements with gaps, counts, categories and dates. Untidy adds codes and money."""
    random = np.random.default_rng(0)
    columns: dict[str, object] = {}
    for i in range(9):
        values = random.normal(50, 20, rows).round(2 + i % 3)
        columns[f"measure {i}"] = pa.array(values, mask=random.random(rows) < 0.05 * (i % 2))
    for i in range(4):
        columns[f"count {i}"] = random.integers(0, 10 ** (i + 1), rows)
    for i, size in enumerate((3, 8, 40, 300, 5)):
        columns[f"kind {i}"] = pa.array([f"level {n}" for n in range(size)]).take(
            random.integers(0, size, rows)
        )
    columns["opened"] = np.datetime64("2015-01-01") + random.integers(0, 3000, rows)
    columns["churn"] = pa.array(["no", "yes"]).take(random.integers(0, 2, rows))
    if untidy:
        columns["count 0"] = [f"C{n:07}" for n in random.permutation(rows)]
        columns["count 1"] = [f"${cents / 100:,.2f}" for cents in random.integers(0, 10**7, rows).tolist()]
        columns["opened"] = np.datetime64("2015-01-01T00:00:00") + random.integers(0, 3 * 10**8, rows)
    pyarrow.csv.write_csv(
        pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="needed" if untidy else "none")
    )


def longest_wait(path: Path, cancel_after: float | None = None) -> tuple[float, float]:
    """While a worker reads: the longest that this thread waited to run, and how long Cancel took."""
    watch = Watch()

    def work() -> None:
        try:
            read_table(path, watch=watch)
        except Cancelled:
            return

    worker = threading.Thread(target=work)
    start = last = cancelled = time.perf_counter()
    longest = 0.0
    worker.start()
    while worker.is_alive():
        time.sleep(0.002)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
        if cancel_after is not None and not watch.cancelled and now - start > cancel_after:
            watch.cancel()
            cancelled = now
    return longest, last - cancelled if watch.cancelled else 0.0


def run(report: Report) -> None:
    report.section("Reading")
    rows = 100_000 if report.quick else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mixed.csv")
        write_mixed(
            small := Path(folder, "small.csv"), 70_000
        )  # loads the libraries before memory is counted
        for untidy, name in ((False, "mixed CSV"), (True, "with unique codes, $1,234.50 and times")):
            write_mixed(path, rows, untidy=untidy)
            ours = seconds(lambda: read_table(path), 5)
            goal = None if untidy else 1
            report.versus(
                f"{rows:,} × 20, {name}, read and typed",
                ours,
                "pandas.read_csv",
                seconds(lambda: pd.read_csv(path), 5),
                goal,
            )
            peak = peak_megabytes(
                f"from treeviz.engine.data.read import read_table; read_table({str(small)!r})",
                f"read_table({str(path)!r})",
            )
            report.value(
                "its peak memory", peak * 1e6 / path.stat().st_size, "× the file", None if report.quick else 4
            )
            report.value("its longest hold on another thread", 1000 * longest_wait(path)[0], "ms", 50)
            slowest = max(longest_wait(path, share * ours)[1] for share in np.arange(0.05, 1, 0.1))
            report.value("its answer to Cancel", 1000 * slowest, "ms", 200)
        table(500, 2000).to_csv(path, index=False)
        report.versus(
            "500 × 2,000 CSV",
            seconds(lambda: read_table(path)),
            "pandas.read_csv",
            seconds(lambda: pd.read_csv(path)),
        )
    frame = table(rows)

    def prepare() -> None:
        taken = as_table(frame)
        make_dataset(taken, guess_roles(taken, "y"))

    report.value(f"{rows:,} × 20 DataFrame, typed and checked", 1000 * seconds(prepare), "ms")
