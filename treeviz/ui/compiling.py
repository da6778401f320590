"""Whether numba is compiling, which explains a long wait on first use."""

from typing import Any

from numba.core import event


class Compilations(event.Listener):
    active = 0  # numba compiles under one lock, and nests

    def on_start(self, _: Any) -> None:
        self.active += 1

    def on_end(self, _: Any) -> None:
        self.active -= 1


COMPILATIONS = Compilations()
event.register("numba:compile", COMPILATIONS)
