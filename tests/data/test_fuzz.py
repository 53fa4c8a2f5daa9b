"""Any option string gives a result or our own error."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from wekalike import OptionError
from wekalike.base.lookup import registry
from wekalike.base.tokens import joinOptions, splitOptions

PIECES = ["--", '"', '\\"', "\\", "", "0", "-1", "1e999", "nan", "9" * 5000, "1_0", "٣", "auto",
          "first-last", "1,", "ZeroR", "Standardize", '"Remove -R 1"', "[0 1; 5 0]",
          "[", "a=2", "=", "\0", "\n", "0.5"]  # fmt: skip


@settings(max_examples=300)
@given(st.text(" \t\n\"\\'a-%\x85", max_size=12))
def test_splitting(text):
    with suppress(OptionError):
        tokens = splitOptions(text)
        assert splitOptions(joinOptions(tokens)) == tokens


@settings(max_examples=500)
@given(st.sampled_from([entry.name for entry in registry.BUILT_IN]), st.data())
def test_setting_options(name, data):
    scheme = registry.create(name)
    flags = [option.flag for option in scheme.listOptions() if option.flag] or ["-x"]
    pairs = data.draw(st.lists(st.tuples(st.sampled_from(flags), st.sampled_from(PIECES)), max_size=3))
    before = scheme.getOptions()
    try:
        scheme.setOptions(" ".join(token for pair in pairs for token in pair))
    except OptionError:
        assert scheme.getOptions() == before
    else:
        twin = registry.create(name)
        twin.setOptions(scheme.getOptions())
        assert twin.getOptions() == scheme.getOptions()
