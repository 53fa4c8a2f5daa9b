"""Files, streams and standard input, as blocks of whole lines in UTF-8."""

import codecs
import io
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeAlias

import numpy as np

from wekalike.io import limits
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import FilePath

# A path, "-" for the standard stream, or an open stream of bytes or text.
Place: TypeAlias = FilePath | IO[Any]
Read: TypeAlias = Callable[[int], bytes]

BLOCK_BYTES = 2 << 20
# Below this size plain Python is done before pyarrow would be imported.
BULK_BYTES = 400_000
_GZIP_READ_AHEAD = 128 << 10
UNDECODED = re.compile("[\udc80-\udcff]")
ENCODING_ADVICE = (
    "the text is not in the expected encoding, which is UTF-8 unless you name another. "
    "Pass -encoding (encoding= in Python), such as cp1252 or utf-16"
)


def path_of(place: Place) -> str | None:
    """Return the path, or None for a stream."""
    return os.fspath(place) if isinstance(place, str | os.PathLike) and place != "-" else None


def name_of(source: Place) -> str:
    """Return what messages call a source."""
    name = "standard input" if source == "-" else path_of(source) or getattr(source, "name", None)
    return name if isinstance(name, str) else "the stream"


def stem_of(source: Place) -> str:
    """Return a name for the data in a source that holds none."""
    name = os.path.basename(os.path.normpath(path_of(source) or "data"))
    return os.path.splitext(name[:-3] if name.lower().endswith(".gz") else name)[0]


def is_utf8(encoding: str | None) -> bool:
    """Tell whether bytes in this encoding can be used as they are."""
    if encoding is None:
        return True
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        raise OptionError(f"{encoding!r} is not a known encoding; try utf-8, cp1252 or utf-16") from None
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def is_plain_file(source: Place, encoding: str | None) -> bool:
    """Tell whether a source is an uncompressed file in UTF-8, which can be read from any position."""
    path = path_of(source) or ""
    return os.path.isfile(path) and not path.lower().endswith(".gz") and is_utf8(encoding)


def decoded(block: bytes) -> str:
    """Return a block as text. `UNDECODED` finds the bytes that were not UTF-8."""
    return block.decode("utf-8", "surrogateescape")


@contextmanager
def located(source: Place) -> Iterator[None]:
    """Turn a failure to read into a `DataError`, and give each one the name of its source."""
    try:
        yield
    except DataError as error:
        error.path = error.path or name_of(source)
        raise
    except OSError as error:
        raise DataError(f"cannot read the file: {error.strerror or error}", name_of(source)) from error


@contextmanager
def binary(source: Place) -> Iterator[IO[Any]]:
    """Open a path, or pass on a stream and leave it open."""
    if source == "-":
        yield getattr(sys.stdin, "buffer", sys.stdin)
    elif isinstance(source, str | os.PathLike):
        with open(source, "rb") as stream:
            yield stream
    else:
        yield source


def all_bytes(source: Place) -> bytes:
    """Return the whole of a file in a binary format, unpacked if its name ends in .gz."""
    with binary(source) as stream:
        if isinstance(stream.read(0), str):
            raise DataError("this format needs a stream of bytes, not of text")
        with opened(stream, None) as read:
            return b"".join(iter(lambda: read(BLOCK_BYTES), b""))


@contextmanager
def opened(source: Place, encoding: str | None) -> Iterator[Read]:
    """Yield a function that returns about so many more bytes of UTF-8, and nothing at the end."""
    with binary(source) as stream:
        read: Callable[[int], Any] = stream.read
        if isinstance(read(0), str):
            yield _encoding(read)
            return
        if name_of(source).lower().endswith(".gz"):
            read = _unzipping(read)
        if encoding and not is_utf8(encoding):
            read = _encoding(io.TextIOWrapper(_Stream(read), encoding, "surrogateescape", newline="").read)
        yield read


class _Stream(io.BufferedIOBase):
    """A stream around a function. It counts the bytes, and closing it closes nothing else."""

    name = ""

    def __init__(self, read: Read):
        self._read = read
        self.count = 0

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        block = self._read(-1 if size is None else size)
        self.count += len(block)
        return block

    read1 = read


