"""When tasks move to other processes. A made-up clock stands in for the work."""

import os

import pytest

from wekalike import DataError
from wekalike.evaluation import workers
from wekalike.runtime import kernels, stopwatch
from wekalike.runtime.parallel import threads


@pytest.mark.parametrize(
    ("seconds", "busy_cores", "cores", "run_here"),
    [
        ([0.001] * 6, 1, 2, 6),  # too little work
        ([0.4] + [0.001] * 5, 1, 2, 6),  # only the imports were slow
        ([5] * 6, 1, 2, 1),
        ([5] * 6, 2, 2, 6),  # threads already use both cores
        ([0.05] * 6, 2, 2, 2),  # it is only idle BLAS threads that spin
        ([5] * 6, 1, 1, 6),
    ],
)
def test_processes_start_only_where_they_pay(monkeypatch, seconds, busy_cores, cores, run_here):
    spent = []
    monkeypatch.setattr(stopwatch, "now", lambda: stopwatch.Times(sum(spent), busy_cores * sum(spent)))

    def work(task):
        spent.append(seconds[task])
        return os.getpid()

    with threads.limited(cores):
        results = dict(workers.run_tasks(work, range(6)))
    assert sorted(results) == list(range(6))
    assert list(results.values()).count(os.getpid()) == run_here


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_stands_in_for_its_result_and_the_rest_goes_on(jobs):
    def work(task):
        if task == 1:
            raise DataError("a bad row", "some.arff", 7)
        return 12 // task

    results = dict(workers.run_tasks(work, range(4), jobs))
    assert "ZeroDivisionError" in str(results[0])
    assert (str(results[1]), results[2], results[3]) == ("some.arff, line 7: a bad row", 6, 4)


@pytest.mark.parametrize("has_kernels", [False, True])
def test_kernels_are_compiled_here_before_workers_start(monkeypatch, has_kernels):
    monkeypatch.setattr(kernels, "may_compile", lambda: has_kernels)
    results = dict(workers.run_tasks(lambda task: os.getpid(), range(4), jobs=2))
    assert [pid == os.getpid() for _, pid in sorted(results.items())] == [has_kernels, False, False, False]
