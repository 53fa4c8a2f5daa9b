"""Sample data sets. README.md in this folder says where each comes from."""

from pathlib import Path

from wekalike.data.instances import Instances
from wekalike.io.formats import read
from wekalike.runtime.errors import DataError, suggestion

__all__ = ["load", "names", "path"]

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    """Return the names of the sample sets."""
    return sorted(file.stem for file in _FOLDER.glob("*.arff"))


def path(name: str) -> Path:
    """Return the ARFF file of a sample set."""
    known = names()
    if name not in known:
        raise DataError(
            f"there is no sample set named {name!r}.{suggestion(name, known)} The sets: {', '.join(known)}."
        )
    return _FOLDER / f"{name}.arff"


def load(name: str) -> Instances:
    """Read a sample set. Its class is the last attribute."""
    return read(path(name))
