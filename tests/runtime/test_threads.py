import threading
from contextlib import nullcontext

import joblib
import pytest

from wekalike.runtime import progress, trust
from wekalike.runtime.parallel import threads


def test_concerns_and_progress_from_every_thread_reach_the_caller():
    both_running, shown = threading.Barrier(2, timeout=20), []

    def work(item):
        both_running.wait()
        trust.warn("topic", item)
        with progress.task(item) as advance:
            advance(1)

    display = progress.showing(lambda *_: nullcontext(shown.append))
    with trust.collecting() as concerns, display, threads.limited(2):
        threads.map_threads(work, "abcd")
    assert [concern.message for concern in concerns] == list("abcd")
    assert shown == [1] * 4


@pytest.mark.parametrize(("value", "cores"), [("1", 1), ("3,1", 3), ("99", 8), ("", 8), ("0", 8), ("x", 8)])
def test_omp_num_threads_is_a_limit(monkeypatch, value, cores):
    monkeypatch.setattr(threads, "_granted_cores", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert threads.cores() == cores


def test_the_cores_that_joblib_finds_granted_are_a_limit(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib treats this as it does a container's quota.
    assert threads._granted_cores.__wrapped__() == 1


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_a_joblib_worker_uses_only_its_share(monkeypatch, backend):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    parallel = joblib.Parallel(2, backend=backend)
    shares = parallel(joblib.delayed(threads.cores)() for _ in range(2))
    assert max(shares) <= max(1, joblib.cpu_count() // 2)
