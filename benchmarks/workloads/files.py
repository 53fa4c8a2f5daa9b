"""Reading and writing data files."""

import subprocess
import sys
import tempfile
from csv import QUOTE_NONNUMERIC
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import csv

import wekalike
from benchmarks import generate
from benchmarks.harness import Row, Timing, time_call, time_command, weka, workload
from wekalike.runtime import trust

# Weka timed from inside, so that neither Java's start nor reading counts against its writing.
_TIMER = """
import weka.core.Instances;
import weka.core.converters.*;

public class Timer {
    public static void main(String[] files) throws Exception {
        long start = System.nanoTime();
        Instances data = ConverterUtils.DataSource.read(files[0]);
        long read = System.nanoTime();
        if (files.length > 1) ConverterUtils.DataSink.write(files[1], data);
        System.out.println((files.length > 1 ? System.nanoTime() - read : read - start) / 1e9);
    }
}
"""


def _weka_time(*files):
    """Time Weka's reading of a file or, given a second, its writing of that."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "Timer.java"
        source.write_text(_TIMER)
        return Timing(float(subprocess.check_output(weka(source, *files), stderr=subprocess.DEVNULL)))


def _words(scale, seed):
    rows = round(200_000 * scale)
    return generate.cached_arff(f"words-{rows}-{seed}", lambda: generate.words(rows, 50_000, 60, seed=seed))


def _read(path):
    return time_call(lambda: len(wekalike.read(path)))


def _read_beside_pyarrow(form, path, options, most_time):
    """Time reading beside pyarrow's bare parse, of which it may take so many times the time."""
    timing = _read(path)
    script = "import sys, wekalike; print(wekalike.read(sys.argv[1]).to_numpy().nbytes)"
    process = time_command([sys.executable, "-c", script, path], repeats=1)
    timing.megabytes = process.megabytes
    return Row(
        f"Read {form}, {path.stat().st_size / 1e6:.0f} MB",
        timing,
        {"bare pyarrow": time_call(lambda: len(csv.read_csv(path, options))), "Weka": _weka_time(path)},
        target=1 / most_time,
        note=f"the whole process peaks at {process.megabytes * 1e6 / int(process.result):.2f}× the arrays",
    )


@workload
def read_arff(scale, seed):
    path = generate.mixed_file(scale, seed)
    head, rows = path.read_bytes().split(b"@data\n")
    options = csv.ReadOptions(skip_rows=head.count(b"\n") + 1, autogenerate_column_names=True)
    row = _read_beside_pyarrow("ARFF", path, options, 1.5)
    yield row
    whole = row.ours
    tenth = _read(generate.mixed_file(scale / 10, seed))
    yield Row(
        "Read a tenth of it", tenth, note=f"the whole takes {whole.seconds / tenth.seconds:.1f}× as long"
    )
    lines = rows.splitlines(keepends=True)
    lines[::50] = [b"% it's a note\n" + line for line in lines[::50]]
    forms = {
        "blanks and comment lines": b"".join(lines).replace(b",", b", "),
        "tabs": rows.replace(b",", b"\t"),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.arff"
        for form, text in forms.items():
            path.write_bytes(head + b"@data\n" + text)
            yield Row(f"Read it with {form}", _read(path), {"Weka": _weka_time(path)})
    path = _words(scale, seed)
    yield Row(
        f"Read sparse ARFF, {path.stat().st_size / 1e6:.0f} MB", _read(path), {"Weka": _weka_time(path)}
    )


@workload
def write_arff(scale, seed):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy.arff"
        for form, path in {"dense": generate.mixed_file(scale, seed), "sparse": _words(scale, seed)}.items():
            data = wekalike.read(path)
            timing = time_call(lambda data=data: wekalike.write(data, copy))
            yield Row(f"Write {form} ARFF", timing, {"Weka": _weka_time(path, copy)})


def _read_beside_pandas(form, path, read_with_pandas):
    with trust.collecting():
        timing = _read(path)
    peers = {"pandas": time_call(lambda: len(read_with_pandas(path)))}
    return Row(f"Read {form}, {path.stat().st_size / 1e6:.0f} MB", timing, peers)


def _reviews(rows, seed):
    """Return a table with an id, and a text that has commas, quotes and line ends."""
    rng = np.random.default_rng(seed)
    words = np.array([*(f"w{number}" for number in range(97)), "so,", '"fine"', "end.\n"])
    texts = map(" ".join, words[rng.integers(0, len(words), (rows, 30))].tolist())
    return pd.DataFrame(
        {"id": [f"u{row}" for row in range(rows)], "text": texts, "stars": rng.integers(1, 6, rows)}
    )


@workload
def tables(scale, seed):
    """CSV and Parquet. The peers stop at a table of columns; we go on to one matrix of cells."""
    data = wekalike.read(generate.mixed_file(scale, seed))
    frame = data.to_pandas()
    with tempfile.TemporaryDirectory() as folder:
        text, packed = Path(folder) / "data.csv", Path(folder) / "data.parquet"
        pandas = time_call(lambda: frame.to_csv(text, index=False), repeats=1)
        yield Row("Write CSV", time_call(lambda: wekalike.write(data, text)), {"pandas": pandas})
        yield _read_beside_pyarrow("CSV", text, None, 1.3)
        yield _read_beside_pandas("CSV", text, pd.read_csv)
        frame.to_csv(text, quoting=QUOTE_NONNUMERIC)
        yield _read_beside_pandas("CSV with quoted labels and row numbers", text, pd.read_csv)
        _reviews(len(data), seed).to_csv(text, index=False)
        yield _read_beside_pandas("CSV of ids and reviews", text, pd.read_csv)
        pandas = time_call(lambda: frame.to_parquet(packed))
        yield Row("Write Parquet", time_call(lambda: wekalike.write(data, packed)), {"pandas": pandas})
        yield _read_beside_pandas("Parquet", packed, pd.read_parquet)


@workload
def foreign_files(scale, seed):
    """Workbooks, SPSS and Stata. pandas reads the first two with the same libraries as we do."""
    import pyreadstat

    frame = generate.mixed(round(50_000 * scale), seed, missing=0.02).to_pandas()
    with tempfile.TemporaryDirectory() as folder:
        workbook, spss, stata = (Path(folder) / f"data.{ending}" for ending in ("xlsx", "sav", "dta"))
        frame.to_excel(workbook, index=False)
        yield _read_beside_pandas("Excel", workbook, partial(pd.read_excel, engine="calamine"))
        labels = {
            name: dict(enumerate(frame[name].cat.categories)) for name in frame.select_dtypes("category")
        }
        codes = frame.assign(**{name: frame[name].cat.codes.replace(-1, np.nan) for name in labels})
        pyreadstat.write_sav(codes, spss, variable_value_labels=labels)
        yield _read_beside_pandas("SPSS", spss, pd.read_spss)
        frame.rename(columns={"class": "label"}).to_stata(stata, write_index=False)
        yield _read_beside_pandas("Stata", stata, pd.read_stata)
