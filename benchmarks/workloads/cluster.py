"""Training on two Dask workers: beside Spark ML, on a file larger than the workers, and round by round."""

import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

import wekalike
from benchmarks import generate
from benchmarks.harness import Row, Timing, ours, time_call, time_command, workload
from benchmarks.workloads.fits import TOLERANCES, Task
from wekalike import cluster
from wekalike.classifiers import GradientDescentLogistic
from wekalike.cluster.connection import local_cluster
from wekalike.optim import FixedStep
from wekalike.runtime import files, trust


def parquet_parts(data, folder, count):
    for part in range(count):
        wekalike.write(
            data[len(data) * part // count : len(data) * (part + 1) // count], f"{folder}/{part:03}.parquet"
        )
    return f"{folder}/*.parquet"


def spark_fit(data, model, pattern):
    """Time Spark ML at the loosest tolerance that reaches our objective."""
    from pyspark.ml.classification import LogisticRegression
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession, functions

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"ui.enabled": "false", "ui.showConsoleProgress": "false", "driver.memory": "8g"}
    settings |= {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1"}
    spark = (
        SparkSession.builder.master("local[2]")
        .config(map={f"spark.{k}": v for k, v in settings.items()})
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")
    frame = VectorAssembler(inputCols=data.header.names[:-1], outputCol="features").transform(
        spark.read.parquet(pattern)
    )
    frame = frame.select("features", (functions.col("class") == "c1").cast("double").alias("label")).cache()
    frame.count()
    task, columns = Task(data, model), model.linear_model.columns
    goal = task.objective_of(model.scores(data), model.linear_model.weights) * (1 + 1e-6)
    try:
        for tolerance in TOLERANCES[2:]:
            learner = LogisticRegression(regParam=2 * model.ridge / len(data), tol=tolerance, maxIter=500)
            timing = time_call(lambda learner=learner: learner.fit(frame), repeats=2, budget=30)
            raw = timing.result.coefficients.toArray()
            if task.objective(raw * columns.scale, timing.result.intercept + raw @ columns.shift) <= goal:
                return timing
        raise RuntimeError("Spark did not reach the optimum")
    finally:
        spark.stop()


@workload
def cluster_fit(scale, seed):
    rows = int(1_000_000 * scale)
    data, model = generate.table(rows, 50, seed=seed), GradientDescentLogistic()
    with tempfile.TemporaryDirectory() as folder:
        pattern = parquet_parts(data, folder, 4)
        with local_cluster(2) as workers, cluster.connect(workers.scheduler_address) as client:
            remote = cluster.read(pattern, client)
            timing = time_call(lambda: model.buildClassifier(remote))
        spark = spark_fit(data, model, pattern)
    yield Row(
        f"Dense fit on two Dask workers, {rows:,} × 50",
        timing,
        {"Spark ML": spark},
        5,
        f"{model.iterations} updates",
    )


def loopback_bytes():
    import psutil

    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


class MeasuredRounds:
    """A step rule that notes the time and the traffic of 20 rounds."""

    def __init__(self, figures):
        self.figures = figures

    def __deepcopy__(self, memo):
        return self

    def points(self, objective, start):
        points = FixedStep(1e-7).points(objective, start)
        yield next(points)
        sent, started = loopback_bytes(), time.perf_counter()
        for _ in range(20):
            point = next(points)
        self.figures += [(time.perf_counter() - started) / 20, (loopback_bytes() - sent) / 20]
        yield point


@workload
def cluster_rounds(scale, seed):
    """All bytes on the loopback device, heartbeats included, so keep the machine quiet."""
    with local_cluster(2) as workers, cluster.connect(workers.scheduler_address) as client:
        for rows, count in ((10_000, 4), (100_000, 4), (1_000_000, 4), (10_000, 100)):
            with tempfile.TemporaryDirectory() as folder, trust.collecting():
                data, figures = generate.table(int(rows * scale), 50, seed=seed), []
                remote = cluster.read(parquet_parts(data, folder, count), client)
                GradientDescentLogistic(step_rule=MeasuredRounds(figures)).buildClassifier(remote)
            name = f"One round, {len(data):,} × 50 in {count} partitions"
            yield Row(name, Timing(figures[0]), note=f"{figures[1] / 1e3:.0f} kB sent")


def repeated_file(source, gigabytes, ending):
    """Return an ARFF or CSV file that holds the rows of an ARFF file again and again."""
    path = source.with_name(f"{source.stem}-{gigabytes:g}GB.{ending}")
    if not path.exists():
        head, rows = source.read_bytes().split(b"@data\n")
        names = ",".join(wekalike.read(source).header.names).encode()
        with files.replacing(path) as stream:
            stream.write((head + b"@data" if ending == "arff" else names) + b"\n" + rows)
            for _ in range(int(np.ceil(gigabytes * 1e9 / len(rows))) - 1):
                stream.write(rows)
    return path


@workload
def cluster_large_file(scale, seed):
    path, table = (
        repeated_file(generate.mixed_file(1, seed), 4 * scale, ending) for ending in ("arff", "csv")
    )
    jobs = {
        "Read ARFF and train": [path, "-no-cv", "-v"],
        "Read ARFF, train and evaluate": [path, "-no-cv"],
        "Read ARFF and cross-validate, 3 folds": [path, "-x", 3, "-o", "-v"],
        "Read ARFF and test on a split": [path, "-split-percentage", 66, "-o", "-v"],
        "Read CSV, train and evaluate": [table, "-no-cv"],
    }
    spill = Path(tempfile.mkdtemp(dir=generate.FOLDER))
    try:
        with (
            local_cluster(2, memory_limit="1GB", local_directory=spill) as workers,
            cluster.connect(workers.scheduler_address) as client,
        ):
            size = f"{path.stat().st_size / 1e9:.1f} GB on two workers of 1 GB"
            for job, (path, *flags) in jobs.items():
                before = client.run(os.getpid)
                flags += "-t", path, "-cluster", workers.scheduler_address
                timing = time_command(ours("GradientDescentLogistic", *flags), repeats=1)
                restarted = len(set(before.values()) - set(client.run(os.getpid).values()))
                yield Row(f"{job}, {size}", timing, note=f"the driver's peak; {restarted} workers restarted")
    finally:
        shutil.rmtree(spill)
