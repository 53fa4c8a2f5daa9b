from hypothesis import given, settings
from hypothesis import strategies as st

from wekalike.runtime.text import printable, table_lines


def test_control_characters_are_spelled_out_and_other_text_is_left_alone():
    assert printable("a\x1b[2J\x9b\r\n\u202e") == r"a\x1b[2J\x9b\r\n\u202e"
    assert printable("é 猫\u00a0\\n") == "é 猫\u00a0\\n"
    assert printable("a\n\tb\x07", keep="\n\t") == "a\n\tb\\x07"


def test_given_widths_never_cut_a_cell():
    rows = [["a", "1234"], ["b"]]
    assert table_lines(rows, widths=[3, 2], gap="", strip=False) == ["a  1234", "b  "]


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.lists(st.text(max_size=6), min_size=3, max_size=3), min_size=1, max_size=5))
def test_the_lines_of_a_table_are_equally_long_whatever_the_cells_hold(rows):
    lines = table_lines(rows, strip=False)
    assert len({len(line) for line in lines}) == 1
    assert len("\n".join(lines).splitlines()) == len(rows)
