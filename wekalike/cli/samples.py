"""``wekalike samples``."""

from pathlib import Path

from wekalike import datasets
from wekalike.cli.help import asks_for_help, describe
from wekalike.core.errors import DataError, OptionError
from wekalike.core.files import replacing
from wekalike.core.options import OptionHandler, parse_flags


class Samples(OptionHandler):
    """Usage: wekalike samples [FOLDER]

    Copies the sample data sets and their credits to FOLDER. The default is "datasets", where the docs'
    examples look for them. A file that is already there is left as it is.
    """


def run(argv: list[str]) -> int:
    """Copy the files that the folder lacks."""
    if asks_for_help(argv):
        print(describe(Samples()))
        return 0
    folders: list[str] = []
    parse_flags(argv, [Samples()], folders)
    if len(folders) > 1:
        raise OptionError(f"samples takes one folder, but got {len(folders)}")
    folder = Path(folders[0] if folders else "datasets")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"cannot make the folder: {error.strerror}. Name another.", folder) from error
    sources = list(map(datasets.path, datasets.names()))
    for source in [*sources, sources[0].with_name("README.md")]:
        target = folder / source.name
        if target.exists():
            print(f"{target} is already there, and was left as it is")
            continue
        with replacing(target) as stream:
            stream.write(source.read_bytes())
        print(target)
    return 0
