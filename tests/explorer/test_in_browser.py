"""The Explorer from end to end, in one server and one headless Chromium."""

import http.client
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

import wekalike

from explorer_support import QUIET, User, chromium, explorer, write_messy_csv
from support import ROOT

pytest.importorskip("nicegui")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)
pytestmark = [
    pytest.mark.xdist_group("explorer"),
    pytest.mark.skipif(not chromium(), reason="needs chromium"),
]

PLUG_IN = '''
from wekalike import Classifier, Option, kernel

@kernel
def spin(count):
    state = 1
    while count and state:
        state = (state * 48271) % 2147483647
    return state

class Spinner(Classifier):
    """Stays in a kernel for ever."""

    patience = Option(3, "-patience", "How long to go on.", minimum=1, maximum=9)

    def buildClassifier(self, data):
        spin(0)
        open("spinning", "w").close()
        spin(self.patience)

    def distributionForInstance(self, instance):
        return [1, 0, 0]
'''
MARKUP = "<img src=x onerror=window.hit=1>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer") / "start"
    shutil.copytree(ROOT / "datasets", folder / "datasets")
    shutil.copy(ROOT / "datasets" / "iris.arff", folder.parent / "outside.arff")
    (folder / "mine.py").write_text(PLUG_IN)
    write_messy_csv(folder / "customers.csv")
    return folder


@pytest.fixture(scope="module")
def link(folder):
    with explorer(folder, "datasets/iris.arff", "-plugin", "mine.py:Spinner") as link:
        yield link


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium(), args=QUIET).new_context(
            viewport={"width": 1366, "height": 700}
        )


@pytest.fixture
def user(browser, link):
    page, faults = browser.new_page(), []
    page.set_default_timeout(120_000)  # A first run may have to compile.
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((link, "data:")) or faults.append(request.url))
    page.goto(link)
    yield User(page)
    page.close()
    assert not faults


def classify(user, spec):
    user.tab("Classify")
    user.type("Classifier as text", spec)
    user.start()


def figures(text):
    return re.findall(r"^(?:Correctly|Kappa|Mean absolute|Root mean).*", text, re.MULTILINE)


def answer(link, path=None, method="GET", **headers):
    parts = urlsplit(link)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=30)
    try:
        connection.request(method, parts.path if path is None else path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_only_the_printed_link_is_served(link):
    own, token = f"http://{urlsplit(link).netloc}", urlsplit(link).path
    assert own.startswith("http://127.0.0.1:") and len(token) > 30
    assert answer(link) == answer(link, Origin=own) == 200
    for path in (
        "/",
        "/guess/",
        token[:-2] + "/",
        "/_nicegui_ws/socket.io/?EIO=4&transport=polling",
        "/docs",
    ):
        assert answer(link, path) == 403
    for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}):
        assert answer(link, **headers) == 403
    assert answer(link, method="POST", **{"Content-Length": "600000000"}) == 413

    servers = [child for child in psutil.Process().children() if "explore" in child.cmdline()]
    sockets = [each for server in servers for each in server.net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in sockets] == ["127.0.0.1"]


def test_a_socket_needs_the_token_the_host_and_the_origin(link):
    parts, socket = urlsplit(link), "_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
    own = {"Origin": f"http://{parts.netloc}"}
    assert answer(link, parts.path + socket, **upgrade, **own) == 101
    assert answer(link, f"/{socket}", **upgrade, **own) == 403
    for headers in ({}, {"Origin": "http://example.test"}, own | {"Host": "example.test"}):
        assert answer(link, parts.path + socket, **upgrade, **headers) == 403


