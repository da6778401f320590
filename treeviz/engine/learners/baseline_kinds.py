"""Each scikit-learn baseline: its estimator, its hyperparameter and its row limit."""

import math
from typing import Any

import numpy as np

from treeviz.engine.arrays import Floats, ints
from treeviz.engine.data.dataset import Task
from treeviz.engine.learners.baselines import Baseline, Predict, Problem
from treeviz.engine.learners.parameters import Form, Parameter
from treeviz.engine.models.mars import softmax
from treeviz.engine.watch import Watch, load, one_by_one

_MODULES = "naive_bayes neighbors neural_network svm"
_NEGLIGIBLE = 1e-7  # a spread within classes, against the widest


def load_library() -> None:
    """Import scikit-learn before the fits begin: threads that import it at once can see it half loaded."""
    for name in _MODULES.split():
        load(f"sklearn.{name}")


def _answers(estimator: Any, problem: Problem) -> Predict:
    return estimator.predict_proba if problem.classes else estimator.predict


def _shorter_products(x: Floats, ridge: float, watch: Watch) -> Floats:
    """The products of the columns, or of the rows if they are fewer, with `ridge` added to the diagonal."""
    products = x.T @ x if len(x) >= x.shape[1] else x @ x.T
    products[np.diag_indices_from(products)] += ridge
    watch.check()
    return products


class Discriminant(Baseline):
    name, label, most_rows = "lda", "Linear discriminant", 100_000
    tasks = (Task.CLASSIFICATION,)
    parameter = Parameter(
        "shrinkage",
        "Shrinkage",
        "How far the columns’ covariance is drawn towards independence.",
        Form.REAL,
        0.001,
        high=1,
        steps=(0.001, 0.01, 0.1, 0.3, 0.6, 0.9),
    )

    def solve(self, problem: Problem, watch: Watch) -> tuple[Predict, int]:
        """scikit-learn's `lsqr` solver in numpy, since SciPy's holds the GIL: for 5 s on 2,000 columns."""
        x, y, shrinkage = problem.x, ints(problem.y), problem.setting
        means = np.array([x[y == code].mean(axis=0) for code in one_by_one(range(problem.classes))])
        within = (x - means[y]) / math.sqrt(len(x))
        floor = shrinkage * np.vdot(within, within) / x.shape[1]
        if floor:
            within *= math.sqrt(1 - shrinkage)
            products = _shorter_products(within, floor, watch)
            if len(products) == x.shape[1]:
                slopes = np.linalg.solve(products, means.T)
            else:  # by Woodbury's identity
                slopes = (means.T - within.T @ np.linalg.solve(products, within @ means.T)) / floor
        else:
            inverse = np.linalg.pinv(within, rtol=_NEGLIGIBLE)
            slopes = inverse @ (inverse.T @ means.T)
        intercepts = np.log(np.bincount(y) / len(y)) - np.einsum("ij,ji->i", means, slopes) / 2
        lines = problem.classes if problem.classes > 2 else 1
        return lambda rows: softmax(rows @ slopes + intercepts), lines * (len(slopes) + 1)


class Linear(Baseline):
    name, label, most_rows = "linear", "Linear regression", 100_000
    tasks = (Task.REGRESSION,)
    parameter = Parameter(
        "ridge",
        "Shrinkage",
        "The ridge penalty on the standardised coefficients.",
        Form.REAL,
        0.01,
        low=1e-6,
        high=1e9,
        steps=(0.01, 0.1, 1, 10, 100, 1000),
    )

    def solve(self, problem: Problem, watch: Watch) -> tuple[Predict, int]:
        """scikit-learn's `Ridge` in numpy, for the same reason."""
        middle, level = problem.x.mean(axis=0), problem.y.mean()
        x, y = problem.x - middle, problem.y - level
        products = _shorter_products(x, problem.setting, watch)
        is_tall = len(products) == len(middle)
        slopes = np.linalg.solve(products, x.T @ y) if is_tall else x.T @ np.linalg.solve(products, y)
        return lambda rows: (rows - middle) @ slopes + level, len(slopes) + 1


class NaiveBayes(Baseline):
    name, label, most_rows = "naive_bayes", "Naive Bayes", 100_000
    tasks = (Task.CLASSIFICATION,)
    parameter = Parameter(
        "smoothing",
        "Smoothing",
        "Rows added to each level’s count, and thousandths added to each number’s variance.",
        Form.REAL,
        1.0,
        low=1e-6,
        high=1e6,
        steps=(0.1, 1, 10, 100),
    )

    def solve(self, problem: Problem, watch: Watch) -> tuple[Predict, int]:
        from sklearn.naive_bayes import GaussianNB, MultinomialNB

        prior = np.log(np.bincount(ints(problem.y)) / len(problem.y))
        spread = np.ptp(problem.x, axis=0) > 0
        number = np.arange(len(spread)) < problem.numbers
        kinds = (
            (GaussianNB(var_smoothing=problem.setting / 1000), spread & number),
            (MultinomialNB(alpha=problem.setting), spread & ~number),
        )
        parts = [(kind.fit(problem.x[:, used], problem.y), used) for kind, used in kinds if used.any()]

        def predict(x: Floats) -> Floats:
            evidence = (part.predict_joint_log_proba(x[:, used]) - prior for part, used in parts)
            return softmax(sum(evidence, np.tile(prior, (len(x), 1))))

        return predict, problem.classes * (1 + problem.numbers + problem.x.shape[1])


