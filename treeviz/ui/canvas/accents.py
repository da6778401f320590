"""The nodes that are picked out on screen."""

from dataclasses import dataclass, field

import numpy as np

from treeviz.engine.arrays import Ints, ints


def _no_nodes() -> Ints:
    return ints([])


@dataclass(frozen=True, eq=False)
class Accents:
    """What is drawn over the tree on screen only. All are indices into the layout."""

    selected: int | None = None
    hovered: int | None = None
    marked: Ints = field(default_factory=_no_nodes)
    found: Ints = field(default_factory=_no_nodes)
    changed: Ints = field(default_factory=_no_nodes)

    def marks_alike(self, other: "Accents") -> bool:
        """Whether the two differ at most in what is selected and hovered."""
        return all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in ("marked", "found", "changed")
        )
