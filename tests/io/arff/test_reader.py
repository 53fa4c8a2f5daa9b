import datetime
import gzip
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekalike
from wekalike import DataError, OptionError
from wekalike.io.arff.bulk import read_fields
from wekalike.io.arff.rows import read_rows
from wekalike.io.arff.scan import read_tokens

from files_support import contents, fault, in_bulk, outcome, parse, values
from support import REFERENCE, sample, sample_path

CASES = sorted((REFERENCE / "arff").glob("*.arff"))
HEAD = "@relation r\n@attribute x numeric\n@attribute c {a,'b c','d,e','?'}\n@attribute s string\n@data\n"
NUMBER = "@relation r\n@attribute x numeric\n@data\n"


def declared(attribute):
    facts = {"name": attribute.name(), "type": attribute.kind}
    facts |= {"values": list(attribute.labels)} if attribute.isNominal() else {}
    facts |= {"format": attribute.getDateFormat()} if attribute.isDate() else {}
    facts |= {"attributes": list(map(declared, attribute.inner))} if attribute.inner else {}
    return facts | ({"weight": attribute.weight()} if attribute.weight() != 1 else {})


def expected_value(cell, attribute):
    if isinstance(cell, dict):
        return cell["rows"], cell["weights"]
    is_date = cell is not None and attribute["type"] == "date"
    return round(datetime.datetime.fromisoformat(cell).timestamp() * 1000) if is_date else cell


@pytest.fixture(params=["tokenizer", "bulk", "tiny blocks"])
def route(request, monkeypatch):
    if request.param != "tokenizer":
        in_bulk(monkeypatch, 7 if request.param == "tiny blocks" else None)


def test_all_cases_are_here():
    assert len(CASES) == 48


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_conformance(path, route):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    if "error" in expected or "encoding" in expected:
        with pytest.raises(DataError, match="-encoding" if "encoding" in expected else None) as caught:
            wekalike.read(path)
        assert caught.value.path == str(path)
    if "error" in expected:
        assert caught.value.line == expected["error"]["line"]
        return
    data = wekalike.read(path, encoding=expected.get("encoding"))
    assert data.relationName() == expected["relation"]
    assert list(map(declared, data.header.attributes)) == expected["attributes"]
    assert values(data) == [
        list(map(expected_value, row, expected["attributes"])) for row in expected["rows"]
    ]
    assert data.weights.tolist() == expected["weights"]


@pytest.mark.parametrize(
    ("token", "number"),
    [("0x1p3", 8), ("-0X.8P1d", -1), ("5.e2", 500), ("' 7 '", 7), ("+Infinity", np.inf), ("-NaN", None),
     ("1e999", np.inf), ("0x1p99999", np.inf), ("4.9e-324", 5e-324), ("1F", 1)],
)  # fmt: skip
def test_numbers_as_java_reads_them(token, number, route):
    assert values(parse(f"{NUMBER}{token}\n")) == [[number]]


@pytest.mark.parametrize(
    "token",
    ["nan", "inf", "infinity", "INF", "1_000", "0x10", "'?'", "''", "٣", ".", "1e", "+-1", "nan(1)", "1;"],
)
def test_what_is_no_number(token, route):
    assert fault(f"{NUMBER}1\n{token}\n").line == 5


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_with_every_line_end(end, route):
    text = HEAD + "1,a,'two\\\nlines'\n\n% note\n2,a,x\n"
    assert values(parse(text.replace("\n", end)))[0][2] == f"two{end}lines"
    assert fault((text + "3,z,x\n").replace("\n", end)).line == 11


