"""``wekalike samples``."""

import os
from pathlib import Path

from wekalike import datasets
from wekalike.base.options import OptionHandler
from wekalike.cli.help import operands_or_help
from wekalike.runtime.errors import OptionError
from wekalike.runtime.files import make_folder, replacing


class Samples(OptionHandler):
    """Usage: wekalike samples [FOLDER]

    Copies the sample data sets and their credits to FOLDER. The default is "datasets", where the docs'
    examples look for them. A file that is already there is left as it is.
    """


def run(argv: list[str]) -> int:
    """Copy the files that the folder lacks."""
    if (folders := operands_or_help(Samples(), argv)) is None:
        return 0
    if len(folders) > 1:
        raise OptionError(f"samples takes one folder, but got {len(folders)}")
    folder = Path(folders[0] if folders else "datasets")
    make_folder(folder)
    sources = list(map(datasets.path, datasets.names()))
    for source in [*sources, sources[0].with_name("README.md")]:
        target = folder / source.name
        if os.path.lexists(target):
            print(f"{target} is already there, and was left as it is")
            continue
        with replacing(target) as stream:
            stream.write(source.read_bytes())
        print(target)
    return 0
