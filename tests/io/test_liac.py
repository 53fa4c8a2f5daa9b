import arff
import pytest

from wekalike import Attribute, DataError, Instances
from wekalike.io.liac import from_liac, to_liac

from files_support import contents, parse, sparsely, written
from support import sample

TEXTS = Instances(
    "r", [Attribute.string("s"), Attribute("x"), Attribute("c", "ab")], [["t u", 0, "a"], [None, 2, "b"]]
)


@pytest.mark.parametrize("data", [sample("labor"), sparsely(sample("labor")), TEXTS, sparsely(TEXTS)])
def test_both_ways_through_liac_arff(data):
    assert contents(parse(arff.dumps(to_liac(data)))) == contents(data)
    copy = from_liac(
        arff.loads(written(data).decode(), return_type=arff.LOD if data.is_sparse else arff.DENSE)
    )
    assert (contents(copy), copy.is_sparse) == (contents(data), data.is_sparse)


def test_dates_are_refused():
    with pytest.raises(DataError, match="no dates"):
        to_liac(Instances("r", [Attribute.date("d")]))
