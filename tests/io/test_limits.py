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


def refusal(source, **options):
    """Return the error, and the peak of memory."""
    tracemalloc.start()
    try:
        with pytest.raises(DataError) as caught:
            wekalike.read(source, **options)
        return caught.value, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("start", "format", "line"), [(b"", "arff", 1), (HEAD + b"1\n", "arff", 5), (b"a,b\n1,2\n", "csv", 3)]
)
def test_a_line_without_end_is_refused_in_bounded_memory(start, format, line):
    error, peak = refusal(Endless(start), format=format)
    assert (error.line, error.message) == (line, "the line is longer than the limit of 32 MB")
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


def test_a_gzip_bomb_is_refused_before_its_rows_are_stored(tmp_path):
    path, rows = tmp_path / "a.arff.gz", gzip.compress(b"0\n" * 1_000_000)
    path.write_bytes(gzip.compress(HEAD) + rows * 2)
    assert len(wekalike.read(path)) == 2_000_000
    path.write_bytes(gzip.compress(HEAD) + rows * 5000)
    error, peak = refusal(path)
    assert "300 times its size" in error.message
    assert peak < 2 * limits.FREE_EXPANSION_BYTES  # As cells and weights, the rows would take 8 times that.


def test_strings_left_out():
    attributes = "".join(f"@attribute s{at} string\n" for at in range(257))
    assert fault(f"@relation r\n{attributes}@data\n{{0 a}}\n{{}}\n").line == 261


def test_parquet_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARQUET_CELLS", 749)
    assert "limit of 749 cells" in fault(written(sample("iris"), format="parquet"), format="parquet").message
