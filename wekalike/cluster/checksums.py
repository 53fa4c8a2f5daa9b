"""Making sure that a partition which is read again holds what it held the first time.

Dask remakes a lost partition from its source. If that had changed meanwhile, a model would silently learn
from two versions of the data. Checksums cover the content and not the dates, since each worker may have
its own copy of a file.
"""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekalike.io.parts import Part
from wekalike.runtime.errors import DataError

_CHUNK_BYTES = 1 << 20
_CHANGED = "changed after the workers began to read it. Leave it alone during the run, and start again."


@dataclass(frozen=True)
class FileRegion:
    """The bytes that a partition is made from: its own, and the file's header before ``header_end``."""

    part: Part
    header_end: int

    def checksum(self) -> list[tuple[int, int]] | None:
        """Return the size and CRC of the file, or of each file in a folder. None if it cannot be read."""
        spans = [(0, None)] if self.part.span is None else [(0, self.header_end), self.part.span]
        with suppress(OSError):
            return [
                (path.stat().st_size, _crc(path, *span)) for path in _files(self.part.path) for span in spans
            ]
        return None

    @contextmanager
    def verified(self, checksum: object) -> Iterator[None]:
        """Check the bytes once the block has read them. A change also explains any error in the block."""
        try:
            yield
        finally:
            if self.checksum() != checksum:
                raise DataError(f"this file {_CHANGED}", self.part.path)


def regions_of(parts: Sequence[Part]) -> list[FileRegion]:
    """Return the region of each part of one file."""
    header_end = min((part.span[0] for part in parts if part.span), default=0)
    return [FileRegion(part, header_end) for part in parts]


@contextmanager
def unchanged(paths: Sequence[str]) -> Iterator[None]:
    """Refuse a file that is written to during the block, when the workers take their first checksums."""

    def stamp(path: str) -> list[tuple[int, int]] | None:
        with suppress(OSError):
            return [(status.st_size, status.st_mtime_ns) for status in map(os.stat, _files(path))]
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


def _files(path: str) -> list[Path]:
    return sorted(filter(Path.is_file, Path(path).rglob("*"))) if os.path.isdir(path) else [Path(path)]


def _crc(path: Path, start: int, end: int | None) -> int:
    crc, end = 0, path.stat().st_size if end is None else end
    with open(path, "rb") as file:
        file.seek(start)
        while chunk := file.read(min(_CHUNK_BYTES, end - file.tell())):
            crc = zlib.crc32(chunk, crc)
    return crc
