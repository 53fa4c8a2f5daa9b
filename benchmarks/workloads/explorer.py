"""The Explorer in headless Chromium: the time until it is ready, and clicks with a million rows loaded.

It has no peer. The goals are 3 s for the start, and 1 s for each click.
"""

import tempfile
import time
from pathlib import Path

import wekalike
from benchmarks import generate
from benchmarks.harness import Row, Timing, workload
from tests.explorer_support import QUIET, User, chromium, explorer

ROOT = Path(__file__).parents[2]


def _row(name, start, goal):
    seconds = time.perf_counter() - start
    note = f"within the goal of {goal} s" if seconds <= goal else f"**over the goal of {goal} s**"
    return Row(name, Timing(seconds), target=None, note=note)


def _clicks(user, names):
    """Yield the name of each click, the click, and what shows that it has been answered in full."""
    page = user.page

    def picture(name):
        return page.get_by_role("img", name=name)

    def marked(role):
        return page.locator(".attribute").filter(has=page.get_by_text(role, exact=True))

    def attribute(name):
        return page.locator(".attribute").filter(has=page.get_by_text(name, exact=True))

    number, label = names[3], names[-2]
    yield "a nominal attribute", attribute(label).click, picture(label)
    yield "a numeric attribute", attribute(number).click, picture(number)
    yield "a role", lambda: user.choose("Role", "Ignored"), marked("ignored")
    yield "undo", lambda: user.press("Undo"), attribute(number).filter(has_not_text="ignored")
    yield "the class", lambda: user.choose("Class", label), attribute(label).and_(marked("class"))
    yield "the scatter plot", lambda: user.tab("Scatter plot"), picture("drawn at random")
    yield "the rows", lambda: user.tab("Rows"), page.locator(".rows td").first
    yield (
        "the last rows",
        lambda: user.press("Last rows"),
        page.locator(".rows td:first-child", has_text="00").first,
    )


@workload
def explorer_page(scale, seed):
    """Start on iris, and then click through the data page with 1,000,000 rows of 24 attributes."""
    from playwright.sync_api import sync_playwright

    data = generate.table(round(1_000_000 * scale), 20, (2, 5, 12), classes=3, seed=seed, missing=0.01)
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        browser = driver.chromium.launch(executable_path=chromium(), args=QUIET)
        user = User(browser.new_page(viewport={"width": 1366, "height": 700}))
        wekalike.write(data, Path(folder, "large.parquet"))
        start = time.perf_counter()
        with explorer(folder, ROOT / "datasets" / "iris.arff") as link:
            user.page.goto(link)
            user.page.get_by_role("radio", name="petalwidth").wait_for()
            yield _row("Explorer, from the command to the attributes of iris", start, 3)

            user.open("large.parquet")
            user.page.get_by_role("img", name=data.header.names[0]).wait_for()
            for name, click, answer in _clicks(user, data.header.names):
                user.settle()
                start = time.perf_counter()
                click()
                answer.wait_for()
                # The checks on the data follow in their own time.
                user.page.wait_for_function("!document.querySelector('.card [aria-busy=true]')")
                yield _row(f"Explorer, {len(data):,} rows: {name}", start, 1)
