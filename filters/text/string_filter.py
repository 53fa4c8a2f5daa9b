"""What the filters for strings share: which columns they take as text."""

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, left_out_but_named, selection
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header


class StringFilter(Filter):
    """A filter for the strings in a range, and for the free text there.

    Free text is left out only because no learner can use it as it is. Ids and ignored columns stay out,
    unless the range names them.
    """

    attributes: RangeOption
    invert: Option[bool]

    def taken_up(self, header: Header) -> list[int]:
        """Take up the free text in the range, and the other left-out text that it names one by one."""
        in_range = selection(self.attributes, header, self.invert)
        free_text = [
            at for at in header.left_out() if in_range[at] and header.declared[at].role == "free text"
        ]
        named = left_out_but_named(self.attributes, header, self.invert, "string", "nominal")
        return sorted({*free_text, *named})

    def input_header(self, header: Header) -> Header:
        """Make a string input of each column that is taken up. A reader gives a CSV file's text as labels."""
        strings = {
            at: Attribute.string(header.names[at], weight=header.attribute(at).weight())
            for at in self.taken_up(header)
        }
        return header.replacing(strings) if strings else header
