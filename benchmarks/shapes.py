"""Every size and shape of table through the API, the command line and the window."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from benchmarks.harness import Report, as_classes, seconds, table
from benchmarks.window import open_window, watched

_ROWS = 100_000


def _real(load) -> pd.DataFrame:
    return load(as_frame=True).frame.rename(columns={"target": "y"})


_SHAPES = {
    "150 rows": lambda: table(150, seed=1),
    "5,000 rows": lambda: table(5_000, seed=2),
    "100,000 rows": lambda: table(_ROWS, seed=3),
    "1,000,000 rows": lambda: table(10 * _ROWS, seed=4),
    "5,000 × 2,000 columns": lambda: table(5_000, 2_000, seed=5),
    "100,000, mostly categories": lambda: table(_ROWS, categories=16, seed=6),
    "100,000, 1,000 levels": lambda: table(_ROWS, categories=4, levels=1_000, seed=7),
    "100,000, 50 classes": lambda: as_classes(table(_ROWS, classes=50, seed=8)),
    "100,000, 50 classes and 1,000 levels": lambda: as_classes(
        table(_ROWS, classes=50, categories=4, levels=1_000, seed=12)
    ),
    "100,000, 30% missing": lambda: table(_ROWS, missing=0.3, seed=9),
    "100,000, 5 distinct values": lambda: table(_ROWS, distinct=5, seed=10),
    "100,000, regression": lambda: table(_ROWS, classes=0, seed=11),
    "Digits, 1,797 × 64": lambda: _real(datasets.load_digits),
    "Breast cancer, 569 × 30": lambda: _real(datasets.load_breast_cancer),
}


def _scikit_learn(frame: pd.DataFrame) -> None:
    """It has no native categories, so it gets their codes: an easier job than the subsets that treeviz searches."""
    x = frame.drop(columns="y").apply(
        lambda column: column.cat.codes if column.dtype == "category" else column
    )
    kind = DecisionTreeRegressor if frame["y"].dtype.kind == "f" else DecisionTreeClassifier
    kind(max_depth=8, min_samples_leaf=5).fit(x, frame["y"])


def _measure(name: str, frame: pd.DataFrame, folder: Path) -> None:
    path, fixed = folder / "shape.parquet", {"max_depth": 8, "min_leaf": 5, "cp": None}
    frame.to_parquet(path)
    fit = seconds(lambda: treeviz.fit(frame, "y", **fixed))
    peer = seconds(lambda: _scikit_learn(frame), warm=False)
    default = seconds(lambda: treeviz.fit(frame, "y"), 1)
    command = [sys.executable, "-m", "treeviz", "fit", path, "--target", "y"]
    process = seconds(lambda: subprocess.run(command, check=True, capture_output=True), 1, warm=False)
    with open_window(folder) as window:
        total, stall, *_ = watched(window, lambda: window.workspace.open_file(path, "y"))
        leaves = len(window.workspace.shown.tree.leaves)
    cells = [
        f"{fit:.2g} s",
        f"{peer / fit:.3g}×",
        f"{default:.2g} s",
        leaves,
        f"{process:.2g} s",
        f"{total:.2g} s",
    ]
    print(f"| {name} | {' | '.join(map(str, cells))} | {1000 * stall:.0f} ms |", flush=True)


def run(report: Report) -> None:
    print("\n### Shapes\n")
    print(
        "| Table | Depth 8 | Against scikit-learn | Default fit | Its leaves | `treeviz fit` | Window | Stall |"
    )
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, make in _SHAPES.items():
            if not (report.quick and name.startswith("1,000,000")):
                _measure(name, make(), Path(folder))
