import gzip
import io
import tracemalloc

import pytest

import wekalike
from wekalike import DataError
from wekalike.io import limits

from files_support import fault, parse, written
from support import sample

HEAD = b"@relation r\n@attribute x numeric\n@data\n"


class Endless(io.RawIOBase):
    """A start, and then one byte for ever."""

    def __init__(self, start):
        self.start = start

    def read(self, size):
        block, self.start = (self.start + b"1" * size)[:size], self.start[size:]
        return block


@pytest.mark.parametrize(
    ("start", "format", "line"), [(b"", "arff", 1), (HEAD + b"1\n", "arff", 5), (b"a,b\n1,2\n", "csv", 3)]
)
def test_a_line_without_end_is_refused_in_bounded_memory(start, format, line):
    tracemalloc.start()
    with pytest.raises(DataError, match="longer than the limit of 32 MB") as caught:
        wekalike.read(Endless(start), format=format)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert caught.value.line == line
    assert peak < 3 * limits.MAX_LINE_BYTES


def nested(depth):
    return (
        "@relation r\n"
        + "@attribute b relational\n" * depth
        + "@attribute x real\n"
        + "@end b\n" * depth
        + "@data\n"
    )


def test_nesting():
    assert parse(nested(limits.MAX_NESTING)).numAttributes() == 1
    error = fault(nested(100_000))
    assert (error.line, "limit of 16" in error.message) == (18, True)


def test_attributes(monkeypatch):
    data = sample("iris")
    monkeypatch.setattr(limits, "MAX_ATTRIBUTES", 4)
    for format in ("arff", "csv", "parquet"):
        assert "limit" in fault(written(data, format=format), format=format).message


def test_expansion(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1 << 20)
    (tmp_path / "a.arff.gz").write_bytes(gzip.compress(HEAD) + gzip.compress(b"0\n" * 5_000_000) * 1000)
    with pytest.raises(DataError, match="300 times its size"):
        wekalike.read(tmp_path / "a.arff.gz")


def test_parquet_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARQUET_CELLS", 749)
    assert "limit of 749 cells" in fault(written(sample("iris"), format="parquet"), format="parquet").message
