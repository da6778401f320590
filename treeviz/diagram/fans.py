"""Thinning the edges of a node with very many children, which merge into a band as they run out of view."""

import numpy as np

from treeviz.diagram.layout import Area, Layout
from treeviz.diagram.options import Direction
from treeviz.engine.arrays import Ints, ints

_FEW = 24  # so many edges are all drawn
_STRANDS = 40  # across the depth of a turn, which leaves no gap between them


def telling_edges(layout: Layout, indices: Ints, view: Area) -> Ints:
    """Of the edges into these nodes, all that end in the view's span, and the heaviest of each bundle of others."""
    if len(indices) <= _FEW:
        return indices
    axis = int(layout.direction is not Direction.DOWN)  # along which siblings spread
    parent = layout.parent[indices]
    start, end = layout.source[axis, parent], layout.mark[axis, indices]
    last_seen = np.clip(end, view[axis], view[axis + 2])
    leaving = np.flatnonzero((last_seen != end) & (end != start))
    # How deep into its turn an edge is depends only on the share of its way that it has come.
    share = np.clip((last_seen - start)[leaving] / (end - start)[leaving], 0, 1)
    strand = (np.arccos(1 - 2 * share) / np.pi * _STRANDS).astype(np.int64)
    bundle = (2 * parent[leaving].astype(np.int64) + (end > start)[leaving]) * (_STRANDS + 1) + strand
    order = np.argsort(-layout.typeset.diagram.weight[layout.nodes[indices[leaving]]], kind="stable")
    keep = np.ones(len(indices), np.bool_)
    keep[leaving] = False
    keep[leaving[order[np.unique(bundle[order], return_index=True)[1]]]] = True
    return ints(indices[keep])
