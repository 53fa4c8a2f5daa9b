import dataclasses
from typing import Literal

import numpy as np
import pytest
from numpy.typing import NDArray

from wekalike import Attribute, Classifier, Instances, SchemeError, storable
from wekalike.base.records import RecordError, record, require_indices, require_shape, require_type
from wekalike.base.scheme import from_spec
from wekalike.classifiers import ZeroR
from wekalike.filters import Center
from wekalike.runtime.arrays import Bools, Floats, Ints


@pytest.mark.parametrize(
    ("annotation", "right", "wrong"),
    [
        (int, np.int32(1), True),
        (int, 1, 1.0),
        (float, 1, "1"),
        (bool, np.True_, 1),
        (Floats, np.ones(2), np.ones(2, dtype=np.float32)),
        (Floats, np.ones(2), np.ones(2, dtype=np.dtype(float).newbyteorder())),
        (Ints, np.ones(2, dtype=np.int8), np.ones(2)),
        (Bools, np.ones(2, dtype=bool), [True, True]),
        (NDArray[np.int32], np.ones(2, dtype=np.int32), np.ones(2, dtype=np.int64)),
        (Floats | None, None, 0.0),
        (Literal["left", 1], "left", True),
        (list[str], ["a"], ["a", 1]),
        (tuple[str, ...], ("a", "b"), ["a"]),
        (tuple[str, int], ("a", 1), ("a", 1, 2)),
        (dict[int, list[Floats]], {1: [np.ones(1)]}, {1: [np.ones(1), None]}),
        (list[Classifier], [ZeroR()], [Center()]),
        (Instances | None, None, "rows"),
    ],
)
def test_a_value_is_compared_with_its_annotation(annotation, right, wrong):
    require_type(right, annotation, "field")
    with pytest.raises(RecordError, match="field has the wrong type"):
        require_type(wrong, annotation, "field")


def test_the_rows_in_a_record_hold_only_declared_labels():
    data = Instances("d", [Attribute("x"), Attribute("y", "ab")], [[7, "b"], [-1, None]])
    require_type(data, Instances, "rows")
    data.store.matrix[0, 1] = 2
    with pytest.raises(RecordError, match="rows"):
        require_type(data, Instances, "rows")


def test_shapes_and_indices():
    require_shape(np.ones((2, 3)), [None, 3], "table")
    require_indices([-1, 2], [0, 3], "labels", start=-1)
    with pytest.raises(RecordError, match=r"table has the shape \(2, 3\)"):
        require_shape(np.ones((2, 3)), [2], "table")
    with pytest.raises(RecordError, match="labels holds an index"):
        require_indices([0, 3], 3, "labels")


@pytest.mark.parametrize("mark", [storable("test-twice"), record("test-twice", version=1)])
def test_a_tag_belongs_to_one_class_which_may_be_defined_again(mark):
    for _ in range(2):
        mark(dataclasses.make_dataclass("First", ["x"], frozen=True))
    with pytest.raises(SchemeError, match="Second cannot have the tag 'test-twice': First in"):
        mark(dataclasses.make_dataclass("Second", ["x"], frozen=True))


def test_a_plug_in_file_can_run_again_but_another_cannot_take_its_tag(tmp_path):
    source = (
        "import dataclasses, wekalike\n"
        "@wekalike.storable('test-file-tag')\n@dataclasses.dataclass\nclass Node: x: int\n"
        "class Mine(wekalike.Classifier): size = {}\n"
    )
    for size in (1, 2):
        (tmp_path / "one.py").write_text(source.format(size))
        assert from_spec([f"{tmp_path}/one.py:Mine"]).size == size
    (tmp_path / "other.py").write_text(source.format(3))
    with pytest.raises(SchemeError, match="Node in one has it already"):
        from_spec([f"{tmp_path}/other.py:Mine"])


def test_a_record_must_be_frozen():
    with pytest.raises(SchemeError, match="frozen=True"):
        record("test-thawed", version=1)(dataclasses.make_dataclass("Thawed", ["x"]))
