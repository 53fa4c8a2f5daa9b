"""A run of any kind, and the list in which a page keeps its runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from wekalike.explorer.state.dataset import Repeat
from wekalike.explorer.state.tasks import Task, Work, Workers

if TYPE_CHECKING:
    from wekalike.report.layout import Page


class Findings(NamedTuple):
    """A run's report in Weka's layout, its warnings, how to repeat it, and its outcome in a few words."""

    text: str
    cautions: Sequence[str]
    repeat: Repeat
    headline: str


@dataclass(eq=False)
class Run:
    """What was started, and the parts of its result that have arrived.

    ``name`` is that of the scheme, ``about`` names the data and the test, and ``settings`` the options.
    """

    name: str
    about: str
    settings: str = ""
    number: int = 0
    task: Task = field(default_factory=lambda: Task("Starting"))
    findings: Findings | None = None
    page: Page | None = None
    view: dict[str, Any] = field(default_factory=dict)  # Where in the result the user is looking.

    def receive(self, news: Any) -> None:
        """Keep a part of the result."""
        if isinstance(news, Findings):
            self.findings = news
        else:
            self.page = news

    @property
    def title(self) -> str:
        """The run's number and name."""
        return f"{self.number}. {self.name}"

    @property
    def outcome(self) -> str:
        """The headline of the result or, without one, what became of the run."""
        return self.findings.headline if self.findings else self.task.status


R = TypeVar("R", bound=Run)


class RunList(Generic[R]):
    """Runs, oldest first, and the one that is ``shown``."""

    def __init__(self, workers: Workers):
        self._workers, self._count = workers, 0
        self.all: list[R] = []
        self.shown: R | None = None

    def start(self, run: R, work: Work) -> R:
        """Number a run, begin its work, and show it."""
        self._count += 1
        run.number, run.task = self._count, self._workers.start("Starting", work, run.receive)
        self.all.append(run)
        self.shown = run
        return run

    def show(self, number: int) -> None:
        """Show the run with this number."""
        self.shown = next((run for run in self.all if run.number == number), self.shown)

    def remove(self, run: R) -> None:
        """Stop a run if need be, and forget it."""
        run.task.stop()
        self.all = [each for each in self.all if each is not run]
        if self.shown is run:
            self.shown = self.all[-1] if self.all else None
