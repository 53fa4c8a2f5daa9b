"""All that the Explorer knows. It lives in the server, so a page that is loaded again finds it unchanged."""

from __future__ import annotations

import functools
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from wekalike.base.filter import Filter
from wekalike.base.scheme import from_spec
from wekalike.explorer.state.catalogue import Catalogue
from wekalike.explorer.state.classifying import Classifying
from wekalike.explorer.state.dataset import DataState
from wekalike.explorer.state.experimenting import Experimenting
from wekalike.explorer.state.files import Files
from wekalike.explorer.state.selecting import Selecting
from wekalike.explorer.state.settings import Settings
from wekalike.explorer.state.tasks import Workers
from wekalike.io.options import ReadOptions
from wekalike.runtime import confinement

_SECONDS_FOR_THE_PAGE = 2
_SLOW_IMPORTS = ("wekalike.explorer.state.classifying", "numba", "pandas", "matplotlib.figure")


class Session:
    """The state of each page. ``view`` holds where the user is looking, such as the open tabs."""

    def __init__(self, files: Files, catalogue: Catalogue, workers: Workers):
        self.files, self.catalogue, self.workers = files, catalogue, workers
        self.reading = Settings(ReadOptions())
        self.data = DataState(files, workers)
        self.classifying = Classifying(files, workers, self.data)
        self.selecting = Selecting(files, workers, self.data)
        self.experimenting = Experimenting(files, workers, self.data)
        self.view: dict[str, Any] = {}

    def warm_up(self) -> None:
        """Once the page is up and any file is read, have a worker import what the first run will need."""
        time.sleep(_SECONDS_FOR_THE_PAGE)
        if self.data.task is not None:
            self.data.task.ended.wait()
        self.workers.prepare(_SLOW_IMPORTS)

    @functools.cached_property
    def filter(self) -> Settings[Filter]:
        """The filter that the Data page would apply next."""
        return Settings(from_spec("Discretize"))


@contextmanager
def new_session(plug_ins: Sequence[str] = (), named_files: Sequence[str] = ()) -> Iterator[Session]:
    """Yield a session in the current folder, and confine this process to it. Its files go when it ends.

    ``plug_ins`` names schemes to import, and ``named_files`` are readable wherever they lie.
    """
    catalogue = Catalogue(plug_ins)
    with tempfile.TemporaryDirectory(prefix="wekalike-", ignore_cleanup_errors=True) as scratch:
        files = Files(scratch, named_files)
        limits = files.limits._replace(plug_ins=catalogue.importable)
        with closing(Workers(limits, plug_ins)) as workers, confinement.confined(limits):
            yield Session(files, catalogue, workers)
