"""Training on real worker processes."""

import copy
import os
import signal
import socket
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest

import wekalike
from benchmarks import generate
from wekalike import CapabilityError, DataError, Evaluation, TrustWarning, WekalikeError, cluster
from wekalike.classifiers import (
    GradientDescentLogistic,
    LinearRegression,
    Logistic,
    LogisticRegressionWithSGD,
    NaiveBayes,
)
from wekalike.cli import main
from wekalike.cluster import connection
from wekalike.optim import LineSearch

from experiment_support import start, wait_until
from logistic_support import fitted, topics
from support import REFERENCE, sample, sample_path

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    with connection.local_cluster(2) as workers, cluster.connect(workers.scheduler_address) as client:
        yield client


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    tall = generate.table(30_000, 6, (2, 7), classes=3, missing=0.02, weighted=True, sort=True, digits=6)
    tall.store.matrix[::50, -1] = np.nan
    for name, data in {"tall": tall, "sparse": generate.words(3000, 400, 10)}.items():
        wekalike.write(data, folder / f"{name}.arff")
    return {"tall": folder / "tall.arff", "sparse": folder / "sparse.arff", "soybean": sample_path("soybean")}


def in_partitions(path, client, count):
    return cluster.read(path, client, partition_bytes=os.path.getsize(path) // count + 1)


def assert_same_model(model, remote, local):
    expected = fitted(model.makeCopy(), local).distributionsForInstances(local)
    np.testing.assert_allclose(
        fitted(model, remote).distributionsForInstances(local), expected, rtol=0, atol=1e-6
    )


@pytest.mark.parametrize(
    ("model", "name", "count"),
    [
        (GradientDescentLogistic(), "tall", 1),
        (GradientDescentLogistic(), "tall", 11),
        (Logistic(), "tall", 3),
        (GradientDescentLogistic(l1=20, ridge="auto"), "tall", 2),
        (GradientDescentLogistic(), "sparse", 3),
        (Logistic(l1=10), "sparse", 2),
        (Logistic(ridge=1), "soybean", 4),
        (GradientDescentLogistic(), "soybean", 3),
        (LogisticRegressionWithSGD(max_iterations=8, mini_batch_fraction=0.1), "tall", 5),
    ],
    ids=str,
)
def test_the_model_is_the_local_one(model, name, count, client, files):
    remote = in_partitions(files[name], client, count)
    assert len(remote._partitions) >= max(count - 1, 1)
    assert_same_model(model, remote, wekalike.read(files[name]))


def test_the_ridge_for_wide_data_comes_from_the_same_folds(client):
    remote = in_partitions(sample_path("labor"), client, 2)
    assert_same_model(GradientDescentLogistic(ridge="auto"), remote, sample("labor"))


def test_inference_separation_and_saving_work_as_they_do_locally(client, tmp_path):
    model = fitted(Logistic(), in_partitions(sample_path("diabetes"), client, 3))
    wekalike.save(model, tmp_path / "m")
    expected = fitted(Logistic(), sample("diabetes")).inference().table["std_error"]
    np.testing.assert_allclose(wekalike.load(tmp_path / "m").inference().table["std_error"], expected)
    assert topics(fitted(Logistic(), in_partitions(sample_path("iris"), client, 2))) == ["separation"]


@pytest.mark.filterwarnings("ignore:.*far from the optimum")
def test_cross_validation_and_splits_have_wekas_rows(client):
    local, frames = sample("credit-g"), []
    for data in (local, in_partitions(sample_path("credit-g"), client, 4)):
        evaluation = Evaluation(data)
        evaluation.crossValidateModel(GradientDescentLogistic(), data, 3, seed=7)
        evaluation.evaluate_split(
            LogisticRegressionWithSGD(max_iterations=5, mini_batch_fraction=0.3), data, 66
        )
        frames.append(evaluation.predictions())
    assert frames[0][["row", "fold", "actual"]].equals(frames[1][["row", "fold", "actual"]])
    np.testing.assert_allclose(frames[0]["p(bad)"], frames[1]["p(bad)"], atol=1e-9)


def test_taken_rows_keep_their_order_and_repeats(client):
    local = sample("diabetes")
    remote, rng = in_partitions(sample_path("diabetes"), client, 5), np.random.default_rng(0)
    for rows in (np.arange(3, 700, 2), rng.integers(0, 300, 400), rng.permutation(400)[:128], np.array([5])):
        local, remote = local.take(rows), remote.take(rows)
        assert remote.fetch([1]).iloc[:, 0].tolist() == local.attributeToDoubleArray(1).tolist()
    with pytest.raises(DataError, match="from 0 to 0"):
        remote.take(np.array([1]))


@pytest.mark.parametrize("weighted", [False, True])
def test_predictions_that_are_kept_on_disk_give_the_local_figures(
    weighted, client, files, tmp_path, monkeypatch
):
    monkeypatch.setattr("wekalike.evaluation.batches._LEAST_CELLS_ON_DISK", 1)
    local = wekalike.read(files["tall"])
    local = local if weighted else local.derive(weights=np.ones(len(local)))
    wekalike.write(local, tmp_path / "tall.arff")
    remote, model = in_partitions(tmp_path / "tall.arff", client, 4), fitted(NaiveBayes(), local)
    reports, frames = [], []
    for data in (local, remote):
        evaluation = Evaluation(data, costs=1 - np.eye(3))
        evaluation.toggleEvalMetrics(["Coverage", "Probabilities"])
        predicted = evaluation.evaluateModel(model, data)
        evaluation.crossValidateModel(Logistic(ridge=1), data, 2, runs=2)
        reports.append(evaluation.report(complexity=True) + evaluation.toCumulativeMarginDistributionString())
        frames.append(copy.deepcopy(evaluation).predictions())
        assert predicted.tolist() == model.decide(model.distributionsForInstances(local)).tolist()
    assert [type(batch).__name__ for batch in evaluation.recorded] == ["PredictionsOnDisk"] * 5
    assert reports[0] == reports[1]
    pd.testing.assert_frame_equal(*frames, atol=1e-6)


def test_a_numeric_class_is_scored_from_disk_too(client, monkeypatch):
    monkeypatch.setattr("wekalike.evaluation.batches._LEAST_CELLS_ON_DISK", 1)
    local, reports = sample("cpu"), []
    for data in (local, in_partitions(sample_path("cpu"), client, 3)):
        evaluation = Evaluation(data)
        evaluation.evaluateModel(fitted(LinearRegression(), local), data)
        reports.append(evaluation.report())
    assert reports[0] == reports[1] and "Correlation coefficient                  0.93" in reports[1]


@pytest.mark.parametrize("ending", ["arff", "csv", "parquet", "frame"])
def test_many_files_or_a_dask_frame_are_one_data_set(ending, client, tmp_path):
    data = sample("credit-g")
    data.sort("class")
    if ending == "frame":
        source = dd.from_pandas(data.to_pandas().astype({"purpose": str, "class": str}), npartitions=4)
    else:
        for part in range(4):
            wekalike.write(data[250 * part : 250 * (part + 1)], tmp_path / f"{part}.{ending}")
        source = tmp_path / f"*.{ending}"
    remote = cluster.read(source, client)
    model = fitted(GradientDescentLogistic(), remote)
    chances = model.distributionsForInstances(data)[:, remote.classAttribute().indexOfValue("bad")]
    np.testing.assert_allclose(
        chances, fitted(GradientDescentLogistic(), data).distributionsForInstances(data)[:, 1], atol=1e-6
    )


def test_a_test_set_is_matched_by_label(client, tmp_path):
    data = sample("credit-g")
    model, frame = fitted(NaiveBayes(), data), data.to_pandas()
    frame["class"] = frame["class"].cat.reorder_categories(["bad", "good"])
    frame["job"] = frame["job"].cat.add_categories("pilot").mask(frame.index == 3, "pilot")
    wekalike.write(wekalike.Instances.from_pandas(frame), tmp_path / "test.arff")
    matrices = []
    for test in (wekalike.read(tmp_path / "test.arff"), in_partitions(tmp_path / "test.arff", client, 3)):
        evaluation = Evaluation(data)
        with pytest.warns(TrustWarning, match="pilot"):
            evaluation.evaluateModel(model, test)
        matrices.append(evaluation.confusionMatrix().tolist())
    assert matrices[0] == matrices[1]


def test_faults_in_the_data_are_reported_with_their_place(client, files, tmp_path):
    lines = files["tall"].read_text().splitlines()
    for row in (20_000, 29_000):
        lines[row] = "oops," + lines[row]
    (tmp_path / "broken.arff").write_text("\n".join(lines))
    with pytest.raises(DataError) as caught:
        in_partitions(tmp_path / "broken.arff", client, 6)
    assert (caught.value.path, caught.value.line) == (str(tmp_path / "broken.arff"), 20_001)
    with pytest.raises(DataError, match="no such file"):
        cluster.read(tmp_path / "none*.arff", client)
    data = sample("diabetes")
    data[700].setWeight(-1)
    wekalike.write(data, tmp_path / "negative.arff")
    with pytest.raises(CapabilityError, match="row 701 has weight -1"):
        Logistic().buildClassifier(in_partitions(tmp_path / "negative.arff", client, 3))


def test_a_scheme_that_cannot_train_in_partitions_says_so(client, capsys):
    with pytest.raises(CapabilityError, match="NaiveBayes cannot train on data in partitions"):
        NaiveBayes().buildClassifier(cluster.read(sample_path("iris"), client))
    assert main(["NaiveBayes", "-t", "unread.arff", "-cluster", "local"]) != 0
    assert "cannot train on a cluster" in capsys.readouterr().err


def test_the_command_line_prints_the_local_report(client, capsys):
    command, reports = ["Logistic", "-R", "1", "-t", str(sample_path("diabetes")), "-x", "2"], []
    for extra in ([], ["-cluster", client.scheduler.address]):
        assert main(command + extra) == 0
        reports.append(
            [
                line
                for line in capsys.readouterr().out.splitlines()
                if not line.startswith(("Time", "Options"))
            ]
        )
    assert list(filter(None, reports[0])) == list(filter(None, reports[1]))


@pytest.mark.parametrize(
    "flags",
    [
        "-t customers.csv -T customers_other_units.csv -p 0",
        "-t class_1_2.csv -x 2",
        "-t leak.csv -x 2",
        "-t weights_sum_to_one.arff -x 2",
        "-t patients.csv -group patient -ignore f0 -x 2",
        "-t customers.csv -id customer -time x -split-percentage 70",
    ],
)
def test_roles_labels_checks_and_fold_keys_are_the_local_ones(flags, client, capsys, monkeypatch):
    monkeypatch.chdir(REFERENCE / "faults")
    outputs = []
    for extra in ([], ["-cluster", client.scheduler.address]):
        assert main(["Logistic", "-R", "1", "-o", *flags.split(), *extra]) == 0
        printed, warned = capsys.readouterr()
        lines = printed.splitlines() + warned.splitlines()
        outputs.append([line for line in lines if line and not line.startswith(("Time", "Options"))])
    assert outputs[0] == outputs[1]


def test_local_workers_listen_on_loopback_alone(client):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = {c.laddr.ip for process in family for c in process.net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}


def test_a_worker_killed_in_training_changes_nothing(client, files):
    victim = min(client.run(os.getpid).values())

    class Killing:
        def points(self, objective, start):
            for update, point in enumerate(LineSearch().points(objective, start)):
                if update == 1:
                    os.kill(victim, signal.SIGKILL)
                yield point

    remote = in_partitions(files["tall"], client, 6)
    calm = fitted(GradientDescentLogistic(), remote)
    shaken = fitted(GradientDescentLogistic(step_rule=Killing()), remote)
    assert shaken.iterations > 1 and victim not in client.run(os.getpid).values()
    np.testing.assert_array_equal(shaken.linear_model.weights, calm.linear_model.weights)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_one_large_table_is_cut_into_partitions(ending, client, files, tmp_path):
    path = tmp_path / f"tall.{ending}"
    wekalike.read(files["tall"]).to_pandas().to_parquet(tmp_path / "tall.parquet", row_group_size=7000)
    wekalike.write(wekalike.read(tmp_path / "tall.parquet"), tmp_path / "tall.csv")
    remote = cluster.read(path, client, partition_bytes=300_000)
    assert len(remote._partitions) >= 5
    assert_same_model(Logistic(), remote, wekalike.read(path))


@pytest.mark.parametrize("ending", ["arff", "csv", "frame"])
def test_a_file_rewritten_before_a_worker_dies_is_an_error(ending, client, tmp_path):
    path = tmp_path / f"iris.{ending.replace('frame', 'csv')}"
    wekalike.write(sample("iris"), path)
    client.wait_for_workers(2)
    remote = cluster.read(dd.read_csv(path), client) if ending == "frame" else in_partitions(path, client, 3)
    before = path.stat()
    path.write_text(path.read_text().replace("5.", "9."))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    (holder,) = client.who_has(remote._partitions[:1]).popitem()[1]
    os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
    with pytest.raises(
        DataError, match="DataFrame changed" if ending == "frame" else f"{path.name}.*changed"
    ):
        fitted(Logistic(), remote)


def test_ctrl_c_on_a_local_cluster_gives_one_line_and_leaves_nothing(tmp_path):
    arguments = ["Logistic", "-t", sample_path("credit-g"), "-x", "1000", "-cluster", "local"]
    command = start(*arguments, start_new_session=True, env=os.environ | {"TMPDIR": str(tmp_path)})
    wait_until(lambda: any(tmp_path.rglob("worker-*")))
    children = psutil.Process(command.pid).children(recursive=True)
    os.killpg(command.pid, signal.SIGINT)
    assert command.communicate()[1] == "wekalike: interrupted\n"
    assert command.returncode == 130 and not any(tmp_path.iterdir())
    wait_until(lambda: not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children))


