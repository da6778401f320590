import threading

import pytest

from treeviz.engine.errors import Cancelled
from treeviz.engine.watch import Watch


def test_a_call_aside_gives_its_result_or_its_error():
    assert Watch().aside(lambda: 7) == 7
    with pytest.raises(ZeroDivisionError):
        Watch().aside(lambda: 1 / 0)


def test_cancel_does_not_wait_for_a_call_aside():
    watch, released, ended = Watch(), threading.Event(), threading.Event()

    def stuck():
        watch.cancel()
        released.wait(30)
        ended.set()

    with pytest.raises(Cancelled):
        watch.aside(stuck)
    assert not ended.is_set()
    released.set()