@pytest.mark.parametrize(
    "row", ["{0 1", "{0}", "{3 1}", "{-1 1}", "{0 1,0 2}", "{0x1 a}", "{0 1} 2", "{0 1} {2} 3",
            "1,a,x,{w}", "1,a,x,{2", "1,a,x,{NaN}", "1,a,}", "{0 {}", "1,a,x}"]
)  # fmt: skip
def test_broken_sparse_rows_and_weights(row, route):
    assert fault(f"{HEAD}{row}\n").line == 6


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("@relation a b\n", 1, "one name"),
        ("@relation r\n@data\n", 2, "at least one"),
        ("@relation r\n@attribute x\n", 2, "name and a type"),
        ("@relation r\n@attribute x numeric\n", 2, "ends before @data"),
        ("@relation r\n@attribute b relational\n@attribute x real\n@data\n", 4, "@end b"),
        ("@relation r\n@attribute d date 'YYYY-ww'\n@data\n", 2, "letter 'Y'"),
        (
            "@relation r\n@attribute b relational\n@attribute x real\n@end b\n@data\n'1\\nz'",
            6,
            "row 2 of the bag",
        ),
        (NUMBER.encode("utf-16-le"), 1, "-encoding"),
    ],
)
def test_faults_name_their_line_and_cause(text, line, cause):
    error = fault(text)
    assert (error.line, cause in error.message) == (line, True)


def test_bytes_in_comments_never_matter(route):
    assert values(parse(b"% \xff\n" + HEAD.encode() + b"%\xfe'\n1,a,x % \xe9\n")) == [[1, "a", "x"]]
    assert fault(HEAD.encode() + b"1,a,x\n1,a,\xe9\n").line == 7


def test_sources(tmp_path, monkeypatch):
    raw, expected = sample_path("iris").read_bytes(), contents(sample("iris"))
    (tmp_path / "iris.arff.gz").write_bytes(gzip.compress(raw.decode().encode("utf-16")))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
    stream = io.StringIO(raw.decode())
    assert contents(wekalike.read("-")) == contents(wekalike.read(stream)) == expected
    assert contents(wekalike.read(tmp_path / "iris.arff.gz", encoding="utf-16")) == expected
    assert not stream.closed


def test_unreadable_files(tmp_path):
    (tmp_path / "cut.arff.gz").write_bytes(gzip.compress(sample_path("iris").read_bytes())[:-20])
    for name, cause in {
        "none.arff": "No such file",
        "": "folder",
        "cut.arff.gz": "gzip",
        "a.xrff": "CSV",
    }.items():
        with pytest.raises(DataError, match=cause):
            wekalike.read(tmp_path / name)
    for encoding in ("klingon", "hex"):
        with pytest.raises(OptionError, match="encoding"):
            wekalike.read(sample_path("iris"), encoding=encoding)


def test_target():
    path = sample_path("iris")
    assert [wekalike.read(path, target=t).classIndex() for t in (-1, 0, "petalwidth", None)] == [4, 0, 3, -1]
    with pytest.raises(DataError, match="Did you mean 'class'"):
        wekalike.read(path, target="clas")
    with pytest.raises(DataError, match="NumericToNominal"):
        wekalike.read(path, nominal="1")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("Infinity,a,x", [np.inf, "a", "x"]),
        ("2\t'd,e'  \"it's\" % note", [2, "d,e", "it's"]),
        ("2,'?','a\\tb',{3}", [2, "?", "a\tb"]),
        ("{1 'b c'}", [0, "b c", None]),
        ("inf,a,x", None),
        ("2,a,it's", None),
    ],
)
def test_an_oddity_on_row_400_000(row, expected):
    text = HEAD + "1.5,a,plain\n" * 399_999 + row + "\n7,a,last\n"
    if expected is None:
        assert fault(text).line == 400_005
    else:
        assert values(parse(text)[-3:]) == [[1.5, "a", "plain"], expected, [7, "a", "last"]]


def test_the_first_of_two_faults_is_reported(monkeypatch):
    in_bulk(monkeypatch, 50)
    assert fault(NUMBER + "1\n" * 100 + "x\n" * 300).line == 104


@pytest.mark.parametrize(
    ("shortcut", "rows"),
    [
        (read_fields, "1,a,x\r\n% it's, a, note\r\n ? , 'b c' ,'it\\'s'\r\n"),
        (read_tokens, "1\t'd,e'  \"a'%\" % it's\n,NaN,,?,x,{2}\n'3' a b{1e-1}"),
        (read_tokens, "{0 1.5f,2 '{'}\n{}\n% note\n{ 1 '?' },{0.5}\n"),
    ],
)
def test_the_shortcuts_take_what_they_are_for(shortcut, rows):
    header = parse(HEAD).header
    assert contents(shortcut(rows.encode(), header)) == contents(read_rows(rows, header))


