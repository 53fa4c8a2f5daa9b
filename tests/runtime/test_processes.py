import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from wekalike.runtime import stopwatch
from wekalike.runtime.parallel import processes, threads
from wekalike.runtime.parallel.processes import Lost, run_in_processes


def gone(pid):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


@pytest.mark.parametrize("fork", sorted({processes.CAN_FORK, False}))
def test_every_item_comes_back_and_a_crash_costs_only_its_own(fork, monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", fork)

    def work(number):
        import os

        return os._exit(3) if number == 2 else number**2

    found = dict(run_in_processes(work, [[1, 2, 3], [], [4]], 2))
    assert found == {1: 1, 2: Lost("its process ended with exit status 3"), 3: 9, 4: 16}


def test_an_item_whose_process_is_killed_once_is_done_again(tmp_path):
    def work(number):
        if not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    assert list(run_in_processes(work, [[1, 2]], 1)) == [(1, 1), (2, 2)]


def test_the_time_limit_ends_the_worker_and_its_children(tmp_path):
    def work(number):
        if number == 1:
            child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
            (tmp_path / "ids").write_text(f"{os.getpid()} {child.pid}")
            child.wait()
        return number

    found = dict(run_in_processes(work, [[1, 2]], 1, time_limit=1))
    assert found == {1: Lost("stopped at the time limit of 1 s", True), 2: 2}
    assert all(gone(int(pid)) for pid in (tmp_path / "ids").read_text().split())


def test_closing_ends_the_workers():
    running = run_in_processes(lambda seconds: time.sleep(seconds) or os.getpid(), [[0, 60]], 1)
    _, pid = next(running)
    running.close()
    assert gone(pid)


def test_workers_share_the_cores_and_hold_blas_to_one_thread():
    from threadpoolctl import threadpool_info

    def work(_):
        return threads.cores(), {library["num_threads"] for library in threadpool_info()}

    with threads.limited(4):
        assert [result for _, result in run_in_processes(work, [[1], [2]], 2)] == [(2, {1})] * 2


def test_a_compile_does_not_count_towards_the_time_limit():
    def work(_):
        with stopwatch.paused():
            time.sleep(1)
        return "done"

    assert list(run_in_processes(work, [[1]], 1, time_limit=0.5)) == [(1, "done")]


def test_workers_end_when_their_parent_is_killed():
    script = """
import os, time
from wekalike.runtime.parallel.processes import run_in_processes
list(run_in_processes(lambda _: print(os.getpid(), flush=True) or time.sleep(60), [[1]], 1))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    assert gone(pid)


@pytest.mark.parametrize("estimator", ["lightgbm.LGBMClassifier", "xgboost.XGBClassifier"])
def test_no_hang_after_a_library_has_started_its_threads(estimator):
    pytest.importorskip(estimator.partition(".")[0])
    script = f"""
import wekalike
from wekalike.base.scheme import from_spec
data, model = wekalike.read("datasets/diabetes.arff"), from_spec("{estimator} -n_jobs 2 -n_estimators 2")
model.buildClassifier(data)
evaluation = wekalike.Evaluation(data)
evaluation.crossValidateModel(model, data, 2, jobs=2)
assert evaluation.numInstances() == 768
results = wekalike.Experiment(data, [model], runs=1, folds=2).run(jobs=2)
assert results["Percent_correct"].count() == 2
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
