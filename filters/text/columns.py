"""Which of the columns that are left out a filter for strings uses."""

from wekalike.base.ranges import left_out_but_named, selection
from wekalike.data.header import Header


def text_taken_up(text: str, header: Header, invert: bool) -> list[int]:
    """Return the free text in the range ``text``, and the other left-out strings that it names one by one.

    Free text is left out only because no learner can use it as it is. Ids and ignored columns stay out.
    """
    in_range = selection(text, header, invert)
    free_text = [at for at in header.left_out() if in_range[at] and header.declared[at].role == "free text"]
    return sorted({*free_text, *left_out_but_named(text, header, invert, "string")})
