"""Reading and writing data sets, in the format that the file's name says."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from wekalike.data.conversion.drafts import Draft, finish
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.endings import (
    STATISTICS_FORMATS,
    format_of,
    output_format_of,
    refuse_binary,
    usual_delimiter,
)
from wekalike.io.options import ReadOptions, Request, Target
from wekalike.io.text.sources import Place, located, name_of, path_of
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import replacing

if TYPE_CHECKING:
    from wekalike.io.csv.writer import CsvLayout


__all__ = [
    "declared_as_asked",
    "format_of",
    "read",
    "read_as",
    "read_draft",
    "warn_of_losses",
    "write",
    "write_as",
]


def read(source: Place, *, target: Target = -1, like: Header | None = None, **options: Any) -> Instances:
    """Read a data set from a path, a stream, or ``"-"`` for standard input.

    It may be ARFF, CSV, TSV, a text table, a Parquet file or folder, a workbook, or SPSS, Stata or SAS data.

    ``target`` is the class: a name, a position from 0, or None. By default it is the last attribute in use.
    ``like`` is the header of the training data: it gives the default class, the roles, and the types of
    columns that do not declare theirs. The other keywords are those of `ReadOptions`, such as ``id``,
    ``ignore``, ``weights``, ``sheet`` and ``encoding``.

    The format goes by the ending of ``source``, unless an option names it.
    """
    return read_as(source, Request(ReadOptions(**options), target, like))


def read_as(source: Place, request: Request) -> Instances:
    """As `read`, with the options already checked."""
    draft = read_draft(source, request)
    # A test file takes its roles and spellings from the training data.
    return finish(draft, name_of(source)) if request.like is None and draft.guesses else draft.data


def read_draft(source: Place, request: Request) -> Draft[Instances]:
    """Read a file, and leave the choices that depend on all the rows to the caller."""
    format = format_of(source, request.options.format)
    with located(source):
        if format == "parquet":
            from wekalike.io.parquet import read_parquet

            draft = read_parquet(source, request)
        elif format == "workbook":
            from wekalike.io.foreign.workbooks import read_workbook

            draft = read_workbook(source, request)
        elif format in STATISTICS_FORMATS:
            from wekalike.io.foreign.statistics import read_statistics_file

            draft = read_statistics_file(source, request, format)
        else:
            draft = _read_text(source, request, format)
        draft.data = request.with_roles(draft.data)
    return draft


def _read_text(source: Place, request: Request, format: str) -> Draft[Instances]:
    try:
        if format == "arff":
            from wekalike.io.arff.reader import read_arff, read_arff_span

            if request.span is None:
                data = read_arff(source, request.options.encoding)
            else:
                data = read_arff_span(name_of(source), request.span.start, request.span.end)
            return Draft(declared_as_asked(data, request))
        from wekalike.io.csv.reader import read_csv

        return read_csv(source, request, usual_delimiter(source, format))
    except DataError:
        if request.options.encoding is None:
            refuse_binary(source)
        raise


def declared_as_asked(data: Instances, request: Request) -> Instances:
    """Return ARFF data with its class set. Refuse options that ask for other types than it declares."""
    header = data.header
    if request.like is None:
        for column, kind in request.named_kinds(header).items():
            if header.attribute(column).kind != kind:
                raise DataError(
                    f"ARFF declares its own types, so {header.names[column]!r} cannot be read as "
                    f"{kind}. Edit the header, or use a filter such as NumericToNominal"
                )
    return data.derive(header.with_class(request.class_of(header)))


def write(
    data: Instances, destination: Place, *, format: str | None = None, decimals: int | None = None
) -> None:
    """Write ``data`` to a ``destination``: a path, a stream, or ``"-"`` for standard output.

    A file is written whole or not at all. Its ``format`` goes by its ending, unless you name one. Numbers
    read back unchanged, unless ``decimals`` rounds them in a text format. A `TrustWarning` tells of weights
    or bags that the format cannot hold.
    """
    write_as(data, destination, output_format_of(destination, format), decimals)


def write_as(
    data: Instances, destination: Place, format: str, decimals: int | None, layout: "CsvLayout | None" = None
) -> None:
    """As `write`, in one of the `FORMATS`. ``layout`` replaces the usual one of CSV or TSV."""
    if not isinstance(data, Instances):
        raise DataError(
            f"only Instances can be written, not {type(data).__name__}: use Instances.from_pandas"
        )
    if decimals is not None and not 0 <= decimals <= 1000:
        raise OptionError(f"decimals must be from 0 to 1000, not {decimals}")
    if format == "arff":
        from wekalike.io.arff.writer import arff_bytes

        blocks = arff_bytes(data, decimals)
    elif format == "parquet":
        from wekalike.io.parquet import parquet_bytes

        blocks = parquet_bytes(data)
    else:
        from wekalike.io.csv.writer import CsvLayout, csv_bytes

        blocks = csv_bytes(data, layout or CsvLayout("\t" if format == "tsv" else ","), decimals)
    _send(blocks, destination)
    if format != "arff":
        warn_of_losses(data, "Parquet" if format == "parquet" else format.upper())


def warn_of_losses(data: Instances, form: str) -> None:
    """Tell of whatever the data has that a form other than ARFF cannot hold."""
    attributes = data.header.attributes
    losses = {
        "the row weights": (data.weights != 1).any(),
        "the attribute weights": form != "Parquet" and any(each.weight() != 1 for each in attributes),
        "bags, which were written as text": data.header.mask("relational").any(),
    }
    if lost := [loss for loss, happens in losses.items() if happens]:
        trust.warn("lost in writing", f"{form} cannot hold {' or '.join(lost)}. ARFF can.")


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
