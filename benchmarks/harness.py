"""What every benchmark uses: tables, timing, and the report."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass
class Report:
    """Prints one line of a Markdown table for each measurement."""

    quick: bool = False  # leave out the million-row runs
    missed: list[str] = field(default_factory=list)

    def section(self, title: str) -> None:
        print(
            f"\n### {title}\n\n| Work | treeviz | Against | Result | Goal |\n|---|---|---|---|---|",
            flush=True,
        )

    def versus(
        self, work: str, ours: float, peer: str, theirs: float, goal: float | None = None, unit: str = "s"
    ) -> None:
        """Ours against a peer's, where less is better. The goal is the ratio to reach."""
        ratio = theirs / ours
        verdict = "" if goal is None else self._verdict(work, f"{goal:g}×", ratio >= goal)
        print(
            f"| {work} | {ours:.3g} {unit} | {peer} {theirs:.3g} {unit} | {ratio:.3g}× | {verdict} |",
            flush=True,
        )

    def value(self, work: str, ours: float, unit: str = "s", limit: float | None = None) -> None:
        """A figure on its own, or against an upper limit."""
        verdict = "" if limit is None else self._verdict(work, f"≤ {limit:g} {unit}", ours <= limit)
        print(f"| {work} | {float(f'{ours:.3g}'):g} {unit} | | | {verdict} |", flush=True)

    def _verdict(self, work: str, goal: str, met: bool) -> str:
        if not met:
            self.missed.append(work)
        return goal if met else f"{goal}, **missed**"


def seconds(work: Callable[[], Any], repeats: int = 3, *, warm: bool = True) -> float:
    """The best wall time. Work that takes over two seconds is timed once."""
    times = []
    for _ in range(repeats + warm):
        gc.collect()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        if times[-1] > 2 and len(times) > warm:
            break
    return min(times[warm:])


def peak_megabytes(setup: str, work: str) -> float:
    """How far `work` raises a fresh process's resident memory above where `setup` left it."""
    import psutil

    script = f"{setup}\nimport gc; gc.collect(); print(flush=True); input()\n{work}"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        assert child.stdin and child.stdout
        child.stdout.readline()
        process = psutil.Process(child.pid)
        base = peak = process.memory_info().rss
        child.stdin.write(b"\n")
        child.stdin.flush()
        while child.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.002)
    assert child.returncode == 0
    return (peak - base) / 1e6


def table(
    rows: int,
    columns: int = 20,
    *,
    classes: int = 2,
    categories: int = 0,
    levels: int = 8,
    missing: float = 0.0,
    distinct: int | None = None,
    noise: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """scikit-learn's `make_classification` with 10 informative columns, and the target in `y`.

    `classes=0` gives a numeric target. The first `categories` columns are cut into shuffled levels, and
    `distinct` rounds the others to that many values.
    """
    from sklearn.datasets import make_classification

    random = np.random.default_rng(seed)
    x, y = make_classification(rows, columns, n_informative=10, n_classes=max(classes, 2), random_state=seed)
    if not classes:
        y = x[:, :5].sum(axis=1) + x[:, 5] * x[:, 6] + 3 * y + random.normal(size=rows)
    frame: dict[str, Any] = {}
    for index in range(columns):
        values = x[:, index].copy()
        gaps = random.random(rows) < missing
        if index < categories:
            codes = random.permutation(levels)[pd.qcut(values, levels, labels=False)]
            frame[f"x{index}"] = pd.Categorical.from_codes(
                np.where(gaps, -1, codes), [f"L{n}" for n in range(levels)]
            )
        else:
            values = values if distinct is None else pd.qcut(values, distinct, labels=False).astype(float)
            frame[f"x{index}"] = np.where(gaps, np.nan, values)
    return pd.DataFrame(frame).assign(y=random.permutation(y) if noise else y)


def as_classes(frame: pd.DataFrame) -> pd.DataFrame:
    """Dozens of distinct whole numbers would be read as a numeric target."""
    return frame.assign(y="class " + frame["y"].astype(str))
