import itertools
import json
from xml.etree import ElementTree

import numpy as np
import pytest

from wekalike import Attribute, CapabilityError, Instances, OptionError, report
from wekalike.base.diagram.layout import USUAL_LEAVES, lay_out
from wekalike.base.diagram.svg import tree_svg
from wekalike.base.exhibits import TreeDiagram
from wekalike.classifiers import J48, ZeroR
from wekalike.cli import main

from forest_support import built
from support import sample, sample_path

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


@pytest.fixture
def pyplot():
    library = pytest.importorskip("matplotlib.pyplot")
    yield library
    library.close("all")


def diagram_of(parents, classes=2):
    count, rng = len(parents), np.random.default_rng(0)
    names, labels = [f"n{at}" for at in range(count)], [f"class {at}" for at in range(classes)]
    shares = np.eye(classes)[rng.integers(classes, size=count)]
    return TreeDiagram("Tree", parents, names, names, names, np.arange(count, 0.0, -1), shares, labels)


def words(picture):
    return " ".join(text.text for text in picture.texts)


def assert_readable(picture):
    assert picture.width < 1950 and picture.height < 30 * USUAL_LEAVES
    assert all(text.end <= picture.width and 5 < text.y < picture.height for text in picture.texts)
    for one, other in itertools.combinations(picture.texts, 2):
        assert abs(one.y - other.y) >= 10 or one.end <= other.x or other.end <= one.x, (one, other)


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("J48", "glass"),
        ("J48", "soybean"),
        ("J48", "credit-g"),
        ("RandomTree", "cpu"),
        ("REPTree -L 0", "iris"),
    ],
)
def test_no_texts_overlap_or_leave_the_page(spec, name):
    assert_readable(lay_out(built(spec, sample(name)).diagram()))


def test_a_small_tree_is_drawn_whole_with_its_class_shares():
    text = words(lay_out(built("J48", sample("iris")).diagram()))
    assert "Iris-setosa 100% of 50" in text and "Iris-versicolor 98% of 48" in text
    assert "<= 0.6" in text and "folded" not in text


def test_a_wide_tree_with_few_leaves_is_not_folded():
    assert "folded" not in words(lay_out(built("J48", sample("soybean")).diagram()))


def test_folded_parts_are_counted_and_can_be_drawn():
    diagram = built("J48", sample("credit-g")).diagram()
    picture = lay_out(diagram, max_leaves=4)
    folds = [text.text.split() for text in picture.texts if text.text.startswith("+ node")]
    assert f"{sum(int(fold[3]) for fold in folds)} of the 103 leaves are folded" in words(picture)
    part = words(lay_out(diagram, max_leaves=103, node=int(folds[0][2].rstrip(":"))))
    assert "folded" not in part and part.count("% of") + part.count("(no rows)") == int(folds[0][3])
    with pytest.raises(OptionError, match="no node 140"):
        lay_out(diagram, node=140)


def test_thousands_of_levels_branches_or_classes_stay_readable():
    chain = diagram_of([-1, *np.repeat(np.arange(0, 10_000, 2), 2).tolist()])
    fan = diagram_of([-1] + [0] * 5000, classes=300)
    for diagram in (chain, fan):
        assert_readable(lay_out(diagram))
        assert lay_out(diagram).width < 1400
        assert "leaves are folded" in words(lay_out(diagram))
    assert "4,968 more branches" in words(lay_out(fan)) and "other classes" in words(lay_out(fan))


def test_users_text_stays_text(tmp_path, pyplot):
    name, label = "<script>$a_$</script>\x1b", '"]]>&\uffff'
    data = Instances("t", [Attribute(name), Attribute("y", [label, "b"])], [[0, 0], [1, 1]] * 4, target="y")
    model = built("J48", data)
    shown = [element.text for element in ElementTree.fromstring(model._repr_svg_()).findall("{*}text")]
    assert "<script>$a_$</script>\\x1b" in shown and '"]]>&\ufffd' in shown
    assert "<script" not in model._repr_html_() + report.model_view(model).html
    with pytest.warns(UserWarning, match="Glyph"):
        report.plot_tree(model).figure.savefig(tmp_path / "tree.png")


def test_a_notebook_shows_trained_trees_only():
    wrapper = built("FilteredClassifier -W J48", sample("iris"))
    assert wrapper._repr_svg_() == tree_svg(wrapper.unwrapped().diagram())
    assert wrapper._repr_svg_() in wrapper._repr_html_()
    assert J48()._repr_svg_() is None and built("ZeroR", sample("iris"))._repr_svg_() is None


def test_plot_tree_draws_the_same_layout(pyplot):
    forest = built("RandomForest -I 3", sample("iris"))
    ax = report.plot_tree(forest, pyplot.subplots()[1], tree=2, max_leaves=3)
    assert [text.get_text() for text in ax.texts] == [
        text.text for text in lay_out(forest.diagram(2), 3).texts
    ]
    assert report.plot_exhibit(forest, "Tree").texts
    model = ZeroR()
    model.buildClassifier(sample("iris"))
    with pytest.raises(CapabilityError, match="ZeroR has no tree"):
        report.plot_tree(model)


def test_the_page_and_the_json_hold_the_tree(tmp_path, capsys, pyplot):
    page = tmp_path / "page.html"
    assert main(["REPTree", "-t", str(sample_path("cpu")), "-x", "2", "-json", "-html", str(page)]) == 0
    [tree] = json.loads(capsys.readouterr().out)["model"]["exhibits"]
    assert (tree["kind"], tree["tests"][0], tree["weights"][0]) == ("tree", "MMAX", 209)
    assert built("REPTree", sample("cpu"))._repr_svg_() in page.read_text()
    assert 'alt="Predicted against actual"' in page.read_text() and 'alt="Residuals"' in page.read_text()
