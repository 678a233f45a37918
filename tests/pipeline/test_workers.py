import os
import time
from contextlib import closing

import pytest

from kb.workers import Workers


@pytest.fixture
def workers(monkeypatch):
    """With one other process, which has started."""
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    with closing(Workers()) as made:
        for _ in range(600):
            asked = made.hand_in(os.getpid)
            time.sleep(0.1)
            if asked() != os.getpid():
                break
        yield made


def test_results_can_be_collected_in_any_order(workers):
    waits = [workers.hand_in(pow, number, 2) for number in range(50)]
    order = [*range(1, 50, 2), *range(48, -1, -2)]
    assert [waits[number]() for number in order] == [number**2 for number in order]


def test_a_call_that_the_worker_has_not_begun_is_made_here(workers):
    workers.hand_in(time.sleep, 600)
    assert workers.hand_in(os.getpid)() == os.getpid()


def test_a_fault_in_the_worker_is_raised_here_and_later_calls_are_still_made(workers):
    faulty = workers.hand_in(int, "no number")
    time.sleep(0.2)
    with pytest.raises(ValueError, match="no number"):
        faulty()
    assert workers.hand_in(pow, 3, 2)() == 9


def test_a_start_up_script_that_prints_loses_no_result(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('Welcome', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    with closing(Workers()) as workers:
        wait = workers.hand_in(pow, 3, 2)
        time.sleep(1)
        assert wait() == 9
