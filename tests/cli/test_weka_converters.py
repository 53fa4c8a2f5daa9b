"""Weka's loaders and savers, with Weka's flags."""

import shlex

import pytest

import wekalike
from wekalike import DataError, TrustWarning
from wekalike.io import limits

from command_support import command, succeeds
from files_support import contents
from support import needs_weka, run_weka
from toolbox_support import read_text

PACKAGE = "weka.core.converters"
TABLE = "@relation t\n@attribute x numeric\n@attribute n {p,'a:b'}\n@data\n1.5,p\n?,'a:b'\n3,?\n"


def convert(name, *arguments, stdin=""):
    return succeeds([f"{PACKAGE}.{name}", *map(str, arguments)], stdin)


def loaded(tmp_path, text, flags=""):
    (tmp_path / "t.csv").write_text(text)
    return read_text(convert("CSVLoader", tmp_path / "t.csv", *shlex.split(flags)).out)


def texts(data, column):
    return [row.stringValue(column) for row in data]


def test_declared_labels_come_first_and_make_numbers_nominal(tmp_path):
    data = loaded(tmp_path, "a,b,c,d\nr,1,r,1\ng,2,x,2\n", "-L a,c:r,b,g -L 2:2,1 -B 1")
    labels = [attribute.labels for attribute in data.header.attributes]
    assert labels == [("r", "b", "g"), ("2", "1"), ("r", "b", "g", "x"), ()]
    assert [texts(data, column) for column in range(3)] == [["r", "g"], ["1", "2"], ["r", "x"]]


@pytest.mark.parametrize(
    ("flags", "cell", "text"),
    [
        ([], "'x,1'", "x,1"),
        ([], "\"x,'y',z\"", "x,'y',z"),
        ([], r"""'it\'s "so", isn''t it'""", "it's \"so\", isn't it"),
        ([], "'90s", "'90s"),
        ([], "o'clock", "o'clock"),
        (["-E", '"'], "'x'", "'x'"),
        (["-E", "~"], "~a,b~", "a,b"),
        (["-E", "'"], '"open', '"open'),
        (["-E", ""], '"a"', '"a"'),
    ],
)
def test_enclosures(tmp_path, flags, cell, text):
    data = loaded(tmp_path, f"n,t,m\n1,{cell},2\n3,plain,4\n", shlex.join(flags))
    assert texts(data, 1) == [text, "plain"]


@pytest.mark.parametrize(
    ("flags", "written"),
    [
        ([], "x,n\n1.5,p\n,a:b\n3,\n"),
        (["-F", r"\t", "-N", "-M", "NA"], "1.5\tp\nNA\ta:b\n3\tNA\n"),
        (["-F", ":", "-M", "?"], 'x:n\n1.5:p\n?:"a:b"\n3:?\n'),
    ],
)
def test_the_savers_layout(flags, written):
    assert convert("CSVSaver", *flags, stdin=TABLE).out == written


def test_a_missing_mark_that_is_also_a_label_is_reported():
    assert "is also a value of 'n'" in convert("CSVSaver", "-M", "p", stdin=TABLE).err


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("CSVSaver -F .", "cannot be the delimiter"),
        ("CSVSaver -F ab", "one ASCII character"),
        ("CSVSaver a.arff", "with -i and -o"),
        ("CSVLoader a.csv -L red,green", "a colon"),
        ("CSVLoader a.csv -E ab", "single signs"),
        ("TextDirectoryLoader reviews", "-dir reviews"),
    ],
)
def test_wrong_flags(line, fault):
    result = command(f"{PACKAGE}.{line}", TABLE)
    assert (result.status, result.out) == (2, "") and fault in result.err


@needs_weka
def test_the_csv_converters_agree_with_weka(tmp_path):
    (tmp_path / "t.csv").write_text("a;b;c\n'x 1';r;1\n\"y\";NA;2\n")
    flags = [tmp_path / "t.csv", "-F", ";", "-M", "NA", "-L", "b:g,b,r", "-L", "3:2,1", "-B", "5"]
    theirs = run_weka(f"{PACKAGE}.CSVLoader", *flags)
    assert contents(read_text(convert("CSVLoader", *flags).out)) == contents(read_text(theirs))
    (tmp_path / "t.arff").write_text(TABLE)
    flags = ["-i", tmp_path / "t.arff", "-F", r"\t", "-N", "-M", "NA"]
    assert convert("CSVSaver", *flags).out.strip() == run_weka(f"{PACKAGE}.CSVSaver", *flags).strip()


@pytest.fixture
def reviews(tmp_path):
    files = {"good/2.txt": 'so "good"\r\nthanks\n', "good/1.txt": "fine", "bad/1.txt": "", "README": "about"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    (tmp_path / "unused").mkdir()
    return tmp_path


def test_a_folder_of_texts(reviews):
    (reviews / "good" / ".DS_Store").write_bytes(b"\xff\0")
    (reviews / ".git").mkdir()
    (reviews / "good" / "3.txt").write_text("café", encoding="utf-8-sig")
    data = wekalike.read_text_directory(reviews, filenames=True)
    assert data.classAttribute().labels == ("bad", "good", "unused")
    assert texts(data, 0) == ["", "fine", 'so "good"\r\nthanks\n', "café"]
    assert texts(data, 2) == ["bad", "good", "good", "good"]
    assert (data.header.ids(), texts(data, 1)[0]) == ([1], str(reviews / "bad" / "1.txt"))
    printed = read_text(succeeds(["TextDirectoryLoader", "-dir", str(reviews)]).out)
    assert (printed.header.names, texts(printed, 0)) == (["text", "@@class@@"], texts(data, 0))


def test_what_is_wrong_with_a_folder_is_named(reviews, monkeypatch):
    with pytest.raises(DataError, match="one subfolder per class"):
        wekalike.read_text_directory(reviews / "good")
    with pytest.raises(DataError, match="absent"):
        wekalike.read_text_directory(reviews / "absent")
    (reviews / "bad" / "2.txt").write_text("café", encoding="cp1252")
    with pytest.raises(DataError, match=r"2\.txt.*-charset"):
        wekalike.read_text_directory(reviews)
    (reviews / "bad" / "older").mkdir()
    with pytest.warns(TrustWarning, match="older"):
        assert texts(wekalike.read_text_directory(reviews, encoding="cp1252"), 0)[1] == "café"
    (reviews / "bad" / "older").rmdir()
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 10)
    with pytest.raises(DataError, match=r"2\.txt.*limit"):
        wekalike.read_text_directory(reviews, encoding="cp1252")


@needs_weka
def test_a_folder_gives_what_weka_gives_in_some_order(reviews):
    flags = ["-dir", reviews, "-F"]
    ours = read_text(convert("TextDirectoryLoader", *flags).out)
    theirs = read_text(run_weka(f"{PACKAGE}.TextDirectoryLoader", *flags))
    assert (ours.relationName(), ours.header.names) == (theirs.relationName(), theirs.header.names)
    assert sorted(map(str, ours)) == sorted(map(str, theirs))
