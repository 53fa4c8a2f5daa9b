"""Experiments on real Dask worker processes."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import wekalike
from wekalike import Experiment, TrustWarning
from wekalike.cli import main
from wekalike.cluster.connection import local_cluster
from wekalike.experiment.results.table import Results

from experiment_support import Counting, assert_same_results, builds, wait_until, write_plug_in
from support import sample, sample_path

distributed = pytest.importorskip("distributed")
OnCluster = pytest.importorskip("wekalike.cluster.experiments").OnCluster


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_the_results_and_the_store_are_those_of_a_local_run(client, tmp_path):
    data, schemes = [sample_path("iris"), sample_path("vote")], ["NaiveBayes", "Logistic -R 1"]
    flags = ["-W", schemes[0], "-W", schemes[1], "-runs", "2", "-x", "3", "-out", tmp_path]
    assert main(["experiment", *data, *flags, "-cluster", client.scheduler.address]) == 0
    experiment, local = Experiment(data, schemes, runs=2, folds=3), Counting()
    assert_same_results(Results.load(tmp_path).to_pandas(), experiment.run())
    experiment.run(tmp_path, backend=local)
    assert local.tasks == []
    left = client.run(lambda dask_worker: [name for name in dask_worker.plugins if "experiment" in name])
    assert list(left.values()) == [[], []]


def test_each_data_set_reaches_each_worker_once(client, tmp_path):
    class Arriving(str):
        def __reduce__(self):
            def arrive(name, log):
                with open(log, "a") as file:
                    print(os.getpid(), file=file)
                return name

            return arrive, (str(self), tmp_path / "builds")

    data = sample("iris")
    data.setRelationName(Arriving("iris"))
    Experiment({"iris": data}, ["ZeroR", "OneR"], runs=3).run(backend=OnCluster(client))
    assert [builds(tmp_path).count(worker) for worker in client.run(os.getpid).values()] == [1, 1]


def test_plug_ins_work_where_their_files_are_not(client, tmp_path):
    scheme = write_plug_in(tmp_path)
    (tmp_path / "cluster_helper.py").write_text("def flip(shares):\n    return shares[::-1]\n")
    source = (
        (tmp_path / "probe.py")
        .read_text()
        .replace("tile(self.shares", "tile(cluster_helper.flip(self.shares)")
    )
    (tmp_path / "probe.py").write_text("import cluster_helper" + source)
    schemes = [
        scheme,
        f"FilteredClassifier -F Standardize -W {scheme}",
        "sklearn.tree.DecisionTreeClassifier",
    ]
    experiment = Experiment(sample("iris"), schemes, runs=1, folds=2)
    expected = experiment.run()
    for file in tmp_path.glob("*.py"):
        file.unlink()
    assert_same_results(experiment.run(backend=OnCluster(client)), expected)


def test_a_fold_that_hangs_or_crashes_costs_no_worker(client, tmp_path):
    workers, scheme = client.run(os.getpid), write_plug_in(tmp_path)
    schemes = [f"{scheme} -fault hang", f"{scheme} -fault crash"]
    with pytest.warns(TrustWarning, match="2 of 6 folds failed"):
        frame = Experiment(sample("weather.numeric"), schemes, runs=1, folds=3, time_limit=1).run(
            backend=OnCluster(client)
        )
    assert "time limit" in frame.Summary[2]
    assert "signal 9" in frame.Summary[5]
    assert client.run(os.getpid) == workers


def test_killing_every_worker_midway_changes_no_result(client, tmp_path):
    scheme = f"{write_plug_in(tmp_path)} -log {tmp_path} -hold 4"
    experiment = Experiment(sample("iris"), scheme, runs=2, folds=5)
    workers = client.run(os.getpid).values()
    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as thread:
        running = thread.submit(experiment.run, backend=OnCluster(client))
        try:
            wait_until(lambda: len(builds(tmp_path)) == 5)
            for worker in workers:
                os.kill(worker, signal.SIGKILL)
        finally:
            (tmp_path / "hold").unlink()
    assert len(builds(tmp_path)) > 10
    assert_same_results(running.result(), experiment.run())


def test_jobs_do_not_go_with_a_cluster(client):
    with pytest.raises(wekalike.OptionError, match="does not go with"):
        Experiment(sample("iris"), "ZeroR").run(jobs=2, backend=OnCluster(client))
