"""Reading a folder of text files, with one subfolder per class, as Weka's TextDirectoryLoader does."""

import io
import os
import re

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense
from wekalike.io import limits
from wekalike.io.text.sources import is_utf8, located
from wekalike.runtime import progress, trust
from wekalike.runtime.errors import DataError
from wekalike.runtime.files import FilePath
from wekalike.runtime.text import listing


def read_text_directory(
    folder: FilePath, *, filenames: bool = False, encoding: str | None = None
) -> Instances:
    """Read each file in the subfolders of ``folder`` as a row: its ``text``, and its subfolder as the class.

    ``filenames`` adds each file's path, as an id. ``encoding`` names the files' encoding, if it is not
    UTF-8. Labels and rows are sorted by name, and names that start with a dot are passed over.
    """
    return read_texts(folder, files_by_label(folder), filenames, encoding)


def files_by_label(folder: FilePath) -> dict[str, list[str]]:
    """Return the absolute paths of the files in each subfolder, and warn of anything else in those."""
    found: dict[str, list[str]] = {}
    others: list[str] = []
    with located(folder):
        for subfolder in filter(os.DirEntry.is_dir, _visible_entries(os.path.abspath(folder))):
            with located(subfolder.path):
                entries = _visible_entries(subfolder.path)
            found[subfolder.name] = [entry.path for entry in entries if entry.is_file()]
            others += [os.path.join(subfolder.name, entry.name) for entry in entries if not entry.is_file()]
        if not any(found.values()):
            raise DataError(
                "no texts were found. The folder needs one subfolder per class, with the text files directly "
                "inside it, as in reviews/good/1.txt"
            )
    if others:
        trust.warn(
            "not read",
            f"Only the files directly inside each class's folder are read, and so not {listing(others)}.",
        )
    return found


def _visible_entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if entry.name[0] != "."), key=lambda entry: entry.name)


def read_texts(
    folder: FilePath, files: dict[str, list[str]], filenames: bool, encoding: str | None
) -> Instances:
    """As `read_text_directory`, for the ``files`` that `files_by_label` found in the folder."""
    codec = "utf-8-sig" if is_utf8(encoding) else str(encoding)
    paths = [path for of_label in files.values() for path in of_label]
    texts = []
    with progress.task("Reading", len(paths)) as advance:
        for path in paths:
            texts.append(_text_of(path, codec))
            advance(1)
    attributes, pools = [Attribute.string("text")], {0: texts}
    if filenames:  # A path holds the name of the class, so no learner may see it.
        attributes.append(Attribute.string("filename").with_role("id"))
        pools[1] = paths
    header = Header([*attributes, Attribute("@@class@@", files)], len(attributes))
    classes = np.repeat(np.arange(len(files)), [len(of_label) for of_label in files.values()])
    cells = np.column_stack([*(np.arange(len(paths), dtype=float) for _ in pools), classes])
    name = re.sub(r"[/\\:]", "_", os.path.abspath(folder))
    return Instances.from_store(name, header, Dense(cells), pools=pools)


def _text_of(path: str, codec: str) -> str:
    with located(path), io.FileIO(path) as file:
        # Each text becomes one line of an ARFF file.
        if os.fstat(file.fileno()).st_size > limits.MAX_LINE_BYTES:
            raise DataError(
                f"the file is larger than the limit of {limits.MAX_LINE_BYTES >> 20} MB for one text. "
                "Split it, or move it out of the folder"
            )
        try:
            return file.readall().decode(codec)
        except UnicodeError:
            raise DataError(
                f"this is not text in {codec.removesuffix('-sig')}. Move it out of the folder, or name the "
                "files' encoding with -charset (encoding= in Python), such as cp1252 or utf-16"
            ) from None
