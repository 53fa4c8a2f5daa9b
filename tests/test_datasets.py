import pytest

from wekalike import DataError, datasets


def test_every_sample_loads_and_is_credited():
    credits = datasets.path("iris").with_name("README.md").read_text("utf-8")
    assert len(datasets.names()) == 16
    for name in datasets.names():
        data = datasets.load(name)
        assert f"| `{name}` | {len(data):,} | {data.numAttributes()} |" in credits


def test_a_misspelt_name():
    with pytest.raises(DataError, match="Did you mean 'iris'"):
        datasets.load("irsi")
