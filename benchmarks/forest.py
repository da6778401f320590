"""The random forest against scikit-learn's and YDF's, and MARS against R's earth."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import treeviz
from benchmarks.harness import Report, peak_megabytes, seconds, table
from treeviz.engine.watch import Watch

ROWS, TREES, TRIED = 100_000, 100, 4
THREADS = Watch().threads

# Each makes a fully grown forest of bootstrap samples, and gives what predicts.
Fitter = Callable[[pd.DataFrame], Callable[[pd.DataFrame], Any]]


def ours(frame: pd.DataFrame, criterion: str = "gini") -> Callable[[pd.DataFrame], Any]:
    settings = {"n_trees": TREES, "max_features": TRIED, "criterion": criterion}
    return treeviz.fit(frame, "y", algorithm="forest", **settings).predict


def ours_by_entropy(frame: pd.DataFrame) -> Callable[[pd.DataFrame], Any]:
    """YDF splits by information gain."""
    return ours(frame, "entropy")


def scikit(frame: pd.DataFrame) -> Callable[[pd.DataFrame], Any]:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(TREES, max_features=TRIED, n_jobs=THREADS, random_state=0)
    forest.fit(frame.drop(columns="y"), frame["y"])
    return lambda rows: forest.predict(rows.drop(columns="y"))


def yggdrasil(frame: pd.DataFrame) -> Callable[[pd.DataFrame], Any]:
    import ydf

    ydf.verbose(0)
    learner = ydf.RandomForestLearner(
        label="y",
        num_trees=TREES,
        # It tries one more than it is told, as the share of roots on a telling column shows.
        num_candidate_attributes=TRIED - 1,
        max_depth=-1,
        min_examples=1,
        num_threads=THREADS,
        compute_oob_performances=False,
    )
    return learner.train(frame).predict_class


def _memory(fitter: Fitter, path: Path) -> float:
    """Fitting and then predicting, with the libraries loaded and the table in memory."""
    name = fitter.__name__
    setup = (
        f"import sys; sys.path.insert(0, {os.fspath(Path(__file__).parents[1])!r})\n"
        f"import numpy as np, pandas as pd; from benchmarks.forest import {name}\n"
        f"frame = pd.DataFrame(np.load({os.fspath(path)!r})).rename(columns=lambda c: 'y' if c == 20 else f'x{{c}}')\n"
        f"frame['y'] = frame['y'].astype(int); {name}(frame[:300])(frame[:300])"
    )
    return peak_megabytes(setup, f"{name}(frame)(frame)")


def _measure(fitter: Fitter, train: pd.DataFrame, test: pd.DataFrame, path: Path) -> tuple[float, ...]:
    """Seconds to fit and to predict, the error on new rows in percent, and megabytes."""
    fitter(train[:300])(test[:300])
    fitted: dict[str, Any] = {}
    fitting = seconds(lambda: fitted.update(predict=fitter(train)), warm=False)
    predicting = seconds(lambda: fitted.update(said=fitted["predict"](test)))
    error = 100 * float((np.asarray(fitted["said"]).astype(int) != test["y"].to_numpy()).mean())
    return fitting, predicting, error, _memory(fitter, path)


def _forests(report: Report, folder: Path) -> None:
    report.section(f"Random forest: {TREES} trees, {ROWS:,} × 20, {THREADS} threads")
    frame = table(2 * ROWS)
    train, test, path = frame[:ROWS], frame[ROWS:], folder / "train.npy"
    np.save(path, train.to_numpy())
    for peer, own, fitter, fit_goal, predict_goal in (
        ("scikit-learn (Gini)", ours, scikit, 5, 2),
        ("YDF (entropy)", ours_by_entropy, yggdrasil, 3, None),
    ):
        fitting, predicting, error, memory = _measure(own, train, test, path)
        theirs = _measure(fitter, train, test, path)
        report.versus("Fit", fitting, peer, theirs[0], fit_goal)
        report.versus(f"Predict {ROWS:,} rows", predicting, peer, theirs[1], predict_goal)
        report.versus("Error on new rows", error, peer, theirs[2], 0.97, "%")
        report.versus("Peak memory", memory, peer, theirs[3], 1, "MB")


_EARTH = """
suppressMessages(library(earth))
given <- commandArgs(TRUE)
d <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), ncol = 21, byrow = TRUE)
time <- system.time(m <- earth(d[, 1:20], d[, 21], degree = as.integer(given[2])))
cat(time[["elapsed"]], m$gcv)
"""


def _mars(report: Report, folder: Path) -> None:
    report.section("MARS: 20 columns, at most 41 terms")
    script, path = folder / "earth.R", folder / "rows.bin"
    script.write_text(_EARTH)
    for rows, degree in ((1_000, 1), (1_000, 2), (ROWS, 1), (ROWS, 2)):
        frame, work = table(rows, classes=0), f"{rows:,} rows, degree {degree}"
        frame.to_numpy().tofile(path)

        def fit(frame: pd.DataFrame = frame, degree: int = degree) -> Any:
            return treeviz.fit(frame, "y", algorithm="mars", degree=degree)

        command = [shutil.which("Rscript") or "", script, path, str(degree)]
        done = subprocess.run(command, capture_output=True, text=True) if command[0] else None
        if done is None or done.returncode:
            report.value(f"{work} (R's earth is not installed)", seconds(fit))
            continue
        time, gcv = map(float, done.stdout.split())
        report.versus(work, seconds(fit), "earth", time, 1)
        report.versus(f"{work}: GCV", fit().model.quality.gcv, "earth", gcv, 0.95, "")


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _forests(report, Path(folder))
        _mars(report, Path(folder))
