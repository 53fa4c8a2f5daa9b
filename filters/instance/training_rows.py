"""What the filters share that change the training rows alone."""

from wekalike.base.filter import Filter
from wekalike.data.instances import Instances
from wekalike.runtime import trust


class TrainingRowsFilter(Filter):
    """Chooses, reorders, reweights or adds rows in the first batch. Override `apply_first`."""

    keeps_columns = True

    def apply(self, data: Instances) -> Instances:
        """Pass a later batch, such as test data, unchanged."""
        return data


def warn_if_emptied(step: Filter, before: Instances, after: Instances, remedy: str) -> None:
    """Warn if a filter has left no row of a batch that had some."""
    if len(before) and not len(after):
        trust.warn("no rows left", f"{step.title()} removed all {len(before):,} rows. {remedy}")
