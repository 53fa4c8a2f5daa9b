"""The files that the page may read: the sample sets, uploads, and those under the starting folder."""

import filecmp
import os
import re
import tempfile
from collections.abc import Sequence
from typing import NamedTuple

from wekalike import datasets
from wekalike.io.partitions import files_in
from wekalike.io.text.sources import located
from wekalike.runtime.confinement import Limits
from wekalike.runtime.errors import DataError

MAX_UPLOAD_MB = 500
MAX_UPLOAD_BYTES = MAX_UPLOAD_MB * 1_000_000
TOO_LARGE = f"An upload may have at most {MAX_UPLOAD_MB} MB. Put a larger file in the Explorer's folder."


class Listing(NamedTuple):
    """The paths of what a folder holds."""

    folders: list[str]
    files: list[str]


class Files:
    """Finds and checks paths. They are relative to the current folder, where the Explorer started.

    ``scratch`` is a private folder for uploads and downloads. ``named`` holds files that the command named.
    """

    def __init__(self, scratch: str, named: Sequence[str] = ()):
        self.scratch = os.path.realpath(scratch)
        self.uploads: list[str] = []
        places = [os.curdir, scratch, *map(str, map(datasets.path, datasets.names())), *named]
        self.limits = Limits(tuple(map(os.path.realpath, places)))

    def checked(self, path: str) -> str:
        """Return a readable file's or Parquet folder's path, spelt so that no command takes it for a flag."""
        self.limits.check_path(path)
        if _is_table_folder(path):
            with located(path):
                for part in files_in(path):  # A link among them may lead out of bounds.
                    self.limits.check_path(part)
        elif not os.path.isfile(path):
            raise DataError("there is no such file", path)
        return os.path.join(os.curdir, path) if path.startswith("-") else path

    def samples(self) -> dict[str, str]:
        """Return the path of each sample set: that of its copy under datasets/, if there is one."""
        paths = {}
        for name in datasets.names():
            own, copy = os.path.realpath(datasets.path(name)), os.path.join("datasets", f"{name}.arff")
            has_copy = self.limits.allows(copy) and os.path.isfile(copy) and filecmp.cmp(own, copy)
            paths[name] = copy if has_copy else own
        return paths

    def listing(self, folder: str) -> Listing:
        """List a folder, without hidden names and without links that lead out of bounds."""
        self.limits.check_path(folder)
        try:
            names = sorted(os.listdir(folder), key=str.casefold)
        except OSError as error:
            raise DataError(f"cannot list the folder: {error.strerror}", folder) from error
        visible = (name for name in names if not name.startswith(".") and name.isprintable())
        paths = list(filter(self.limits.allows, (os.path.normpath(os.path.join(folder, n)) for n in visible)))
        files = [path for path in paths if os.path.isfile(path) or _is_table_folder(path)]
        folders = [path for path in paths if os.path.isdir(path) and not _is_table_folder(path)]
        return Listing(folders, files)

    def new_path(self, name: str) -> str:
        """Return a private path for a file of this name, in a folder of its own."""
        plain = re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", name).lstrip(".-")[-100:] or "file"
        return os.path.join(tempfile.mkdtemp(dir=self.scratch), plain)

    def shown(self, text: str) -> str:
        """Return a text with each private path cut down to its name, which is how the user knows the file."""
        # Python source doubles the backslashes of Windows.
        folder = re.escape(self.scratch).replace(r"\\", r"\\+")
        return re.sub(rf"{folder}[\\/]+\w+[\\/]+", "", text)


def _is_table_folder(path: str) -> bool:
    """Tell whether a folder is named as one table, and so is opened rather than entered."""
    return os.path.normpath(path).lower().endswith(".parquet") and os.path.isdir(path)
