"""MARS's forward pass, which adds the pair of terms that lowers the squared error most.

The terms so far are kept as an orthonormal basis. Each candidate remembers its part outside that basis,
so a step costs one pass over the rows for the new directions alone, however many terms there are.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.kernels import hinges
from treeviz.engine.learners.mars_candidates import Candidates
from treeviz.engine.models.mars import Term, term_values
from treeviz.engine.watch import Watch

LEAST_GAIN = 0.001  # in R²
# In a close fit, that much R² is a large part of the error left. So a sum of curves also takes a term that
# removes this share of it. Products do not, since what they then gain is lost in extrapolation.
_LEAST_SHARE = 0.05
MOST_PARENTS = 20  # the terms with the best prospects stay open to interactions, as in Friedman's fast MARS
_KNOT_COST = 3  # a knot must gain this many residual variances more than a straight line would
_DEPENDENT = 1e-10  # a candidate with less of its square outside the basis than this adds only rounding
_CELLS_AT_ONCE = 8_000_000  # rows × features × vectors between looks at the watch


@dataclass(frozen=True, eq=False)
class Forward:
    """The terms found, and the least-squares problem on them reduced to a square system."""

    terms: tuple[Term, ...]
    scales: Floats  # `triangle` is for each term's values divided by this
    triangle: Floats  # [direction, term]: the terms in the orthonormal basis
    projected: Floats  # [direction, response]: the responses in it
    rss: float


class _Parent:
    """A term that may be multiplied on, with the running sums of all its candidates."""

    def __init__(
        self, term: Term, scale: float, values: Floats, candidates: Candidates, width: int, watch: Watch
    ) -> None:
        self.term, self.scale, self.candidates = term, scale, candidates
        self.rows = ints(np.flatnonzero(values))
        self.values = values[self.rows]
        self.features = candidates.outside({factor.column for factor in term})
        sums, squared = np.zeros((3, len(candidates.feature))), self.values**2
        for some in self._batches(len(self.rows), watch):
            sums += hinges.squares(candidates.grid, some, self.rows, squared)
        counts, square, cross = sums
        self.open = ints(np.flatnonzero(candidates.allowed(self.features, counts, bool(term))))
        self.line = np.searchsorted(self.open, candidates.line[self.open])
        self.square, self.cross = square[self.open], cross[self.open]  # of the parts outside the basis
        self.floor = _DEPENDENT * self.square
        self.pull = np.zeros((len(self.open), width))  # each candidate times the residuals
        self.seen = 0  # directions taken into account
        self.gain, self.choice = 0.0, -1

    def _batches(self, cells: int, watch: Watch) -> Iterator[Ints]:
        """The features, as many at a time as have about `_CELLS_AT_ONCE` when each has these `cells`."""
        step = max(1, _CELLS_AT_ONCE // max(cells, 1))
        for start in range(0, len(self.features), step):
            watch.check()
            yield self.features[start : start + step]

    def _products(self, vectors: Floats, watch: Watch) -> Floats:
        """[candidate, vector] inner products."""
        weighted = np.empty((len(self.rows), len(vectors)))
        for index, vector in enumerate(vectors):
            np.multiply(vector.take(self.rows), self.values, out=weighted[:, index])
        total = np.zeros((len(self.open), len(vectors)))
        for some in self._batches(weighted.size // 2, watch):
            total += hinges.products(self.candidates.grid, some, self.rows, weighted)[self.open]
        return total

    def update(self, responses: Floats, basis: Floats, projected: Floats, watch: Watch) -> None:
        """Take the new directions out of every candidate."""
        if not self.seen:
            self.pull = self._products(responses, watch)
        step = max(2, _CELLS_AT_ONCE // 4 // len(self.rows))
        for start in range(self.seen, len(basis), step):
            along = self._products(basis[start : start + step], watch)
            self.square -= np.einsum("ij,ij->i", along, along)
            self.cross -= np.einsum("ij,ij->i", along, along[self.line])
            self.pull -= along @ projected[start : start + step]
        self.seen = len(basis)

    def choose(self, room: int, noise: float) -> None:
        """Find the best candidate that needs at most `room` terms. A hinge comes with its mirror image."""
        if not len(self.open):
            return
        fresh = self.square > self.floor
        alone = np.einsum("ij,ij->i", self.pull, self.pull) / np.where(fresh, self.square, np.inf)
        hinge = self.line != np.arange(len(self.line))
        paired = hinge & fresh[self.line]
        slope = self.cross / np.where(paired, self.square[self.line], np.inf)
        rest, pull = self.square - slope * self.cross, self.pull - slope[:, None] * self.pull[self.line]
        bend = np.einsum("ij,ij->i", pull, pull) / np.where(rest > self.floor, rest, np.inf)
        gain = np.where(paired, (alone[self.line] + bend) * (room > 1), alone)
        gain = np.maximum(gain - hinge * _KNOT_COST * noise, 0)
        self.choice = int(np.argmax(gain >= gain.max() * (1 - 1e-9)))  # so that rounding breaks no tie
        self.gain = float(gain[self.choice])


class _Pass:
    def __init__(self, data: Dataset, rows: Ints, root: Floats, responses: Floats, most: int) -> None:
        self.data, self.rows, self.root = data, rows, root
        self.residuals = responses.copy()
        self.basis = np.empty((most, len(rows)))
        self.triangle, self.projected = np.zeros((most, most)), np.zeros((most, len(responses)))
        self.terms: list[Term] = []
        self.scales: list[float] = []

    @property
    def rss(self) -> float:
        return float(np.einsum("ij,ij->", self.residuals, self.residuals))

    def add(self, term: Term, scale: float) -> Floats | None:
        """Add a term and return its scaled values, unless the terms so far already span it."""
        size = len(self.terms)
        if size == len(self.basis):
            return None
        values = term_values(term, self.data.schema, self.data.x, self.rows) / scale * self.root
        rest, along = values.copy(), np.zeros(size)
        for _ in range(2):  # the second round removes what rounding left
            part = self.basis[:size] @ rest
            rest -= part @ self.basis[:size]
            along += part
        length = float(np.linalg.norm(rest))
        if length**2 <= _DEPENDENT * float(values @ values):
            return None
        self.basis[size] = rest / length
        self.triangle[: size + 1, size] = *along, length
        self.projected[size] = self.residuals @ self.basis[size]
        self.residuals -= self.projected[size][:, None] * self.basis[size]
        self.terms.append(term)
        self.scales.append(scale)
        return values


def forward_pass(
    data: Dataset,
    rows: Ints,
    candidates: Candidates,
    responses: Floats,
    weights: Floats,
    degree: int,
    max_terms: int,
    watch: Watch,
) -> Forward:
    """`responses` is [response, row], centred."""
    root = np.sqrt(weights)
    responses = responses * root
    most = min(max_terms, len(rows))
    state = _Pass(data, rows, root, responses, most)
    state.add((), 1.0)
    total = state.rss
    parents = [_Parent((), 1.0, root, candidates, len(responses), watch)]

    def prepare(parent: _Parent, inner: Watch) -> None:
        size = len(state.terms)
        parent.update(responses, state.basis[:size], state.projected[:size], inner)
        parent.choose(most - size, noise=state.rss / (len(rows) - size))

    steps = max_terms // 2  # a step counts as a pair, even where one term is enough
    for step in range(steps):
        least = LEAST_GAIN * total if degree > 1 else min(LEAST_GAIN * total, _LEAST_SHARE * state.rss)
        if len(state.terms) == most or state.rss <= max(least, _DEPENDENT * total):
            break
        watch.progress(step / steps)
        watch.quiet().map(prepare, parents)
        best = max(parent.gain for parent in parents)
        if best < least:
            break
        parent = next(parent for parent in parents if parent.gain >= best * (1 - 1e-9))
        bar = sorted(other.gain for other in parents)[-MOST_PARENTS:][0]
        parents = [other for other in parents if other.gain >= bar or not other.term][: 2 * MOST_PARENTS]
        candidate = int(parent.open[parent.choice])
        parent.floor[parent.choice] = np.inf
        scale = parent.scale * candidates.spread(candidate)
        for factor in dict.fromkeys(candidates.factor(candidate, mirrored) for mirrored in (False, True)):
            term = (*parent.term, factor)
            values = state.add(term, scale)
            if values is not None and len(term) < degree:
                parents.append(_Parent(term, scale, values, candidates, len(responses), watch))
            watch.check()
    size = len(state.terms)
    return Forward(
        tuple(state.terms),
        np.array(state.scales),
        state.triangle[:size, :size],
        state.projected[:size],
        state.rss,
    )
