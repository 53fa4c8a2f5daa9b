"""Filters that insert a column, drop a type or change the storage. The expected rows are Weka 3.9.7's."""

import pytest

from command_support import command, succeeds

HEADER = "@relation r\n@attribute a numeric\n@attribute s string\n@attribute n {x,y}\n@attribute c numeric\n"
ROWS = ["0,hi,x,0", "?,ho,y,3", "-2.5,hu,?,1,{2}"]
DATA = HEADER + "@data\n" + "\n".join(ROWS) + "\n"


def rows_of(text):
    return text.partition("@data")[2].strip().splitlines()


@pytest.mark.parametrize(
    ("spec", "declaration", "rows"),
    [
        ("AllFilter", "a numeric", ROWS),
        ("Add -T NOM -N k -L yes,no", "k {yes,no}", ["0,hi,x,0,?", "?,ho,y,3,?", "-2.5,hu,?,1,?,{2}"]),
        ("Add -C 1 -T DAT", "unnamed date", [f"?,{row}" for row in ROWS]),
        ("Add -C first -T STR", "unnamed string", [f"?,{row}" for row in ROWS]),
        ("RemoveType -T numeric", "c numeric", ["hi,x,0", "ho,y,3", "hu,?,1,{2}"]),
        ("RemoveType -V -T nominal", "c numeric", ["x,0", "y,3", "?,1,{2}"]),
        ("NonSparseToSparse", "s string", ["{1 hi}", "{0 ?,1 ho,2 y,3 3}", "{0 -2.5,1 hu,2 ?,3 1},{2}"]),
    ],
)
def test_the_output(spec, declaration, rows):
    text = succeeds(f"{spec} -c last", DATA).out
    assert f"@attribute {declaration}" in text
    assert rows_of(text) == rows


def test_sparse_rows_become_full_again():
    sparse = succeeds("NonSparseToSparse -c last", DATA).out
    assert rows_of(succeeds("SparseToNonSparse -c last", sparse).out) == ROWS


@pytest.mark.parametrize(("spec", "message"), [("Add -N a", "already"), ("Add -C 6", "from 1 to 5")])
def test_a_taken_name_or_a_wrong_place(spec, message):
    result = command(f"{spec} -c last", DATA)
    assert result.status == 2
    assert message in result.err
