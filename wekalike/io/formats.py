"""Reading and writing data sets, in the format that the file's name says."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from wekalike.core.errors import DataError, OptionError
from wekalike.core.files import replacing
from wekalike.core.header import Column, Header
from wekalike.core.instances import Instances
from wekalike.io.options import FORMATS, ReadOptions
from wekalike.io.sources import Place, located, name_of, path_of

# A column, a function that picks one from the file's attributes, -1 for the usual one, or None for no class.
Target: TypeAlias = Column | Callable[[Header], int] | None

_ENDINGS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".parquet": "parquet", ".pq": "parquet"}
_FOREIGN = (".xls", ".xlsx", ".ods", ".xrff", ".json", ".libsvm", ".bsi", ".zip", ".bz2", ".xz")


def read(source: Place, *, target: Target = -1, like: Header | None = None, **options: Any) -> Instances:
    """Read ARFF, CSV, TSV or Parquet from a path, a stream, or ``"-"`` for standard input.

    ``target`` is the class: a name, a position from 0, or None. By default it is the last attribute.
    ``like`` is the header of the training data: it gives the default class, and the types of columns
    that do not declare theirs. The other keywords, such as ``encoding``, are those of `ReadOptions`.
    """
    settings = ReadOptions(**options)

    def class_of(header: Header) -> int | None:
        if callable(target):
            return target(header)
        if target != -1:
            return None if target is None else header.position(target)
        if like is None:
            return len(header) - 1
        return header.positions.get(like.names[like.class_index]) if like.class_index >= 0 else None

    with located(source):
        from wekalike.io.arff_reader import read_arff

        data = read_arff(source, settings.encoding)
        data.header = data.header.with_class(class_of(data.header))
        return data


def write(
    data: Instances, destination: Place, *, format: str | None = None, decimals: int | None = None
) -> None:
    """Write to a path (whole or not at all), a stream, or ``"-"`` for standard output.

    Numbers read back unchanged, unless ``decimals`` rounds them. A `TrustWarning` tells of anything that
    the format cannot hold.
    """
    from wekalike.io.arff_writer import arff_bytes

    _send(arff_bytes(data, decimals), destination)


def format_of(place: Place, named: str | None = None) -> str:
    """Return the format that is named, or else the one that goes with the file's ending, or else ARFF."""
    if named is not None:
        if named not in FORMATS:
            raise OptionError(f"the format must be one of {', '.join(FORMATS)}, not {named!r}")
        return named
    ending = os.path.splitext(name_of(place).lower().removesuffix(".gz"))[1]
    if ending in _FOREIGN:
        raise DataError(f"{ending} files are not supported: use ARFF, CSV, TSV or Parquet", name_of(place))
    return _ENDINGS.get(ending, "arff")


def _send(blocks: Iterable[bytes], destination: Place) -> None:
    path = path_of(destination)
    try:
        if path is not None:
            with replacing(path) as file:
                file.writelines(_zipped(blocks) if path.lower().endswith(".gz") else blocks)
            return
        stream: Any = destination
        if destination == "-":
            sys.stdout.flush()
            stream = getattr(sys.stdout, "buffer", sys.stdout)
        for block in blocks:
            stream.write(block.decode() if isinstance(stream, io.TextIOBase) else block)
        stream.flush()
    except UnicodeError as error:
        raise DataError(f"the data cannot be written as text: {error}", path) from None


def _zipped(blocks: Iterable[bytes]) -> Iterator[bytes]:
    import zlib

    packer = zlib.compressobj(wbits=31)
    yield from map(packer.compress, blocks)
    yield packer.flush()
