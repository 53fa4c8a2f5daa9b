"""Turning labels into free text."""

from collections.abc import Iterable

from wekalike.base.filter import Filter
from wekalike.base.ranges import RangeOption, left_out_but_named, selection
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances


class NominalToString(Filter):
    """Makes string attributes of nominal ones, the class included.

    Unlike in Weka, a later batch may have new labels. An id or ignored column is converted only if the
    range names it, and keeps its role.

    >>> import wekalike
    >>> weather, as_text = wekalike.read("datasets/weather.nominal.arff"), NominalToString(attributes=1)
    >>> as_text.setInputFormat(weather)
    >>> as_text.process(weather).attribute(0)
    <Attribute outlook string>
    """

    keeps_columns = True

    attributes = RangeOption("last", "-C", "The attributes to convert, the class included.")

    def input_header(self, header: Header) -> Header:
        """Ask for strings. Matching each batch to this header converts it, and so loses no new label."""
        is_chosen = selection(self.attributes, header)
        is_chosen[header.left_out()] = False
        if self.attributes != NominalToString.attributes.default:
            is_chosen[left_out_but_named(self.attributes, header, False, "nominal")] = True
        return with_strings(header, is_chosen.nonzero()[0].tolist())

    def apply(self, data: Instances) -> Instances:
        """Pass on the rows, which matching has converted."""
        return data


def with_strings(header: Header, columns: Iterable[int]) -> Header:
    """Return ``header`` with string attributes in place of the nominal ones among ``columns``."""
    nominal = (header.attribute(at) for at in columns if header.mask("nominal")[at])
    strings = {
        old.index(): Attribute.string(old.name(), weight=old.weight()).with_role(old.role) for old in nominal
    }
    return header.replacing(strings) if strings else header
