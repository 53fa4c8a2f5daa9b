import pytest

from command_support import command, succeeds
from support import REFERENCE, sample_path

TEXT = """\
Relation:   weather
Rows:       14
Attributes: 5

#  Attribute    Type     Missing  Values
1  outlook      nominal        0  sunny (5), overcast (4), rainy (5)
2  temperature  numeric        0  64 to 85, mean 73.5714
3  humidity     numeric        0  65 to 96, mean 81.6429
4  windy        nominal        0  TRUE (6), FALSE (8)
5  play         nominal        0  yes (9), no (5)

Class: play (nominal)
  yes  9  64.3%
  no   5  35.7%
"""


def test_the_description():
    assert succeeds(["info", sample_path("weather.numeric")]).out == TEXT
    out = succeeds("info - -c outlook -labels 2", sample_path("weather.numeric").read_text()).out
    assert "sunny (5), rainy (5) and 1 more" in out
    assert "Class: outlook" in out


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sparse_defaults", "1970-01-01 to 2021-06-30"),
        ("sparse_string_left_out", "2 (50.0%)  2 distinct"),
        ("relational_bags", "bags of 1 to 3 rows"),
        ("row_weights", "against  2  64.5%\nThe shares are by weight."),
        ("no_rows", "Rows:       0"),
        ("number_forms", "-inf to inf\n"),
    ],
)
def test_every_kind_of_attribute(name, expected):
    assert expected in succeeds(["info", REFERENCE / "arff" / f"{name}.arff"]).out


def test_usage():
    assert command("info").status == 2
    assert "-encoding" in succeeds("info -h").out


def test_roles_are_shown():
    out = succeeds(["info", REFERENCE / "faults" / "customers.csv", "-ignore", "x"]).out
    assert "nominal (guessed id)        0  200 distinct" in out
    assert "numeric (ignored)" in out