def test_looking_at_data_by_keyboard(user):
    page = user.page
    user.open("datasets/iris.arff")
    user.tab("Attribute")
    page.get_by_role("radio", name="sepallength").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("img", name="petallength")).to_be_visible()
    expect(page.locator(".figures")).to_contain_text("Mean3.75867")

    page.get_by_role("tab", name="Attribute", exact=True).focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_role("img", name="150 rows")).to_be_visible()
    user.tab("Rows")
    user.press("Last rows")
    expect(page.locator(".rows tbody tr")).to_have_count(50)
    expect(page.locator(".rows tbody tr").last).to_have_text(re.compile(r"150\s*5.9\s*3\s*5.1\s*1.8"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_messy_file_from_its_roles_to_the_command(user, folder, tmp_path):
    page = user.page
    user.open("customers.csv")
    user.choose("Class", "churned")
    user.sees("'closing fee' gives the class 'churned' away")
    user.tab("Attribute")
    for name in ("closing fee", "signed up"):
        page.get_by_role("radio", name=name).click()
        page.get_by_role("heading", name=name).wait_for()
        user.choose("Role", "Ignored")
        expect(page.locator(".attribute", has_text=name)).to_contain_text("ignored")
    expect(page.locator(".cautions")).to_have_count(0)

    for name in ("SupervisedDiscretize", "NominalToBinary"):
        user.choose("Filter", name)
        user.press("Apply")
        page.locator(".applied", has_text=name).wait_for()
    user.press("Undo")
    expect(page.locator(".applied")).to_have_count(1)
    user.press('Expand "Download"')
    user.download("The data as ARFF").save_as(tmp_path / "saved.arff")
    assert wekalike.read(tmp_path / "saved.arff").attribute("monthly spend (€)").isNominal()

    classify(user, "NaiveBayes")
    shown = figures(user.text_of("Text"))
    command, python = (user.text_of("Repeat", f".code.{kind}") for kind in ("command", "python"))
    assert command.startswith("wekalike FilteredClassifier") and len(shown) == 8
    for line in (["-m", *shlex.split(command)], ["-c", python]):
        again = subprocess.run(
            [sys.executable, *line], cwd=folder, capture_output=True, text=True, check=True
        )
        assert figures(again.stdout) == shown


def test_looking_into_a_result(user, tmp_path):
    page = user.page
    user.open("datasets/iris.arff")
    classify(user, "OneR")
    classify(user, "J48")
    user.tab("Overview")
    expect(page.locator(".figures")).to_contain_text("96.0%")
    expect(page.get_by_role("img", name="ROC")).to_be_visible()
    user.tab("Model")
    expect(page.locator(".tree svg")).to_contain_text("petalwidth")

    user.tab("Confusion matrix")
    page.get_by_role("radio", name="Iris-versicolor predicted as Iris-virginica").click()
    expect(page.locator(".rows tbody td:first-child")).to_have_text(["71", "78", "84"])

    user.tab("Threshold")
    page.get_by_label("Cost of a miss").fill("5")
    expect(page.locator(".figures")).to_contain_text("Total cost18")
    page.locator(".q-slider [tabindex='0']").focus()
    for _ in range(5):
        page.keyboard.press("PageDown")
    expect(page.locator(".figures")).to_contain_text("Threshold0Total cost100")

    user.tab("Compare")
    expect(page.locator(".report tbody tr").first).to_have_text(re.compile(r"92 %\s*96 %\s*\+4 %"))

    runs = page.locator(".run").count()
    user.type("Classifier as text", "J48 -M 7")
    user.unfold("Options")
    expect(page.get_by_label("Min weight (-M)")).to_have_value("7")
    page.reload()
    expect(page.locator(".run")).to_have_count(runs)
    expect(page.get_by_label("Min weight (-M)")).to_have_value("7")
    expect(page.locator(".report tbody tr").first).to_contain_text("+4 %")

    user.download("Save model").save_as(tmp_path / "tree.model")
    user.press("Load model")
    page.locator("input[type=file]").set_input_files(tmp_path / "tree.model")
    page.locator(".run", has_text="loaded model").wait_for()
    user.finish()
    (tmp_path / "new.csv").write_text("petalwidth,petallength,sepalwidth,sepallength\n2.2,6,3,7\n")
    expect(page.locator("input[type=file]")).to_have_count(0)  # The last dialog takes a moment to close.
    user.press("Score a file")
    page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    page.locator(".run", has_text="on new.csv").wait_for()
    user.finish()
    assert "Iris-virginica," in Path(user.download("Predictions").path()).read_text().splitlines()[1]
    assert user.text_of("Repeat", ".code.command") == "wekalike J48 -l tree.model -T new.csv"


def test_nested_forms_come_from_the_declarations(user):
    page = user.page
    user.tab("Classify")
    user.choose("Classifier", "Vote")
    user.unfold("Options")
    user.choose("Classifier 1", "SMO")
    user.unfold("Options of SMO")
    user.choose("Kernel (-K)", "RBFKernel")
    user.type("Gamma (-G)", "0.25")
    spec = page.get_by_label("Classifier as text")
    expect(spec).to_have_value(re.compile(r"Vote .*SMO .*RBFKernel .*-G 0\.25"))
    user.type("Gamma (-G)", "much")
    user.sees("gamma (-G) must be a number")
    user.press("Start")
    expect(page.locator(".q-notification")).to_contain_text("not 'much'")
    user.type("Classifier as text", "Bagging -W os.system")
    user.sees("cannot name Python code")


def test_a_plug_in_is_stopped_inside_its_kernel(user, folder):
    page = user.page
    user.open("datasets/iris.arff")
    user.tab("Classify")
    user.choose("Classifier", "Spinner")
    user.unfold("Options")
    user.sees("How long to go on. At least 1 and at most 9.")
    user.start(wait=False)
    while not os.path.exists(folder / "spinning"):
        expect(page.locator(".run").first).to_contain_text("running")
        page.wait_for_timeout(50)
    user.tab("Data")
    user.tab("Rows")
    user.sees("Iris-")
    page.reload()
    user.tab("Classify")
    user.press("Stop")
    expect(page.locator(".run").first).to_contain_text("stopped")


def test_selecting_and_experimenting(user):
    page = user.page
    user.open("datasets/iris.arff")
    user.tab("Select attributes")
    user.start()
    user.sees("Selected: 'petallength', 'petalwidth'")
    user.press("Apply as a filter")
    user.sees("150 rows · 3 attributes")

    user.tab("Experiment")
    user.choose("Classifier 1", "ZeroR")
    user.type("Or type one, and press Enter", "OneR -B 4")
    user.sees("Options of OneR")
    user.unfold("Runs, folds and measure")
    user.type("Runs (-runs)", "1")
    user.start()
    expect(page.locator(".report tbody tr").first).to_contain_text("33.33")
    expect(page.locator(".report .better")).to_have_count(2)
    assert "AttributeSelection" in user.text_of("Repeat", ".code.command")


def test_names_stay_text_and_a_bad_file_loses_nothing(user, tmp_path):
    page, odd = user.page, tmp_path / "odd.csv"
    labels = [MARKUP, "{{ 7 * 7 }} `${window.hit=1}` </script>"]
    odd.write_text(f"{MARKUP},:y\n" + "".join(f"{row},{labels[row > 9]}\n" for row in range(20)))
    user.tab("Data")
    user.press("Open data")
    page.locator("input[type=file]").set_input_files(odd)
    page.locator(".about", has_text="odd.csv").wait_for()
    expect(page.locator(".attribute b").first).to_have_text(MARKUP)
    user.tab("Rows")
    user.sees(labels[1])
    classify(user, "J48")
    for view in ("Text", "Model", "Threshold", "Confusion matrix"):
        user.tab(view)
        user.settle()
    page.reload()
    expect(page.locator(".matrix th[scope=row]")).to_have_text(labels)
    assert page.evaluate("window.hit") is None and not page.locator("img[src=x]").count()

    user.tab("Data")
    user.press("Open data")
    user.type("Or type a path, and press Enter", "../outside.arff")
    user.sees("is outside the folder")
    user.pick_file("mine.py")
    expect(page.locator(".failure")).to_contain_text("mine.py")
    expect(page.locator(".about")).to_contain_text("odd.csv · 20 rows")
