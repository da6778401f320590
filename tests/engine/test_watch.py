import sys
import threading

import pytest

from treeviz.engine.errors import Cancelled
from treeviz.engine.watch import Watch, holding, load, paced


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


def test_cancel_ends_the_wait_for_another_job_s_lock():
    watch, lock = Watch(), threading.Lock()
    with holding(lock):
        watch.cancel()
        with pytest.raises(Cancelled):
            watch.run(lambda _: holding(lock).__enter__())
        assert lock.locked()
    assert not lock.locked()


def test_a_paced_loop_hears_the_cancel_of_the_job_that_runs_it():
    seen, watch = [], Watch(threads=2)

    def loop(*_):
        for step in paced(range(100_000)):
            seen.append(step)
            watch.cancel()

    with pytest.raises(Cancelled):
        watch.run(lambda given: given.map(loop, "ab"))
    assert len(seen) < 1_000
    assert list(paced(range(1_000))) == Watch().run(lambda _: list(paced(range(1_000)))) == list(range(1_000))


def test_map_raises_the_earliest_item_s_error_and_starts_no_more():
    later_failed, started = threading.Event(), []

    def work(item, _):
        started.append(item)
        if item == 0:
            assert later_failed.wait(30)
        later_failed.set()
        raise ValueError(item)

    with pytest.raises(ValueError, match="0"):
        Watch(threads=2).map(work, range(100))
    assert sorted(started) == [0, 1]


def test_an_import_gives_way_before_each_module_that_comes_with_it(tmp_path, monkeypatch):
    (tmp_path / "outer_part.py").write_text("import inner_part\nanswer = inner_part.answer")
    (tmp_path / "inner_part.py").write_text("answer = 7")
    monkeypatch.syspath_prepend(tmp_path)
    loaded = []
    watch = Watch(give_way=lambda: loaded.append("inner_part" in sys.modules))
    assert watch.run(lambda _: load("outer_part")).answer == 7
    assert loaded == [False, True] and sys.gettrace() is None
