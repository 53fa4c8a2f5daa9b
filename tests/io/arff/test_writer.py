import gzip
import io
import os

import arff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekalike
from wekalike import Attribute, DataError, Instances, TrustWarning
from wekalike.io.text.row_text import rounded
from wekalike.java.numbers import fixed

from files_support import contents, data_sets, in_bulk, parse, sparsely, values, written
from support import REFERENCE, needs_weka, run_weka, sample

CASES = [
    path
    for path in sorted((REFERENCE / "arff").glob("*.arff"))
    if not path.name.startswith(("bad", "utf16", "win"))
]


@settings(max_examples=200)
@given(data_sets())
def test_whatever_is_written_reads_back_unchanged(data):
    text = written(data)
    copy = parse(text)
    assert (copy.relationName(), contents(copy)) == (data.relationName(), contents(data))
    assert copy.is_sparse == (data.is_sparse and len(data) > 0)
    with pytest.MonkeyPatch.context() as patch:
        in_bulk(patch)
        assert written(data) == text
        assert contents(parse(text)) == contents(data)


def test_the_layout_is_wekas():
    text = (
        "@relation 'a b'\n\n@attribute x numeric {2.0}\n@attribute c {'?','5\\%','{'}\n"
        "@attribute d date yyyy-MM-dd\n@attribute s string\n\n@data\n"
    )
    dense = text + "1e-09,'?',2020-01-02,'it\\'s\\n',{0.5}\n?,'5\\%',?,''\n0.00001,'{',?,'\\036'\n"
    sparse = text + "{0 3,3 first}\n{1 '{',3 ?},{2}\n"
    assert [written(parse(each)).decode() for each in (dense, sparse)] == [dense, sparse]


def test_centred_sparse_data_is_written_with_its_true_values():
    data = parse("@relation r\n@attribute x real\n@attribute y real\n@data\n{0 0}\n{1 4}\n")
    data.store.background = np.array([-1.0, 0.0])
    assert written(data).endswith(b"{}\n{0 -1,1 4}\n")


def test_decimals():
    data = Instances("r", [Attribute("x")], [[0.125], [1e-9], [-1e-9], [2.675], [1234.5]])
    assert written(data, decimals=2).split()[-5:] == [b"0.13", b"0", b"0", b"2.67", b"1234.5"]


@given(
    st.lists(st.floats(allow_nan=False) | st.integers(-9999, 9999).map(lambda n: n / 1000)),
    st.integers(0, 25),
)
def test_rounding_many_numbers_equals_rounding_each(numbers, decimals):
    assert rounded(np.array(numbers), decimals).tolist() == [float(fixed(n, decimals)) for n in numbers]


def test_a_pattern_that_would_change_a_date_is_widened():
    data = Instances("r", [Attribute.date("d", "dd/MM/yy")], [["02/03/04"], [-4e12 + 1]])
    with pytest.warns(TrustWarning, match="cannot hold the dates of 'd'"):
        assert values(parse(written(data))) == values(data)


def test_destinations(tmp_path, capsys):
    data, stream = sample("iris"), io.StringIO()
    for destination in (tmp_path / "a.arff.gz", stream, "-"):
        wekalike.write(data, destination)
    unpacked = gzip.decompress((tmp_path / "a.arff.gz").read_bytes())
    assert unpacked.decode() == stream.getvalue() == capsys.readouterr().out == written(data).decode()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.arff").write_text("old")
    with pytest.raises(DataError, match="cannot be written as text"):
        wekalike.write(Instances("r", [Attribute.string("s")], [["\ud800"]]), tmp_path / "a.arff")
    assert (os.listdir(tmp_path), (tmp_path / "a.arff").read_text()) == (["a.arff"], "old")


@pytest.mark.parametrize("name", ["credit-g", "labor", "glass"])
def test_liac_arff_reads_what_we_write(name):
    assert arff.loads(written(sample(name)).decode())["data"] == values(sample(name))


@needs_weka
def test_weka_reads_what_we_write(tmp_path):
    """The cases become one wide data set, since each start of Java is slow."""
    sets = [data for data in map(wekalike.read, CASES) if len(data)]
    attributes = [
        each.copy(f"{at} {each.name()}") for at, data in enumerate(sets) for each in data.header.attributes
    ]
    joined = Instances("it's all", attributes)
    for row in range(8):
        parts = [data.instance(row % len(data)) for data in sets]
        cells = [
            None
            if part.isMissing(at)
            else part.dataset().pools[at][int(cell)]
            if at in part.dataset().pools
            else cell
            for part in parts
            for at, cell in enumerate(part)
        ]
        joined.add(cells, 1 + row / 4)
    for name, data in {"dense": joined, "sparse": sparsely(joined)}.items():
        wekalike.write(data, tmp_path / f"{name}.arff")
        java = ["-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "weka.filters.AllFilter", "-decimal", 20]
        run_weka(*java, "-i", tmp_path / f"{name}.arff", "-o", tmp_path / "out.arff")
        copy = wekalike.read(tmp_path / "out.arff")
        assert contents(copy)[1:] == contents(joined)[1:]
        for ours, wekas in zip(attributes, copy.header.attributes, strict=True):
            # Weka's filters reset the weight of a string attribute.
            assert wekas == (Attribute.string(ours.name()) if ours.isString() else ours)
