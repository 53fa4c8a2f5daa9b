import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wekalike import TrustWarning
from wekalike.io.csv import quotes

from files_support import data_sets, in_bulk, outcome, parse, values, written


@settings(max_examples=150)
@given(data_sets(("numeric", "nominal", "string", "date"), weighted=False), st.sampled_from(["csv", "tsv"]))
def test_whatever_is_written_reads_back_unchanged(data, format):
    text = written(data, format=format)
    assert values(parse(text, format=format, like=data.header)) == values(data), text
    with pytest.MonkeyPatch.context() as patch:
        in_bulk(patch)
        assert written(data, format=format) == text
        assert values(parse(text, format=format, like=data.header)) == values(data)
    with warnings.catch_warnings(action="ignore", category=TrustWarning):
        copy = parse(text, format=format, target=None)
    assert copy.header.names == data.header.names
    for row, copied in zip(values(data), values(copy), strict=True):
        # Without the types, a column of plain numerals reads as numbers.
        as_texts = [
            repr(b).removesuffix(".0") if type(a) is str and type(b) is float else b
            for a, b in zip(row, copied, strict=True)
        ]
        assert as_texts == row, text


CELLS = [
    "1",
    "2.5",
    "",
    "?",
    "NA",
    " 3 ",
    "x",
    '"4"',
    '"a,b"',
    "1e3",
    "inf",
    "nan(1)",
    "+.5",
    '"1,5"',
    "5%",
    "0x1",
    "a",
]
ODD = ['"', "\n", "\r", ",", ";", " ", "'", "\0", "\ufeff", "b", "-", "\x1c", "\xa0"]


@settings(max_examples=200)
@given(st.lists(st.tuples(*[st.sampled_from(CELLS * 3 + ODD)] * 2), max_size=5), st.sampled_from(",;"))
def test_any_text_gives_the_same_result_or_error_on_both_routes(rows, delimiter):
    text = "\n".join(map(delimiter.join, [("a", "b"), *rows]))
    with (
        warnings.catch_warnings(action="ignore", category=TrustWarning),
        pytest.MonkeyPatch.context() as patch,
    ):
        found = outcome(text, format="csv")
        in_bulk(patch)
        assert outcome(text, format="csv") == found
        in_bulk(patch, 5)
        in_blocks = outcome(text, format="csv")
        # Of two faults, which is found first depends on the blocks.
        assert in_blocks == found or (isinstance(in_blocks[1], str) and isinstance(found[1], str))


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(['"a"', '"', '""', ",", ",", "\n", "\r\n", '"x,y,z\n', 'x,y,z"']), max_size=12)
)
def test_quotes_that_pair_up_are_judged_as_any_others(pieces):
    content = ("".join(pieces) + "\n").encode()
    if b'"' in content and (found := quotes._check_pairs(content, b",", 3)):
        assert found == quotes._check_cell_by_cell(content, b",", 3)
