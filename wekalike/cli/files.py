"""The files that a command reads and writes, and the check that no output replaces one of the others.

A flag that names a file is declared as an `InputFile` or an `OutputFile`. `check_files` finds those
declarations, so a new flag is checked without being listed anywhere.
"""

from __future__ import annotations

import glob
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias, TypeVar

from wekalike.base.options import Option, OptionHandler
from wekalike.base.ranges import RangeOption
from wekalike.base.scheme import Scheme
from wekalike.base.tokens import splitOptions
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import descriptor_named, is_read_only

T = TypeVar("T")

# A file's device and inode, which all links to it share; or the real path of one that does not exist yet.
_Identity: TypeAlias = tuple[int, int] | str


class InputFile(Option[T]):
    """A flag that names a file, folder or glob that the command reads."""

    def __init__(self, default: T, flag: str, help: str):
        super().__init__(default, flag, help, metavar="FILE")


class OutputFile(Option[T]):
    """A flag that names a file that the command writes. It takes ``-`` only if that is its default."""

    def __init__(self, default: T, flag: str, help: str):
        super().__init__(default, flag, help, metavar="FILE")

    def convert(self, value: Any) -> T:
        """Refuse a value that names no file."""
        if value == "" or (value == "-" and self.default != "-"):
            raise OptionError(f"{self.flag} needs the name of a file, not {value!r}")
        return super().convert(value)


class RequestedFile(NamedTuple):
    """A file to write, and the flag or operand that asked for it."""

    flag: str
    path: str


def check_files(
    *handlers: OptionHandler,
    reads: Iterable[str] = (),
    writes: Iterable[RequestedFile] = (),
    new_folder: str | None = None,
) -> None:
    """Refuse an output that cannot be written, or that is also an input or another output.

    Every command calls this before any work. ``handlers`` are its flags and schemes. ``reads`` and
    ``writes`` add the files that no flag names, such as operands. ``new_folder`` is a folder that the
    command will make if it is not there.
    """
    outputs = [*writes, *(output for handler in handlers for output in _outputs_of(handler))]
    patterns = [*reads, *(pattern for handler in handlers for pattern in _inputs_of(handler))]
    inputs: dict[_Identity, str] = {}
    for path in (path for pattern in patterns for path in _files_at(pattern)):
        if (identity := _identity(sys.stdin if path == "-" else path)) is not None:
            inputs[identity] = f"an input ({path})"

    taken = dict(inputs)
    if (printed_to := _identity(sys.stdout)) is not None:
        if printed_to in inputs:
            raise OptionError(f"standard output goes to {inputs[printed_to]}. Send it to another file.")
        taken[printed_to] = "where standard output goes"
    for flag, path in outputs:
        # A stream that the shell has opened, such as /dev/stdout, is added to, so outputs may share it.
        if path == "-" or (descriptor_named(path) is not None and _identity(path) not in inputs):
            continue
        if os.path.isdir(path):
            raise DataError(f"this is a folder, but {flag} needs the name of a file", path)
        if (identity := _identity(path)) is None:
            continue
        if other_use := taken.get(identity) or _use_as_code(identity):
            raise OptionError(f"{flag} would replace {path}, which is also {other_use}. Choose another name.")
        _check_writable(flag, path, new_folder)
        taken[identity] = f"the file for {flag}"


def _outputs_of(handler: OptionHandler) -> Iterator[RequestedFile]:
    for name, option in handler.declared.items():
        if isinstance(option, OutputFile) and (path := getattr(handler, name)) is not None:
            yield RequestedFile(str(option.flag), path)


def _inputs_of(handler: OptionHandler) -> Iterator[str]:
    """Yield the paths in a handler's options, and in those of every scheme inside it."""
    if isinstance(handler, Scheme):
        yield from handler.files_read()
    for name, option in handler.declared.items():
        value = getattr(handler, name)
        if isinstance(option, InputFile) and value is not None:
            yield value
        elif isinstance(handler, Scheme) and isinstance(value, str):
            yield from _files_in_text(option, value)
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, Scheme):
                yield from _inputs_of(part)


def _files_in_text(option: Option[Any], text: str) -> list[str]:
    """Return the existing files that a scheme's option names.

    A plug-in need not declare which options are files, and a path may be one word of the value, as in
    ``WordsFromFile -stopwords stop.txt``. So any free text that names a file counts as an input.
    """
    if option.choices or isinstance(option, RangeOption):
        return []
    words: Sequence[str] = ()
    with suppress(OptionError):
        words = splitOptions(text)
    return [word for word in (text, *words) if os.path.isfile(word)]


def _files_at(pattern: str) -> Iterator[str]:
    """Yield a file, the files in a folder, or those that match a glob."""
    is_literal = pattern == "-" or os.path.exists(pattern)
    for path in [pattern] if is_literal else glob.glob(pattern, recursive=True):
        yield path
        for folder, _, names in os.walk(path):
            yield from (os.path.join(folder, name) for name in names)


def _identity(place: str | IO[str]) -> _Identity | None:
    """Return what two names of one file have in common, or None for a pipe, a terminal or a device."""
    try:
        status = os.stat(place if isinstance(place, str) else place.fileno())
    except (OSError, ValueError):
        return os.path.realpath(place) if isinstance(place, str) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _use_as_code(identity: _Identity) -> str | None:
    """Describe the loaded Python module that a file is: a plug-in, or anything that one has imported."""
    if isinstance(identity, str):
        return None
    for module in list(sys.modules.values()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and _identity(path) == identity:
            return f"an input (the code in {path})"
    return None


def _check_writable(flag: str, path: str, new_folder: str | None) -> None:
    real = os.path.realpath(path)
    folder = os.path.dirname(real)
    if is_read_only(real):
        raise DataError(f"this file is read-only, so {flag} will not replace it. Choose another name.", path)
    if not os.path.isdir(folder):
        will_be_made = new_folder and Path(new_folder).resolve().is_relative_to(folder)
        if not will_be_made:
            raise DataError(f"cannot write the file for {flag}: its folder does not exist", path)
    elif not os.access(folder, os.W_OK | os.X_OK):
        raise DataError(f"cannot write the file for {flag}: its folder is not writable", path)
