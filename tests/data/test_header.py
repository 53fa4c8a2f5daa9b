"""Headers, whose plain attributes are only names until asked for."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike import Attribute, DataError
from wekalike.data.header import Header

MAKERS = [
    Attribute,
    Attribute.string,
    Attribute.date,
    lambda name: Attribute(name, weight=2),
    lambda name: Attribute(name, "xyz"),
]


@given(st.lists(st.sampled_from(MAKERS), min_size=1, max_size=8), st.data())
def test_a_selection_equals_the_header_of_those_attributes(makers, draws):
    attributes = [make(f"a{at}") for at, make in enumerate(makers)]
    kept = draws.draw(st.lists(st.integers(0, len(makers) - 1), unique=True))
    expected = [attributes[at] for at in kept]
    selected = pickle.loads(pickle.dumps(Header(attributes, 0).select(kept)))
    assert selected == Header(expected, kept.index(0) if 0 in kept else -1)
    assert list(selected.attributes) == [selected.attribute(at) for at in range(len(kept))] == expected
    assert selected.mask("numeric", "date").tolist() == [each.isNumeric() for each in expected]
    assert selected.label_counts.tolist() == [each.numValues() for each in expected]
    assert selected.weights().tolist() == [each.weight() for each in expected]


def test_headers_differ_by_more_than_names():
    headers = [Header([make("a")]) for make in MAKERS]
    assert [headers.index(header) for header in headers] == list(range(len(MAKERS)))


def test_a_column_cannot_be_selected_twice():
    with pytest.raises(DataError, match="two attributes are named 'a'"):
        Header([Attribute("a")]).select([0, 0])
