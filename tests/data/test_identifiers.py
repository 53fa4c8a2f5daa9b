import uuid
import warnings

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Instances, datasets

from files_support import parse, written
from support import REFERENCE, sample

ROWS = 400
random = np.random.default_rng(0)
WORDS = ["the", "film", "was", "far", "too", "long", "and", "dull", "fine", "cast"]
COLUMNS = {
    "PassengerId": (np.arange(892, 892 + ROWS), "guessed id"),
    "X": (random.permutation(ROWS) + 1, "guessed id"),
    "kept": (np.sort(random.choice(500, ROWS, replace=False)), "guessed id"),
    "account_no": (random.choice(10**8, ROWS, replace=False), "guessed id"),
    "hash": (2**62 + random.choice(10**8, ROWS, replace=False), "guessed id"),
    "key": ([str(uuid.UUID(int=row)) for row in range(ROWS)], "guessed id"),
    "Name": ([f"Family{row}, Mr. Owen Harris" for row in range(ROWS)], "guessed id"),
    "Ticket": ([f"PC {number}" for number in random.integers(0, 600, ROWS)], "guessed id"),
    "Cabin": ([f"C{random.integers(150)}" if row % 4 == 0 else None for row in range(ROWS)], "guessed id"),
    "InvoiceNo": ([f"{'C' * (row % 99 == 0)}{536365 + row}" for row in range(ROWS)], "guessed id"),
    "review": ([" ".join(random.choice(WORDS, 6)) for _ in range(ROWS)], "free text"),
    "measurement": (random.normal(size=ROWS), "input"),
    "earnings": (random.choice(100_000, ROWS, replace=False), "input"),
    "sorted": (np.arange(ROWS) * 137 + 30_000, "input"),
    "when": (np.arange(1600, 1600 + ROWS), "input"),
    "day": (np.arange(ROWS), "input"),
    "price_index": (random.choice(5000, ROWS, replace=False), "input"),
    "store_id": (random.integers(1, 9, ROWS), "input"),
    "town": ([f"town {number}" for number in random.integers(0, 120, ROWS)], "input"),
    "employer": (["none" if row % 5 < 2 else f"firm {row}" for row in range(ROWS)], "input"),
    "y": (random.integers(0, 2, ROWS), "input"),
}
FRAME = pd.DataFrame({name: values for name, (values, _) in COLUMNS.items()})
ROLES = {name: role for name, (_, role) in COLUMNS.items()}


def roles(data):
    return {attribute.name(): attribute.role for attribute in data.header.attributes}


@pytest.mark.parametrize(
    "read",
    [
        lambda: Instances.from_pandas(FRAME),
        lambda: parse(FRAME.to_csv(index=False), format="csv"),
        lambda: parse(FRAME.to_parquet(), format="parquet"),
        lambda: Instances.from_pandas(Instances.from_pandas(FRAME).to_pandas()),
        lambda: parse(written(Instances.from_pandas(FRAME), format="parquet"), format="parquet"),
    ],
    ids=["frame", "csv", "parquet", "our frame", "our parquet"],
)
def test_every_reader_guesses_alike(read):
    assert roles(read()) == ROLES


def test_a_named_type_overrules_the_guess():
    data = parse(FRAME.to_csv(index=False), format="csv", nominal="Ticket", numeric="X", string="review")
    assert roles(data) == ROLES | dict.fromkeys(["Ticket", "X", "review"], "input")
    assert set(COLUMNS) - data.header.guessed == {"X", "review"}
    assert Instances.from_pandas(FRAME.astype({"Ticket": "category"})).attribute("Ticket").role == "input"


def test_a_few_rows_show_nothing_but_a_name():
    guessed = {name for name, role in roles(Instances.from_pandas(FRAME[:12])).items() if role != "input"}
    assert guessed == {"PassengerId"}


def test_a_counter_that_is_the_only_predictor_stays():
    assert roles(Instances.from_pandas(FRAME[["X", "y"]]))["X"] == "input"


def test_the_class_keeps_a_guessed_role():
    assert Instances.from_pandas(FRAME, "key").classAttribute().role == "guessed id"


@pytest.mark.parametrize("name", datasets.names())
def test_sample_sets_saved_as_csv_keep_every_column(name):
    with warnings.catch_warnings(action="error"):
        assert set(roles(parse(written(sample(name), format="csv"), format="csv")).values()) == {"input"}


@pytest.mark.parametrize(
    ("file", "column", "role"),
    [
        ("customers.csv", "customer", "guessed id"),
        ("messages.csv", "text", "free text"),
        ("uuid_column.parquet", "key", "guessed id"),
        ("patients.csv", "patient", "input"),
    ],
)
def test_awkward_files(file, column, role):
    assert wekalike.read(REFERENCE / "faults" / file).attribute(column).role == role
