"""Model files, which hold data only.

A file is the line ``wekalike model VERSION``, a line of JSON, the bytes of the arrays, and the CRC-32
of all that.
"""

import json
import re
import zlib
from collections.abc import Sequence
from typing import Any

from wekalike.base.classifier import Classifier
from wekalike.base.records import RecordError
from wekalike.base.scheme import Scheme
from wekalike.io.models.state import UnknownPart
from wekalike.io.models.upgrade import decoder_for
from wekalike.io.models.values import Encoder
from wekalike.runtime.errors import DataError, SchemeError
from wekalike.runtime.files import FilePath, replacing
from wekalike.runtime.version import VERSION

FORMAT = 2
_JAVA_OBJECT = b"\xac\xed"


def check_savable(scheme: Scheme) -> None:
    """Raise a `SchemeError` if a scheme's kind or options already show that it cannot be saved."""
    Encoder().document(scheme.makeCopy())


def save(scheme: Scheme, path: FilePath) -> None:
    """Write a ``scheme``, which is a trained classifier or filter, to ``path``.

    A file that is already there is replaced only once the new one is complete.
    """
    if not isinstance(scheme, Scheme) or scheme.role not in ("classifier", "filter"):
        raise SchemeError(f"save takes a classifier or filter and then a path, not {type(scheme).__name__}")
    scheme.trained_header()
    if isinstance(scheme, Classifier):
        scheme.warn_of_changed_options()
    encoder = Encoder()
    document = json.dumps({"release": VERSION, **encoder.document(scheme)}, separators=(",", ":"))
    with replacing(path) as stream:
        checksum = 0
        for part in (f"wekalike model {FORMAT}\n{document}\n".encode(), *encoder.buffers):
            stream.write(part)
            checksum = zlib.crc32(part, checksum)
        stream.write(checksum.to_bytes(4, "little"))


def load(path: FilePath, classes: Sequence[type] = ()) -> Any:
    """Read the classifier or filter that was saved at ``path``.

    This runs no code from the file, and imports nothing that it names. So a plug-in's class must be
    installed through an entry point, be defined already, or be in ``classes``.
    """
    try:
        with open(path, "rb") as stream:
            first = stream.readline(40)
            version = _format_of(first, path)
            line, rest = stream.readline(), memoryview(stream.read())
    except OSError as error:
        raise DataError(f"cannot read the model: {error.strerror or error}", path) from error
    if zlib.crc32(rest[:-4], zlib.crc32(first + line)).to_bytes(4, "little") != rest[-4:]:
        raise DataError("the model file is damaged or cut short. Copy it again, or train again.", path)
    document: Any = None
    try:
        document = json.loads(line)
        return decoder_for(version)(document, rest[:-4], classes).scheme()
    except UnknownPart as error:
        raise DataError(f"{error} (The file is from wekalike {document.get('release')}.)", path) from None
    except (RecordError, DataError) as error:
        raise DataError(f"the model file is damaged ({error}). Train again.", path) from error
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise DataError(f"the model file is damaged ({error!r:.200}). Train again.", path) from error


def _format_of(first_line: bytes, path: FilePath) -> int:
    found = re.fullmatch(rb"wekalike model (\d+)\r?\n", first_line)
    if first_line.startswith(_JAVA_OBJECT):
        raise DataError("this is a Java object, such as a model from Weka. Train again with wekalike.", path)
    if not found:
        raise DataError("this is not a wekalike model file. Make one with -d or wekalike.save.", path)
    if int(found[1]) > FORMAT:
        raise DataError(
            f"the model file has format {int(found[1])}, and wekalike {VERSION} reads formats up to "
            f"{FORMAT}. Upgrade wekalike.",
            path,
        )
    return int(found[1])
