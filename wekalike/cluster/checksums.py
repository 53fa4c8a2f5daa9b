"""Making sure that a partition which is read again holds what it held the first time.

Dask remakes a lost partition from its source. If that had changed meanwhile, a model would silently learn
from two versions of the data. Checksums cover the content and not the dates, since each worker may have
its own copy of a file.
"""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from wekalike.io.cutting import Part
from wekalike.runtime.errors import DataError

_CHUNK_BYTES = 1 << 20
_CHANGED = "changed after the workers began to read it. Leave it alone during the run, and start again."


def part_checksum(part: Part) -> list[int] | None:
    """Return the file's size and the CRC of each of a part's regions, or None if it cannot be read."""
    with suppress(OSError):
        size = os.path.getsize(part.path)
        return [size, *(_crc(part.path, region) for region in part.regions or [range(size)])]
    return None


@contextmanager
def verified(part: Part, checksum: object) -> Iterator[None]:
    """Check a part's bytes once the block has read them. A change also explains any error in the block."""
    try:
        yield
    finally:
        if part_checksum(part) != checksum:
            raise DataError(f"this file {_CHANGED}", part.path)


@contextmanager
def unchanged(paths: Sequence[str]) -> Iterator[None]:
    """Refuse a file that is written to during the block, when the workers take their first checksums."""

    def stamp(path: str) -> tuple[int, int] | None:
        with suppress(OSError):
            status = os.stat(path)
            return status.st_size, status.st_mtime_ns
        return None

    before = [stamp(path) for path in paths]
    yield
    for path, earlier in zip(paths, before, strict=True):
        if stamp(path) != earlier:
            raise DataError(f"this file {_CHANGED}", path)


def frame_checksum(frame: Any) -> int:
    """Return a checksum of a pandas DataFrame's cells."""
    import pandas as pd

    return zlib.crc32(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())


def verify_frame(frame: Any, checksum: int) -> None:
    """Refuse a partition of a Dask DataFrame that came out otherwise when it was computed again."""
    if frame_checksum(frame) != checksum:
        raise DataError(f"the source of the Dask DataFrame {_CHANGED}")


def _crc(path: str, region: range) -> int:
    crc = 0
    with open(path, "rb") as file:
        file.seek(region.start)
        while chunk := file.read(min(_CHUNK_BYTES, region.stop - file.tell())):
            crc = zlib.crc32(chunk, crc)
    return crc
