"""The histograms, the scatter plot and the page of a data set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wekalike
from wekalike import Attribute, Instances, report
from wekalike.report import data_profile

from command_support import command, succeeds
from explorer_support import write_messy_csv
from support import sample, sample_path

pytest.importorskip("matplotlib")


def axes():
    from matplotlib.figure import Figure

    return Figure().add_subplot()


def table(values, classes):
    attributes = [Attribute("x"), Attribute("y")]
    return Instances.from_numpy(np.column_stack([values, classes]), attributes, target="y")


def test_a_histogram_counts_each_class_as_numpy_does():
    data = sample("iris")
    bars = data_profile.histogram(data, 2)
    for label, counts in enumerate(bars.counts):
        values = data.to_numpy()[data.class_values() == label, 2]
        assert counts.tolist() == np.histogram(values, bars.edges)[0].tolist()


def test_a_histogram_of_labels():
    bars = data_profile.histogram(sample("weather.nominal"), 0)
    assert (bars.labels, bars.groups) == (["sunny", "overcast", "rainy"], ["yes", "no"])
    assert bars.counts.tolist() == [[2, 4, 3], [3, 0, 2]]


@given(st.lists(st.tuples(st.floats(), st.floats()), min_size=1, max_size=40))
def test_every_finite_value_is_in_one_bar(rows):
    values, classes = np.transpose(rows)
    bars = data_profile.histogram(table(values, classes), 0)
    assert bars.counts.sum() == np.isfinite(values).sum()
    assert bars.counts.shape == (len(bars.groups), len(bars.edges) - 1)


def test_a_numeric_class_colours_by_its_values_or_its_quartiles():
    assert data_profile.class_groups(table([1, 2, 3], [0, 1, np.nan])).names == ["0", "1", "(missing)"]
    names, codes = data_profile.class_groups(table(range(100), range(1, 101)))
    assert names == ["up to 25", "up to 50", "up to 75", "up to 100"]
    assert np.bincount(codes).tolist() == [25] * 4


def test_a_scatter_plot_draws_a_sample_of_many_rows():
    ax = report.plot_scatter(table(range(9000), np.arange(9000) % 2), "x", "y", ax=axes())
    assert sum(len(line.get_xdata()) for line in ax.lines) == 2000
    assert ax.get_title("left").startswith("2,000 of 9,000 rows")


def test_no_two_of_many_classes_look_the_same():
    ax = report.plot_histogram(sample("soybean"), "date", ax=axes())
    assert len({(tuple(each.get_facecolor()[0]), each.get_hatch()) for each in ax.collections}) == 19
    ax = report.plot_scatter(sample("soybean"), "date", "precip", ax=axes())
    assert len({(line.get_color(), line.get_marker()) for line in ax.lines}) == 19


def test_info_writes_the_page(tmp_path):
    write_messy_csv(tmp_path / "messy.csv", measures=1)
    succeeds(["info", str(tmp_path / "messy.csv"), "-c", "churned", "-html", str(tmp_path / "data.html")])
    page = (tmp_path / "data.html").read_text(encoding="utf-8")
    # The class, the scatter plot and five inputs: the id and the free text have no histogram.
    assert page.count("<img") == 7 and "<script" not in page
    assert "gives the class &#39;churned&#39; away" in page


@pytest.mark.parametrize("rows", [0, 1])
def test_hardly_any_data_gets_a_page(tmp_path, rows):
    report.write_data_page(tmp_path / "data.html", sample("weather.numeric")[:rows])
    assert "outlook" in (tmp_path / "data.html").read_text()


def test_info_does_not_write_over_its_input(tmp_path):
    path = tmp_path / "iris.arff"
    path.write_bytes(sample_path("iris").read_bytes())
    assert command(["info", str(path), "-html", str(path)]).status == 2
    assert len(wekalike.read(path)) == 150