def mostly(good, odd):
    return st.sampled_from(good * (1 + 12 * len(odd) // len(good)) + odd)


NUMBERS = mostly(
    ["1", "-2.5", "+.5", "1e3", "?", "0.1234567890123456789", "007"],
    [
        "5.",
        "nan",
        "inf",
        "NaN",
        "-Infinity",
        "1f",
        "'3'",
        "0x1p3",
        "0x1",
        "",
        "1e999",
        "1 2",
        "\ufeff1",
        "1\v",
    ],
)
LABELS = mostly(["a", "'b c'", "?", "'?'", '"a"', "'d,e'"], ["b c", "A", "'a", "a'", "'\\141'", "a%", "{"])
STRINGS = mostly(
    ["x", "é", "'it\\'s'", "''", "?", "a\\n"], ["'%'", "'a''b'", "'a\\\nb'", "'{'", "}", "x'y'", "\x85"]
)
DATES = mostly(["2020-02-29", "?", "'1999-1-2'"], ["2021-02-29", "2020-01-01Z", "'?'"])
ENDS = mostly(
    ["\n"], ["\r\n", "\r", ",\n", " % it's\n", "\n%1,a,x\n", "\n \n", ",{2}\n", " { .5 }\n", "{x}\n", ""]
)


@st.composite
def sections(draw):
    comma = draw(st.sampled_from([",", ",", ", ", " ", "\t", ",,"]))
    text, is_sparse = "", draw(st.booleans())
    for _ in range(draw(st.integers(1, 4))):
        cells = [draw(kind) for kind in (NUMBERS, LABELS, STRINGS, DATES)]
        if is_sparse ^ draw(mostly([False], [True])):
            indices = [draw(mostly([str(at)], ["+1", "0", "4"])) for at in range(4)]
            cells = [f"{at} {cell}" for at, cell in zip(indices, cells, strict=True) if draw(st.booleans())]
            text += "{" + comma.join(cells) + "}"
        else:
            text += comma.join(cells)
        text += draw(ENDS)
    return text


@settings(max_examples=500)
@given(sections(), st.sampled_from([None, None, 16]))
def test_the_shortcuts_agree_with_the_tokenizer(rows, block_bytes):
    text = HEAD.replace("@data", "@attribute d date yyyy-MM-dd\n@data") + rows
    expected = outcome(text)
    with pytest.MonkeyPatch.context() as patch:
        in_bulk(patch, block_bytes)
        assert outcome(text) == expected


@settings(max_examples=300)
@given(st.sampled_from(CASES), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.sampled_from(
    [b"", b"'", b'"', b"\\", b"{", b"}", b"%", b",", b"\n", b"\r", b"?", b"\0", b"\xff",
     b"9" * 30, b" date ", b"@end"]
)), max_size=4))  # fmt: skip
def test_a_damaged_file_gives_a_result_or_our_error_on_every_route(path, edits):
    text = path.read_bytes()
    for share, cut, insert in edits:
        at = int(share * len(text))
        text = text[:at] + insert + text[at + cut :]
    expected = outcome(text)
    with pytest.MonkeyPatch.context() as patch:
        in_bulk(patch)
        assert outcome(text) == expected


def test_what_reading_imports(tmp_path):
    (tmp_path / "large.arff").write_text(HEAD + "1.5,a,plain\n" * 50_000 + "1\ta\tx\n")
    script = (
        "import sys, wekalike\n"
        "for path in sys.argv[1:]:\n"
        "    wekalike.write(wekalike.read(path), 'copy.csv'), wekalike.read('copy.csv')\n"
        "    print(sorted({'pandas', 'pyarrow', 'scipy'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, sample_path("segment-challenge"), "large.arff"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "[]\n['pyarrow']\n"
