"""-submission writes the two columns that a competition asks for."""

import csv
from pathlib import Path

import pytest

from command_support import command, succeeds

TRAIN = "pupil,passed,hours\n007,no,1\n012,no,2\n013,no,3\n021,yes,7\n034,yes,8\n055,yes,9\n"
JOB = "IBk -t train.csv -T test.csv -submission out.csv"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.csv").write_text(TRAIN)
    Path("test.csv").write_text("hours,pupil\n9,090\n1,089\n")


def submitted(flags):
    succeeds(f"{JOB} {flags}")
    return list(csv.reader(Path("out.csv").read_text().splitlines()))


def test_ids_stay_as_written_beside_the_class():
    assert submitted("-c passed -id pupil") == [["pupil", "passed"], ["090", "yes"], ["089", "no"]]


def test_a_label_gives_its_probability():
    names, *rows = submitted("-c passed -id pupil -submission-label yes")
    assert names == ["pupil", "passed"]
    assert [float(row[1]) for row in rows] == pytest.approx([7 / 8, 1 / 8])


def test_without_ids_the_rows_are_numbered():
    assert submitted("-c passed -ignore pupil") == [["row", "passed"], ["1", "yes"], ["2", "no"]]


def test_a_numeric_class():
    Path("test.csv").write_text("pupil,passed\n090,yes\n089,no\n")
    assert submitted("-id pupil") == [["pupil", "hours"], ["090", "8"], ["089", "2"]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("IBk -t train.csv -submission out.csv", "needs -T"),
        (f"{JOB} -c passed -id pupil -submission-label maybe", "maybe"),
        (f"{JOB} -id pupil -ignore passed -submission-label yes", "needs a nominal class"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(line, message):
    result = command(line)
    assert result.status != 0
    assert message in result.err
    assert not Path("out.csv").exists()
