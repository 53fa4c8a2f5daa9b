"""A new attribute from a formula."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.records import RecordError, record, require
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.filters.derived.appending import extended, with_columns
from wekalike.filters.derived.expressions import Expression
from wekalike.filters.text.to_string import with_strings
from wekalike.runtime import trust
from wekalike.runtime.errors import CapabilityError, OptionError


@record("added-expression", version=1)
@dataclass(frozen=True)
class AddedExpression:
    """The output's ``header``, and the ``text`` of the expression for its last attribute."""

    header: Header
    text: str

    @cached_property
    def expression(self) -> Expression:
        """The parsed text."""
        return Expression(self.text)

    def check(self, header: Header) -> None:
        """Require an expression that suits the input's ``header``, and one more output column."""
        require(self.header.names[:-1] == header.names, "the output's columns are not the input's")
        try:
            self.expression.evaluate(Instances.empty("", header))
        except OptionError as error:
            raise RecordError(str(error)) from None


class AddExpression(Filter):
    """Adds a numeric attribute at the end, computed from the others by a formula such as a1^2/log(a3).

    a1 is the first attribute. Unlike in Weka, a name without spaces or signs works too. There are
    + - * / ^, the functions abs, ceil, cos, exp, floor, log, pow, rint, sin, sqrt and tan, and
    ifelse(CONDITION, X, Y). A condition uses = < <= > >=, and, or, not, ismissing(a1), a2 is 'label' and
    a2 regexp 'pattern'. A row that lacks a value that the formula reads gets a missing result.

    >>> import wekalike
    >>> iris, area = wekalike.read("datasets/iris.arff"), AddExpression(expression="a3*a4", name="area")
    >>> area.setInputFormat(iris)
    >>> area.process(iris).attributeToDoubleArray("area")[:2].round(2).tolist()
    [0.28, 0.28]
    """

    expression = Option("a1^2", "-E", "The formula.")
    name = Option("expression", "-N", "The new attribute's name. The default stands for the formula itself.")

    learned: AddedExpression

    def input_header(self, header: Header) -> Header:
        """Take the ids and free text that the formula reads as strings, since later batches have others."""
        read = Expression(self.expression).columns(header)
        return with_strings(header, set(read) & set(header.left_out()))

    def learn(self, data: Instances) -> None:
        """Name the new attribute."""
        header = data.header
        name = self.expression if self.name == AddExpression.name.default else self.name
        if name in header.positions:
            raise OptionError(
                f"AddExpression: there is an attribute {name!r} already. Choose a name with -N."
            )
        self.learned = AddedExpression(extended(header, [Attribute(name)]), self.expression)
        for column in self.learned.expression.columns(header):
            is_blanked = header.attribute(column).role in ("id", "ignored") and data.pools.get(column) == []
            if is_blanked and len(data):
                raise CapabilityError(
                    f"AddExpression reads {header.names[column]!r}, which has no values here. Inside a "
                    "classifier, no filter can use a column that -id or -ignore names."
                )

    def passes_on_class(self) -> bool:
        """Tell whether the formula reads the class."""
        header = self.trained_header()
        return header.class_index in self.learned.expression.columns(header)

    def apply(self, data: Instances) -> Instances:
        """Compute the formula for each row."""
        values = self.learned.expression.evaluate(data)
        if len(infinite := np.flatnonzero(np.isinf(values))):
            trust.warn(
                "infinite values",
                f"AddExpression made {self.learned.header.names[-1]!r} infinite in {len(infinite):,} of "
                f"{len(data):,} rows, first in row {infinite[0] + 1}, as a division by 0 or log(0) does. "
                "Few learners take that: guard the formula with ifelse.",
            )
        return with_columns(data, self.learned.header, values[:, None])