def _encoding(read_text: Callable[[int], str]) -> Read:
    def read(size: int) -> bytes:
        try:
            return read_text(size).encode("utf-8", "surrogatepass")
        except UnicodeError:
            raise DataError(ENCODING_ADVICE) from None

    return read


def _unzipping(read_packed: Read) -> Read:
    import gzip
    import zlib

    packed = _Stream(read_packed)
    stream = gzip.GzipFile(fileobj=packed, mode="rb")
    ahead: deque[bytes] = deque()

    def is_suspect() -> bool:
        return stream.tell() > limits.MAX_EXPANSION * (packed.count - _GZIP_READ_AHEAD)

    def read(size: int) -> bytes:
        try:
            # Data that is heading for the limit is held back, so that no work is wasted on it.
            while not ahead or (ahead[-1] and is_suspect()):
                ahead.append(stream.read(size))
                check_expansion(packed.count, stream.tell(), "Unpack it with gunzip first.")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise DataError(f"the name ends in .gz, but this is not a whole gzip file: {error}") from None
        return ahead.popleft()

    return read


def check_expansion(packed: int, unpacked: int, remedy: str) -> None:
    """Refuse data that unpacks to more than the limit."""
    if unpacked > max(limits.FREE_EXPANSION_BYTES, limits.MAX_EXPANSION * packed):
        raise DataError(
            f"the file unpacks to over {limits.FREE_EXPANSION_BYTES >> 20} MB and over "
            f"{limits.MAX_EXPANSION} times its size, which is the limit. {remedy}"
        )


class LongLine(DataError):
    """A line beyond the limit. It is the first line of the block that was being read."""

    def __init__(self) -> None:
        super().__init__(f"the line is longer than the limit of {limits.MAX_LINE_BYTES >> 20} MB")


def line_blocks(read: Read, size: int | None = None) -> Iterator[bytes]:
    """Yield everything in blocks that end where a line ends, and never after a backslash."""
    waiting = b""
    while fresh := read(max(size or BLOCK_BYTES, min(len(waiting), BLOCK_BYTES))):
        end = _last_line_end(fresh)
        if len(waiting) + len(fresh) > limits.MAX_LINE_BYTES:
            first = re.search(rb"[\r\n]", fresh) if end else None
            if len(waiting) + (first.start() if first else len(fresh)) > limits.MAX_LINE_BYTES:
                raise LongLine
        if end:
            yield b"".join([waiting, memoryview(fresh)[:end]])
            waiting = fresh[end:]
        else:
            waiting += fresh
    if waiting:
        yield waiting


def blocks_between(file: IO[bytes], start: int, end: int, size: int | None = None) -> Iterator[bytes]:
    """Yield the `line_blocks` that lie between two positions in a file."""
    file.seek(start)
    return line_blocks(lambda wanted: file.read(min(wanted, end - file.tell())), size)


def lines_before(file: IO[bytes], position: int) -> int:
    """Count the line ends before a position in a file."""
    return sum(map(count_lines, blocks_between(file, 0, position)))


def _last_line_end(block: bytes) -> int:
    """Return the position after the last line end at which a block can be cut, or 0."""
    # A last CR may be half of a CRLF, and what stands before the first bytes is not known.
    for mark, end in ((b"\n", len(block)), (b"\r", len(block) - 1)):
        while (end := block.rfind(mark, 2, end)) >= 0:
            if not block.endswith((b"\\", b"\\\r"), 0, end) and block[end : end + 2] != b"\r\n":
                return end + 1
    return 0


def count_lines(block: bytes) -> int:
    """Count the line ends: LF, CRLF and lone CR."""
    codes = np.frombuffer(block, np.uint8)
    feeds = codes == 10
    count = np.count_nonzero(feeds)
    if b"\r" in block:
        count += np.count_nonzero((codes[:-1] == 13) & ~feeds[1:]) + block.endswith(b"\r")
    return int(count)
