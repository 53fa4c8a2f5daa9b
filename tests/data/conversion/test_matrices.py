import numpy as np
import pytest

from wekalike import Attribute, DataError, Instances, TrustWarning

from files_support import values


def test_masked_cells_are_missing():
    cells = np.ma.masked_equal([[1], [-999]], -999)
    assert values(Instances.from_numpy(cells, [Attribute("x")])) == [[1], [None]]


@pytest.mark.parametrize("unit", ["D", "ns"])
def test_dates_become_milliseconds(unit):
    cells = np.array([["1970-01-02"], ["NaT"]], dtype=f"datetime64[{unit}]")
    assert values(Instances.from_numpy(cells, [Attribute.date("day")])) == [[86_400_000], [None]]


def test_values_that_a_float_cannot_hold():
    with pytest.warns(TrustWarning, match="lose their last digits"):
        Instances.from_numpy(np.array([[2**53 + 1]]), [Attribute("x")])
    for cell, cause in [(1j, "complex"), ("word", "must hold numbers")]:
        with pytest.raises(DataError, match=cause):
            Instances.from_numpy(np.array([[cell]]), [Attribute("x")])
