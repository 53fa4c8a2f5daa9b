import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike import Classifier, Option, OptionError
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import joinOptions, splitOptions
from wekalike.data.ranges import columns_of
from wekalike.filters import MultiFilter
from wekalike.java.numbers import fixed, java_double, trimmed

from support import sample


class Knobs(Classifier):
    k = Option(3, "-K", "A count.", minimum=1)
    shift = Option(0.5, "-R", "A number.", choices=["auto"])
    scaled = Option(True, "-S", "Do not scale.")
    mode = Option("a", "-mode", "A word.", choices=["a", "b"], quiet=True)

    def buildClassifier(self, data):
        self.seen = [*getattr(self, "seen", []), len(data)]


def test_one_declaration_gives_keyword_flag_and_printing():
    knobs = Knobs(k=5, scaled=False)
    assert knobs.getOptions() == ["-K", "5", "-R", "0.5", "-S"]
    knobs.setOptions("-R -1e-8 -mode b -batch-size 100")
    assert repr(knobs) == "Knobs(k=3, shift=-1e-08, scaled=True, mode='b')"
    assert knobs.makeCopy().getOptions() == ["-K", "3", "-R", "-1.0E-8", "-mode", "b"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-K 0", r"k \(-K\) must be a whole number that is at least 1, not '0'"),
        ("-R 1 -K 1.5", "whole number"),
        ("-R nan", "a number, or 'auto'"),
        ("-mode c", "'a' or 'b'"),
        ("-K", "needs a value"),
        ("-K 1 -K 2", "twice"),
        ("-mod a", "Did you mean '-mode'"),
        ("-- -K 1", "nothing after"),
        ('-mode "a', "not closed"),
    ],
)
def test_bad_options_are_named_and_change_nothing(options, message):
    knobs = Knobs(k=7)
    with pytest.raises(OptionError, match=message):
        knobs.setOptions(options)
    assert knobs.option_values() == Knobs(k=7).option_values()


@pytest.mark.parametrize("keywords", [{"k": True}, {"k": "3"}, {"k": None}, {"scaled": "no"}, {"kk": 1}])
def test_bad_keywords(keywords):
    with pytest.raises(OptionError):
        Knobs(**keywords)


def test_a_copy_keeps_what_was_set_up_but_nothing_learned():
    knobs = Knobs()
    knobs.table = {"a": 1}
    knobs.buildClassifier(sample("iris"))
    knobs.k = 9
    twin = knobs.makeCopy()
    assert (twin.table, twin.k, twin.header, hasattr(twin, "seen")) == ({"a": 1}, 9, None, False)


@given(st.lists(st.text()))
def test_joined_tokens_split_back(tokens):
    assert splitOptions(joinOptions(tokens)) == tokens


def test_nested_specs_round_trip_up_to_a_limit():
    nested = MultiFilter(filters=["Remove -R 1,2", MultiFilter(filters=['Remove -R "a b"'])])
    assert from_spec(nested.spec()).filters[1].filters[0].attributes == "a b"
    with pytest.raises(OptionError, match="nested more than 20"):
        from_spec("FilteredClassifier " + "-W FilteredClassifier -- " * 25)


def test_ranges():
    header = sample("labor").header
    assert columns_of("4-2, LAST,first,2,wage-increase-first-year", header) == [1, 2, 3, 16, 0]
    for wrong in ("0", "18", "2-", "durration"):
        with pytest.raises(OptionError, match="not an attribute"):
            columns_of(wrong, header)


def test_numbers_are_written_as_weka_writes_them():
    assert [trimmed(value, 4) for value in (0.03125, 0.00015, -1e-9, 100, float("nan"))] == [
        "0.0313",
        "0.0001",
        "-0",
        "100",
        "?",
    ]
    assert [fixed(value, 0) for value in (0.5, 2.5, -2.5)] == ["1", "3", "-3"]
    assert [java_double(value) for value in (1, 1e-8, 0.001, 1.5e7)] == ["1.0", "1.0E-8", "0.001", "1.5E7"]
