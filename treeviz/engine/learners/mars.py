"""Multivariate adaptive regression splines (Friedman 1991), with a logistic link for classes."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.data.dataset import Task
from treeviz.engine.errors import TreevizError
from treeviz.engine.learners.learner import Learner, Training
from treeviz.engine.learners.mars_backward import backward_pass, gcv
from treeviz.engine.learners.mars_candidates import find_candidates
from treeviz.engine.learners.mars_forward import forward_pass
from treeviz.engine.learners.parameters import AUTO, Form, Parameter
from treeviz.engine.models.mars import Mars, Quality, softmax, term_values
from treeviz.engine.serial import serial_algebra
from treeviz.engine.watch import Watch, load

MOST_CLASSES = 100
_CELLS_FOR_THREADS = 200_000  # on fewer, starting threads takes longer than the work
_RIDGE = 0.05  # keeps the log-odds finite where the terms separate the classes
_NEVER = -700.0  # the log-odds of a class that no training row has

_PARAMETERS = (
    Parameter(
        "degree",
        "Most columns in a term",
        "1 gives a sum of one curve for each column; 2 and more allow interactions.",
        Form.INTEGER,
        1,
        low=1,
        high=10,
        steps=(1, 2, 3),
    ),
    Parameter(
        "max_terms",
        "Most terms",
        "The forward pass ends at this many terms, the intercept included. "
        "Auto is twice the number of columns plus 1, from 21 to 201.",
        Form.INTEGER,
        AUTO,
        low=1,
        high=501,
        steps=(3, 5, 11, 21, 41, 81),
        allows_auto=True,
    ),
    Parameter(
        "penalty",
        "Cost of a knot",
        "What GCV charges for each knot; more gives fewer terms. Auto is 2, or 3 with interactions.",
        Form.REAL,
        AUTO,
        high=1000,
        steps=(0, 1, 2, 3, 5, 10),
        allows_auto=True,
    ),
)


class MarsLearner(Learner):
    name = "mars"
    tasks = (Task.CLASSIFICATION, Task.REGRESSION)

    def parameters(self, task: Task) -> tuple[Parameter, ...]:
        return _PARAMETERS

    @serial_algebra()
    def grow(self, training: Training, watch: Watch) -> Mars:
        data, rows, settings = training.data, training.rows, dict(training.settings)
        classes = len(data.schema.classes)
        if classes > MOST_CLASSES:
            raise TreevizError(f"MARS takes at most {MOST_CLASSES} classes, and the target has {classes:,}.")
        weights = np.ones(len(rows))
        if data.weights is not None:
            rows = rows[data.weights[rows] > 0]
            if not len(rows):
                raise TreevizError("Every training row has a weight of 0.")
            weights = data.weights[rows] / data.weights[rows].mean()
        if len(rows) * len(data.predictors) < _CELLS_FOR_THREADS:
            watch = replace(watch, threads=1)
        candidates = find_candidates(data, rows, watch)
        if settings["max_terms"] == AUTO:
            settings["max_terms"] = min(200, max(20, 2 * candidates.width)) + 1
        if settings["penalty"] == AUTO:
            settings["penalty"] = 2.0 if settings["degree"] == 1 else 3.0

        y = data.y[rows]
        responses = (y == np.arange(classes == 2, classes)[:, None] if classes else y[None]).astype(
            np.float64
        )
        means = np.average(responses, axis=1, weights=weights) if np.ptp(y) else responses[:, 0].copy()
        responses -= means[:, None]
        forward = forward_pass(
            data, rows, candidates, responses, weights, settings["degree"], settings["max_terms"], watch
        )
        del candidates
        subset = backward_pass(forward, len(rows), settings["penalty"], watch)

        terms, scales = tuple(forward.terms[index] for index in subset.kept), forward.scales[subset.kept]
        basis = np.empty((len(terms), len(rows)))
        for line, term, scale in zip(basis, terms, scales, strict=True):
            watch.check()
            line[:] = term_values(term, data.schema, data.x, rows) / scale
        if classes:
            coefficients = _logistic(basis, subset.triangle, ints(y), classes, weights, watch)
        else:
            coefficients = subset.coefficients.copy()
            coefficients[0] += means
        total = float((responses**2 @ weights).sum())
        score = gcv(subset.rss, len(rows), len(terms), settings["penalty"])
        quality = Quality(
            rss=subset.rss,
            gcv=score if math.isfinite(score) else 0.0,  # one row
            r2=max(1 - subset.rss / total, 0.0) if total else 0.0,
            forward_terms=len(forward.terms),
            support=tuple(int(np.count_nonzero(line)) / len(rows) for line in basis),
            worth=(0.0, *(subset.rise[1:] / total).tolist()),
        )
        return Mars(
            schema=data.schema,
            algorithm=self.name,
            settings=settings,
            terms=terms,
            coefficients=coefficients / scales[:, None],
            quality=quality,
        )


def _logistic(
    basis: Floats, triangle: Floats, y: Ints, classes: int, weights: Floats, watch: Watch
) -> Floats:
    """[term, class] log-odds by maximum likelihood, found in coordinates where the terms are uncorrelated."""
    minimize = load("scipy.optimize").minimize
    present, codes = np.unique(y, return_inverse=True)
    terms, rows = basis.shape
    unmix = np.linalg.inv(triangle) * math.sqrt(rows)
    ridge = np.append(0, np.full(terms - 1, _RIDGE))[:, None]
    own = (codes, np.arange(rows))

    def scores(flat: Floats) -> Floats:
        watch.check()
        return (unmix @ flat.reshape(terms, -1)).T @ basis

    def gathered(by_row: Floats, flat: Floats) -> Floats:
        return (unmix.T @ (basis @ (by_row * weights).T) + ridge * flat.reshape(terms, -1)).ravel() / rows

    @lru_cache(maxsize=1)
    def chances(point: bytes) -> Floats:
        return softmax(scores(np.frombuffer(point)).T).T

    def loss(flat: Floats) -> tuple[float, Floats]:
        miss = chances(flat.tobytes()).copy()
        deviance = -float(weights @ np.log(np.maximum(miss[own], 1e-300)))
        miss[own] -= 1
        return (deviance + float((ridge * flat.reshape(terms, -1) ** 2).sum()) / 2) / rows, gathered(
            miss, flat
        )

    def curvature(flat: Floats, direction: Floats) -> Floats:
        chance, change = chances(flat.tobytes()), scores(direction)
        return gathered(chance * (change - (chance * change).sum(axis=0)), direction)

    start, options = np.zeros(terms * len(present)), {"maxiter": 100, "gtol": 1e-6}
    found = minimize(loss, start, jac=True, hessp=curvature, method="trust-ncg", options=options)
    coefficients = np.zeros((terms, classes))
    coefficients[0] = _NEVER
    coefficients[:, present] = unmix @ found.x.reshape(terms, -1)
    return coefficients - coefficients[:, :1] if classes == 2 else coefficients


LEARNER = MarsLearner()
