"""Making folders, and writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

from wekalike.runtime.errors import DataError

FilePath: TypeAlias = str | os.PathLike[str]


def make_folder(path: FilePath, title: str = "folder") -> None:
    """Make a folder and its parents, unless it is there. ``title`` is what a message calls it."""
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise DataError(f"cannot make the {title}: {error.strerror}. Name another.", path) from error


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Yield a stream whose bytes take the place of ``path`` once the block ends without an error."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device cannot be replaced.
            with open(path, "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        draft = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.part")
        try:
            with open(draft, "xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(draft, target)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)
    except OSError as error:
        raise DataError(f"cannot write the file: {error.strerror or error}", path) from error