def test_no_scheduler_gives_a_remedy(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with (
            pytest.raises(WekalikeError, match="dask scheduler"),
            cluster.connect(f"tcp://127.0.0.1:{unused.getsockname()[1]}"),
        ):
            pass


def test_without_the_extra_the_message_says_how_to_install_it():
    script = "import sys, wekalike.cli; sys.modules['distributed'] = None; sys.exit(wekalike.cli.main())"
    command = [sys.executable, "-c", script, "Logistic", "-t", sample_path("iris"), "-cluster", "local"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and '".[cluster]"' in done.stderr


@pytest.mark.filterwarnings("ignore:.*that the training data lacks")
def test_unseen_labels_filled_rows_and_own_filters_work_as_they_do_locally(client, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"shop": rng.choice(list("aaabbc"), 600), "x": rng.random(600), "z": rng.random(600)}
    )
    frame["y"] = np.where(rng.random(600) < np.where(frame["shop"] == "a", 0.8, 0.3), "yes", "no")
    frame.loc[:19, "x"] = frame.loc[580:, "z"] = np.nan  # Each is under 5%, and together they are over.
    frame.to_csv(tmp_path / "train.csv", index=False)
    frame.assign(shop="new").to_csv(tmp_path / "test.csv", index=False)
    training, test = (cluster.read(tmp_path / name, client) for name in ("train.csv", "test.csv"))

    chain = ["Center", "ReplaceMissingValues"]
    model = fitted(Logistic(filters=chain), training)
    assert "filled in" in model.inference().withheld[0]
    remote, local = Evaluation(training), Evaluation(training)
    remote.evaluateModel(model, test)
    local_model = fitted(Logistic(filters=chain), wekalike.read(tmp_path / "train.csv"))
    local.evaluateModel(local_model, wekalike.read(tmp_path / "test.csv"))
    assert remote.rootMeanSquaredError() == pytest.approx(local.rootMeanSquaredError())
    with pytest.raises(WekalikeError, match="Normalize cannot run on a cluster"):
        Logistic(filters=["Normalize"]).buildClassifier(training)


@pytest.mark.parametrize("pattern", ["", "*/*.parquet"])
def test_a_partitioned_folder_keeps_its_partition_column(client, tmp_path, pattern):
    regions = ["north"] * 4 + ["south"] * 4
    frame = pd.DataFrame({"x": [0.5, 1.5] * 4, "region": regions, "y": ["a", "b"] * 4})
    frame.to_parquet(tmp_path / "sales", partition_cols=["region"])
    local = wekalike.read(tmp_path / "sales")
    data = cluster.read(tmp_path / "sales" / pattern, client)
    assert data.header.names == local.header.names
    assert data.header.attribute("region").labels == ("north", "south")
    assert data.numInstances() == 8


def test_the_folders_around_csv_files_are_not_partitions(client, tmp_path):
    for folder in ("run=1", "rest"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "rows.csv").write_text("x,y\n0.5,a\n1.5,b\n")
    data = cluster.read(tmp_path / "*" / "rows.csv", client)
    assert list(data.header.names) == ["x", "y"]
    assert data.numInstances() == 4
