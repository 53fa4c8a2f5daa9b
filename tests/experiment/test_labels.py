import pytest

from wekalike.experiment.results.labels import without_folders


@pytest.mark.parametrize(
    ("spec", "shown"),
    [
        ("/study/mine.py:Mine -K 5", "mine.py:Mine -K 5"),
        ("Filtered -W /my study/code/mine.py:Mine -- -K 5", "Filtered -W mine.py:Mine -- -K 5"),
        (r'Filtered -F "C:\study\clip.py:Clip -L 1"', 'Filtered -F "clip.py:Clip -L 1"'),
        ("Costs -C /study/a.cost -W /study/mine.py:Mine", "Costs -C /study/a.cost -W mine.py:Mine"),
    ],
)
def test_a_key_leaves_out_a_plug_ins_folders(spec, shown):
    assert without_folders([spec]) == [shown]


def test_folders_stay_where_they_tell_schemes_apart():
    specs = ["/old/mine.py:Mine", "/new/mine.py:Mine"]
    assert without_folders(specs) == specs
