"""The pages, opened from their files in a real browser."""

import base64
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, Evaluation, Instances
from wekalike.base.scheme import from_spec
from wekalike.cli import main
from wekalike.report import write_classifier_page, write_experiment_page

from experiment_support import AWKWARD, made_up
from support import sample, sample_path
from tables import as_sparse

PREDICTIONS = ["Confusion matrix", "ROC", "Precision and recall", "Calibration", "Lift"]
MODEL = ["Coefficients", "Training loss", "Decision boundary"]

# Opens a picture as part of the page, and returns the texts that reach outside it.
CLIPPED = """source => {
    const picture = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    const svg = document.body.appendChild(document.adoptNode(picture)), edge = svg.getBoundingClientRect();
    const outside = [...svg.querySelectorAll("text")].filter(text => {
        const box = text.getBoundingClientRect();
        return box.left < edge.left - 1 || box.right > edge.right + 1 || box.bottom > edge.bottom + 1;
    });
    svg.remove();
    return outside.map(text => text.textContent);
}"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def look(browser):
    """Check what holds for every page, and return its text and each picture's texts."""
    page = browser.new_page(offline=True)

    def opened(path):
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert complaints == []
        for width in (400, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("script").count() == 0
        assert "x" not in page.locator("b").all_text_contents()
        pictures = {}
        for image in page.locator("img").all():
            assert image.evaluate("image => image.naturalWidth") > 100
            source = base64.b64decode(image.get_attribute("src").partition(",")[2]).decode()
            assert page.evaluate(CLIPPED, source) == []
            texts = ElementTree.fromstring(source).iter("{http://www.w3.org/2000/svg}text")
            pictures[image.get_attribute("alt")] = [text.text for text in texts]
        return page.inner_text("body"), pictures

    yield opened
    page.close()


def page_of(folder, spec, data):
    model, evaluation = from_spec(spec), Evaluation(data)
    evaluation.crossValidateModel(model, data, 2)
    model.buildClassifier(data)
    write_classifier_page(folder / "page.html", model, evaluation, data)
    return folder / "page.html"


def test_two_classes_from_the_command_line(look, tmp_path):
    path = tmp_path / "page.html"
    assert (
        main(["Logistic", "-t", str(sample_path("diabetes")), "-html", str(path), "-boundary", "age,2"]) == 0
    )
    text, pictures = look(path)
    assert list(pictures) == PREDICTIONS + MODEL
    assert "77.2%" in text
    assert "With 95% intervals" in text
    assert {"440", "60", "115", "153"} <= set(pictures["Confusion matrix"])
    assert {"age", "plas"} <= set(pictures["Decision boundary"])


def test_nineteen_classes(look, tmp_path):
    text, pictures = look(page_of(tmp_path, "Logistic -R 1", sample("soybean")))
    assert list(pictures) == PREDICTIONS + MODEL[:2]
    assert sum("(" in name for name in pictures["ROC"]) == 19
    assert "Intervals are withheld, because" in text


def test_awkward_names_stay_text(look, tmp_path):
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 5, 200)
    cells = np.column_stack([rng.normal(classes[:, None], 2, (200, 4)), classes])
    attributes = [*map(Attribute, AWKWARD[1:]), Attribute(AWKWARD[0], AWKWARD)]
    data = Instances.from_numpy(cells, attributes, target=4, name="<script>alert(1)</script>")
    text, pictures = look(page_of(tmp_path, "Logistic", data))
    assert all(" ".join(name.split()) in text for name in [*AWKWARD, data.relationName()])
    for title in ("Confusion matrix", "Calibration", "Decision boundary"):
        assert set(AWKWARD[:3]) <= set(pictures[title])


def test_an_experiment(look, tmp_path):
    frame = made_up(AWKWARD, AWKWARD[:3])
    frame.loc[:9, ["Percent_correct", "Summary"]] = np.nan, "failed: <b>x</b>"
    write_experiment_page(tmp_path / "page.html", wekalike.compare(frame))
    text, pictures = look(tmp_path / "page.html")
    assert list(pictures) == ["Critical difference: mean rank over 2 data sets", *AWKWARD[:3]]
    assert "10 of 10 folds failed. The first: <b>x</b>" in text
    assert {"no results", *AWKWARD[:3]} <= set(pictures[AWKWARD[0]])


def test_learning_curves_from_the_command_line(look, tmp_path):
    flags = [
        "-runs",
        "1",
        "-learning-curve",
        "20,100",
        "-out",
        str(tmp_path),
        "-html",
        str(tmp_path / "p.html"),
    ]
    assert main(["experiment", str(sample_path("iris")), "-W", "NaiveBayes", *flags]) == 0
    assert "Share of the training rows (%)" in look(tmp_path / "p.html")[1]["iris"]


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize(
    ("spec", "make", "pictures"),
    [
        ("ZeroR", lambda: sample("cpu"), 3),
        ("Logistic", lambda: sample("iris")[:50], 8),
        ("Logistic", lambda: sample("iris").select([4]), 7),
        ("LogisticRegressionWithSGD", lambda: as_sparse(sample("labor")), 8),
    ],
    ids=["numeric class", "one class", "no attributes", "sparse with gaps"],
)
def test_odd_data_gets_a_page(tmp_path, spec, make, pictures):
    assert page_of(tmp_path, spec, make()).read_text().count("<img") == pictures
