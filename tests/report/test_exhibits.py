"""A plug-in's charts and tables reach pages, JSON, plots and notebooks; many labels keep those small."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure

import wekalike
from wekalike import Attribute, CapabilityError, Instances, report
from wekalike.base.exhibits import BarChart
from wekalike.base.scheme import from_spec
from wekalike.cli import main

from support import REFERENCE, sample, sample_path
from toolbox_support import built

PLUGIN = """
import numpy as np
from wekalike import Classifier
from wekalike.base.exhibits import BarChart, Drawing, Facts, ModelTable

class Showy(Classifier):
    def buildClassifier(self, data):
        self.labels = data.numClasses()

    def distributionForInstance(self, instance):
        return np.full(self.labels, 1 / self.labels)

    def exhibits(self):
        return [
            BarChart("Importance", ["a", "b", "c"], np.array([1.0, -3.0, 2.0])),
            Drawing("Sketch", lambda ax: ax.plot([0, 1], [1, 0])),
            ModelTable("Rules", ["Rule", "Rows"], [["<b>x</b>\\x1b", 123456]]),
            Facts({"depth": np.int64(3)}),
        ]
"""


@pytest.fixture
def showy(tmp_path):
    (tmp_path / "showy.py").write_text(PLUGIN)
    return f"{tmp_path / 'showy.py'}:Showy"


def page_and_json(arguments, folder, capsys):
    assert main([*map(str, arguments), "-no-cv", "-json", "-html", str(folder / "page.html")]) == 0
    return (folder / "page.html").read_text(), capsys.readouterr().out


@pytest.mark.parametrize("wrapper", [[], ["FilteredClassifier", "-W"]], ids=["alone", "wrapped"])
def test_a_plug_in_is_shown_on_the_page_and_in_json(showy, wrapper, tmp_path, capsys):
    page, printed = page_and_json([*wrapper, showy, "-t", sample_path("iris")], tmp_path, capsys)
    assert 'alt="Importance"' in page and 'alt="Sketch"' in page
    assert r"&lt;b&gt;x&lt;/b&gt;\x1b" in page and "123456" in page
    assert "Predicts &#39;class&#39;" in page
    model = json.loads(printed)["model"]
    assert model["depth"] == 3
    assert [exhibit["kind"] for exhibit in model["exhibits"]] == ["bars", "table"]
    assert model["exhibits"][0]["values"] == [1, -3, 2]


def test_a_plug_in_is_plotted_by_title_and_shown_in_a_notebook(showy):
    model = built(from_spec([showy]), sample("iris"))
    ax = report.plot_exhibit(model, "Importance", count=2, ax=Figure().add_subplot())
    assert [bar.get_width() for bar in ax.patches] == [-3, 2]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "c"]
    assert report.model_view(model)._repr_html_().count("<img") == 2
    with pytest.raises(CapabilityError, match="It has 'Importance', 'Sketch'"):
        report.plot_exhibit(model, "Tree")


def test_fields_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="equally long"):
        BarChart("Importance", ["a", "b"], [1])


def test_coefficients_are_drawn_for_the_positive_label_against_a_named_level():
    model = built(from_spec("Logistic"), wekalike.read(REFERENCE / "faults/three_arms.csv"))
    ax = report.plot_coefficients(model, ax=Figure().add_subplot())
    assert ax.get_xlabel() == f"Log odds of {model.header.class_attribute.labels[1]}"
    assert [label.get_text()[-6:] for label in ax.get_yticklabels()] == ["b vs a", "c vs a"]
    np.testing.assert_allclose(np.exp(ax.collections[1].get_offsets()[:, 0]), [3, 9], rtol=1e-4)


def test_the_page_and_json_grow_no_faster_than_the_labels(tmp_path, capsys):
    def sizes(count):
        attributes = [Attribute("x"), Attribute("y", [f"label{at}" for at in range(count)])]
        cells = np.column_stack([np.arange(3 * count) % 7, np.arange(3 * count) % count])
        wekalike.write(Instances.from_numpy(cells, attributes, target=1), tmp_path / "many.arff")
        page, printed = page_and_json(["ZeroR", "-t", tmp_path / "many.arff"], tmp_path, capsys)
        assert sum(json.loads(printed)["training"]["confusions"]["weights"]) == 3 * count
        return np.array([len(page), len(printed)])

    assert (sizes(600) < 4.2 * sizes(150)).all()


def test_a_wrapper_that_voids_inference_shows_no_interval_or_test():
    model = built(from_spec("FilteredClassifier -F SupervisedResample -W Logistic"), sample("diabetes"))
    chart, _, table, _ = model.exhibits()
    assert np.isnan(chart.lower).all()
    assert table.columns == ["Class", "Term", "Coefficient", "Odds ratio"]
    assert "no intervals" in table.notes[-1]