class Neighbours(Baseline):
    name, label, most_rows = "knn", "Nearest neighbours", 20_000
    unit = ("row", "rows")
    parameter = Parameter(
        "neighbours",
        "Neighbours",
        "How many of the nearest training rows are averaged: k.",
        Form.INTEGER,
        5,
        low=1,
        high=1000,
        steps=(1, 3, 5, 9, 15, 25, 51),
    )

    def solve(self, problem: Problem, watch: Watch) -> tuple[Predict, int]:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        kind = KNeighborsClassifier if problem.classes else KNeighborsRegressor
        # Ties in distance go to the earlier row, and files are often sorted by class.
        order = np.random.default_rng(problem.seed).permutation(len(problem.y))
        estimator = kind(min(problem.setting, len(order)), algorithm="brute")
        return _answers(estimator.fit(problem.x[order], problem.y[order]), problem), len(order)


class SupportVectors(Baseline):
    name, label, most_rows = "svm", "Support vector machine", 3_000
    unit = ("vector", "vectors")
    parameter = Parameter(
        "C",
        "Cost of an error",
        "C: more follows the training rows more closely. The kernel is Gaussian.",
        Form.REAL,
        1.0,
        low=1e-4,
        high=1000,
        steps=(0.1, 0.3, 1, 3, 10, 100),
    )

    def solve(self, problem: Problem, watch: Watch) -> tuple[Predict, int]:
        from sklearn.svm import SVC, SVR

        x, y = problem.x, ints(problem.y)
        if not problem.classes:
            line = SVR(C=problem.setting).fit(x, problem.y)
            return line.predict, len(line.support_)

        def margins(machine: Any, rows: Floats) -> Floats:
            found = machine.decision_function(rows)
            return np.column_stack((-found, found)) / 2 if found.ndim == 1 else found

        # Margins become probabilities by one scale, chosen on every third row of each class, held out.
        order = np.argsort(y, kind="stable")
        aside = np.zeros(len(y), np.bool_)
        aside[order] = (np.arange(len(y)) - np.searchsorted(y[order], y[order])) % 3 == 2
        scale = 2.0
        if aside.any():
            held = margins(SVC(C=problem.setting).fit(x[~aside], y[~aside]), x[aside])
            own, scales = (np.arange(len(held)), y[aside]), np.geomspace(0.1, 10, 25)
            scale = scales[np.argmax([np.log(softmax(held * each)[own] + 1e-12).sum() for each in scales])]
            watch.check()
        machine = SVC(C=problem.setting).fit(x, y)
        return lambda rows: softmax(margins(machine, rows) * scale), len(machine.support_)


class Network(Baseline):
    name, label, most_rows = "neural_network", "Neural network", 50_000
    parameter = Parameter(
        "hidden",
        "Hidden nodes",
        "The nodes in its one hidden layer.",
        Form.INTEGER,
        16,
        low=1,
        high=512,
        steps=(2, 4, 8, 16, 32, 64),
    )
    _DECAY = 2.0  # the squared weights' penalty, against the loss summed over all rows
    _PATIENCE = 8  # passes without progress
    _MOST_PASSES, _MOST_UPDATES = 200, 3_000
    _ROWS_AT_ONCE = 8_192  # between looks at the watch

    def solve(self, problem: Problem, watch: Watch) -> tuple[Predict, int]:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        rows = len(problem.y)
        batch = min(rows, 256)
        network = (MLPClassifier if problem.classes else MLPRegressor)(
            hidden_layer_sizes=(problem.setting,),
            alpha=self._DECAY * batch / rows,
            batch_size=batch,
            learning_rate_init=0.02 if rows < 2_000 else 0.01,
            random_state=np.random.RandomState(problem.seed),  # a bare seed would repeat one shuffle
        )
        classes = {"classes": np.arange(problem.classes)} if problem.classes else {}
        best, idle, random = math.inf, 0, np.random.default_rng(problem.seed)
        for _ in range(min(self._MOST_PASSES, math.ceil(self._MOST_UPDATES * batch / rows))):
            loss = 0.0
            for part in np.array_split(random.permutation(rows), math.ceil(rows / self._ROWS_AT_ONCE)):
                watch.check()
                loss += network.partial_fit(problem.x[part], problem.y[part], **classes).loss_ * len(part)
            best, idle = (loss, 0) if loss < 0.99 * best else (best, idle + 1)
            if idle == self._PATIENCE:
                break
        return _answers(network, problem), sum(part.size for part in (*network.coefs_, *network.intercepts_))


BASELINES: tuple[Baseline, ...] = (
    Discriminant(),
    Linear(),
    NaiveBayes(),
    Neighbours(),
    SupportVectors(),
    Network(),
)
