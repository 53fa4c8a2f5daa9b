"""Several filters as one."""

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.base.scheme import SchemeListOption
from wekalike.data.instances import Instances


class MultiFilter(Filter):
    """Applies several filters in turn. Each learns from the output of the one before."""

    filters = SchemeListOption[Filter](
        "-F", "A filter and its options. Give it once per filter.", role="filter"
    )

    def getCapabilities(self) -> Capabilities:
        """Take what the first filter takes; the others check what reaches them."""
        return self.filters[0].getCapabilities() if self.filters else self.capabilities

    def apply_first(self, data: Instances) -> Instances:
        """Train a fresh copy of each filter, so that one given twice or used elsewhere is not disturbed."""
        self.trained = [step.makeCopy() for step in self.filters]
        for step in self.trained:
            step.setInputFormat(data)
            data = step.process(data)
        return data

    def relation_suffix(self) -> str:
        """Name each filter, and then this one, as Weka does."""
        return "".join(step.relation_suffix() for step in self.filters) + super().relation_suffix()

    def apply(self, data: Instances) -> Instances:
        """Pass a later batch through each filter."""
        for step in self.trained:
            data = step.process(data)
        return data
