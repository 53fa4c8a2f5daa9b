"""``wekalike explore``."""

import os
from collections.abc import Sequence

from wekalike.base.options import Option, OptionHandler
from wekalike.cli.help import operands_or_help
from wekalike.cli.reading import ReadingFlags
from wekalike.explorer.server import serve
from wekalike.explorer.state.session import new_session
from wekalike.io.options import ReadOptions
from wekalike.runtime.errors import OptionError


class _Names(Option[Sequence[str]]):
    """A flag that is given once for each name."""

    repeatable = True

    def read(self, handler: OptionHandler, texts: Sequence[str], after: Sequence[str]) -> Sequence[str]:
        return tuple(texts)


class Explore(ReadingFlags):
    """Usage: wekalike explore [FILE]

    Opens a page in the browser for looking at data, training and comparing classifiers, and selecting
    attributes. The page reads FILE, the sample sets, uploads, and files under the current folder.
    """

    target = Option("last", "-c", "The class: a name, first, last or a number from 1.", metavar="COLUMN")
    port = Option(0, "-port", "The port on 127.0.0.1. 0 is any free one.", minimum=0, maximum=65535)
    no_browser = Option(False, "-no-browser", "Only print the link.")
    plug_ins = _Names(
        None,  # type: ignore[arg-type]
        "-plugin",
        "Also offer this scheme, such as mine.py:Mine or sklearn.svm.SVC. Give it once for each.",
        metavar="NAME",
    )

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "explore"


def run(argv: list[str]) -> int:
    """Serve the page until Ctrl-C."""
    flags = Explore()
    if (files := operands_or_help(flags, argv)) is None:
        return 0
    if len(files) > 1:
        raise OptionError(f"explore takes at most one file, but got {len(files)}")
    with new_session(flags.plug_ins, list(filter(os.path.isfile, files))) as session:
        if files:
            session.data.open(files[0], ReadOptions(**flags.keywords()), flags.target)
        serve(session, flags.port, not flags.no_browser)
    return 0
