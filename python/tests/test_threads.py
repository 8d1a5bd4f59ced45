"""Long work leaves the interpreter running, and stops at Ctrl-C."""

import multiprocessing
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import aid

linux = pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")


def threads():
    return {task.name for task in Path("/proc/self/task").iterdir()}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def cross_validating():
    X = np.random.default_rng(0).normal(size=(3000, 20))
    aid.evaluate(X, X[:, :10] * X[:, 10:] > 0, auto=True, folds=1000, threads=2)


def reading():
    aid.train(np.broadcast_to(np.float32(1), (10**12, 2)), labels="x1", threads=2)


@linux
@pytest.mark.parametrize("hours_of_work", [cross_validating, reading])
def test_ctrl_c_stops_the_work(table, hours_of_work, capfd):
    before, start = threads(), time.process_time()

    def press():
        # This runs only if the work has let go of the GIL.
        wait_for(lambda: time.process_time() > start + 0.7 and len(threads() - before) == 3)
        signal.raise_signal(signal.SIGINT)

    # A shell starts background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        hours_of_work()
    wait_for(lambda: threads() <= before)
    assert capfd.readouterr() == ("", "")
    assert aid.train(*table).info["examples"] == 200


def test_calls_run_side_by_side(table):
    def train(seed):
        return aid.train(*table, seed=seed, threads=1 + seed % 2)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(train, range(8))) == list(map(train, range(8)))


@linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_trains_too(table):
    model = aid.train(*table)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(aid.train, table).get(60) == model
