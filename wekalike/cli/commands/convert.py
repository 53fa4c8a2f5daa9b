"""``wekalike convert``."""

from wekalike.base.options import Option
from wekalike.cli.files import RequestedFile, check_files
from wekalike.cli.help import operands_or_help
from wekalike.cli.reading import ReadingFlags
from wekalike.cli.writing import decimals_option, output_format_option
from wekalike.data.conversion.columns import are_codes, in_order
from wekalike.data.instances import Instances
from wekalike.data.spelling import respellings
from wekalike.data.statistics.summary import summarize
from wekalike.io import formats
from wekalike.io.csv.values import looks_numeric
from wekalike.io.endings import output_format_of
from wekalike.runtime import trust
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing


class Convert(ReadingFlags):
    """Usage: wekalike convert IN OUT

    Converts between ARFF, CSV, TSV and Parquet, by the files' endings. Add .gz to compress a text format.
    Either file may be - for the standard stream. A warning tells of anything that OUT cannot hold.
    """

    target = Option("last", "-c", "The class, which is nominal if it holds only 0 and 1.", metavar="COLUMN")
    output_format = output_format_option()
    decimals = decimals_option()

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "convert"


def run(argv: list[str]) -> int:
    """Convert one file."""
    flags = Convert()
    if (files := operands_or_help(flags, argv)) is None:
        return 0
    if len(files) != 2:
        raise OptionError(f"convert takes two files, IN and OUT, but got {len(files)}")
    format = output_format_of(files[1], flags.output_format)
    check_files(flags, reads=files[:1], writes=[RequestedFile("OUT", files[1])])
    data = flags.read(files[0], flags.target)
    formats.write(data, files[1], format=format, decimals=flags.decimals)
    if format in ("csv", "tsv") and (notes := _lost_declarations(data)):
        trust.warn(
            "lost in writing", f"{format.upper()} declares no types. When it is read, {'; '.join(notes)}."
        )
    named = [each.name() for each in data.header.attributes if each.role in ("id", "ignored")]
    if named and format != "parquet":
        trust.warn(
            "roles lost in writing",
            f"{format.upper()} cannot mark {listing(named, 3)} as set aside. "
            "Pass -id or -ignore again when it is read.",
        )
    return 0


def _lost_declarations(data: Instances) -> list[str]:
    """Say how the data would come back changed from a file that declares no types."""
    summary = summarize(data)
    reordered, need_nominal, strings = [], [], []
    for column, attribute in enumerate(data.header.attributes):
        counts = summary.label_rows[summary.labels_of(column)]
        used = [label for label, count in zip(attribute.labels, counts, strict=True) if count]
        is_binary_class = column == data.classIndex() and attribute.labels == ("0", "1")
        are_numbers = bool(used) and all(map(looks_numeric, used)) and not are_codes(used)
        if attribute.role != "input":
            continue
        if attribute.isString():
            strings.append(attribute.name())
        elif (are_numbers and not is_binary_class) or respellings(used, counts[counts > 0].astype(int)):
            need_nominal.append(attribute.name())
        elif tuple(in_order(used)) != attribute.labels:
            reordered.append(attribute.name())
    notes = {
        "the labels of {} will be sorted, without any that no row has": reordered,
        "{} will need -as-nominal": need_nominal,
        "{} will need -as-string": strings,
    }
    return [note.format(listing(names, 3)) for note, names in notes.items() if names]
