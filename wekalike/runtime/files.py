"""Making folders, and writing a file whole or not at all."""

import errno
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

from wekalike.runtime.errors import DataError

FilePath: TypeAlias = str | os.PathLike[str]

# Linux follows no longer chain of symbolic links.
_MAX_LINKS = 40


def make_folder(path: FilePath, title: str = "folder") -> None:
    """Make a folder and its parents, unless it is there. ``title`` is what a message calls it."""
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise DataError(f"cannot make the {title}: {error.strerror}. Name another.", path) from error


def is_read_only(path: FilePath) -> bool:
    """Tell whether a file exists and is protected from writing. The mark counts for root too."""
    return os.path.isfile(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222)


def descriptor_named(path: FilePath) -> int | None:
    """Return the open file descriptor that a name such as /dev/stdout or /dev/fd/3 stands for."""
    path = os.path.abspath(path)
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Yield a stream whose bytes take the place of ``path`` once the block ends without an error.

    A read-only file is refused. A pipe, a device or a name such as /dev/stdout is written to directly.
    """
    try:
        if (descriptor := descriptor_named(path)) is not None:
            # Opening the name again would empty a log that the shell had opened for appending.
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                yield stream
            return
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:
                yield stream
            return
        if is_read_only(path):  # Renaming over it would succeed, since that asks only the folder.
            raise PermissionError(errno.EACCES, "it is read-only. Name another, or make it writable.")
        target = os.path.realpath(path)
        draft = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.part")
        with _removed_afterwards(draft):
            with open(draft, "xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(draft, target)
    except OSError as error:
        raise DataError(f"cannot write the file: {error.strerror or error}", path) from error


@contextmanager
def _removed_afterwards(path: str) -> Iterator[None]:
    """Remove a file, if it is there, when the block ends or when SIGTERM ends the process inside it."""

    def remove() -> None:
        with suppress(FileNotFoundError):
            os.unlink(path)

    def terminate(number: int, frame: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # By default, SIGTERM ends Python without running any ``finally``. A program's own handler stays.
    is_main_thread = threading.current_thread() is threading.main_thread()  # Only that may handle signals.
    handles_sigterm = is_main_thread and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if handles_sigterm:
        signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        remove()
        if handles_sigterm:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
