"""Starts ``wekalike explore`` as a user does, and works its page in a browser."""

import random
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

# Without these, Chromium asks its maker's hosts for updates.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def explorer(folder, *arguments):
    """Yield the link of an Explorer that was started in a folder."""
    line = [sys.executable, "-m", "wekalike", "explore", "-no-browser", *map(str, arguments)]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(20)
            finally:
                server.kill()


def write_messy_csv(path, rows=300, measures=60):
    """Write a wide table with an id, free text, dates, gaps, a leak, and its class in the middle."""
    rng = random.Random(1)
    words = ["late", "parcel", "broken", "refund", "happy", "slow", "quick", "wrong", "size", "again"]
    names = ["customer id", "signed up", "plan", "monthly spend (€)", "churned", "comment", "closing fee"]
    lines = [";".join([*names, *(f"survey question {at} about the service" for at in range(measures))])]
    for row in range(rows):
        churned = rng.random() < 0.3
        cells = [
            f"C{row:05}",
            f"2023-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            rng.choice(["basic", "plus", "family, with extras", ""]),
            rng.choice([f"{rng.gauss(40 - 12 * churned, 9):.2f}".replace(".", ",")] * 9 + ["NA"]),
            "yes" if churned else "no",
            " ".join(rng.choices(words, k=9)),
            str(25 * churned),
            *(rng.choice([*"12345" * 3, ""]) for _ in range(measures)),
        ]
        lines.append(";".join(cells))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


class User:
    """Works a Playwright page by the names that its user sees."""

    def __init__(self, page):
        self.page = page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.page.get_by_role("tab", name=name, exact=True, selected=True).wait_for()

    def choose(self, label, option):
        field = self.page.get_by_role("combobox", name=label, exact=True)
        self.page.locator(".q-select").filter(has=field).click()
        if field.is_editable():
            field.fill(option)
        self.page.get_by_role("option", name=re.compile(rf"^{re.escape(option)}( \(|$)")).click()
        self.page.get_by_role("listbox").wait_for(state="detached")

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label, exact=True)
        field.fill(text)
        field.press("Enter")

    def unfold(self, title):
        part = self.page.get_by_role("button", name=f'Expand "{title}"', exact=True)
        self.page.get_by_text(title, exact=True).first.wait_for()
        if part.count():
            part.first.click()

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()

    def pick_file(self, path):
        self.type("Or type a path, and press Enter", str(path))
        self.page.get_by_role("dialog").wait_for(state="detached")

    def open(self, path):
        self.tab("Data")
        self.press("Open data")
        self.pick_file(path)
        self.page.locator(".about", has_text=str(path).rpartition("/")[2]).wait_for()
        self.settle()

    def start(self, *, wait=True):
        """Press Start, and wait until the new run has ended."""
        self.page.get_by_role("button", name="Start", exact=True).wait_for()
        before = self.page.locator(".run").count()
        self.press("Start")
        self.page.locator(".run").nth(before).wait_for()
        if wait:
            self.finish()

    def finish(self):
        """Wait until the newest run is shown, and has ended."""
        title = self.page.locator(".run b").first.inner_text()
        self.page.locator(".result .heading").get_by_text(title, exact=True).wait_for()
        self.settle()

    def settle(self):
        self.page.wait_for_function("!document.querySelector('.progress, [aria-busy=true]')")

    def text_of(self, tab, selector=".text-block.fill"):
        self.tab(tab)
        return self.page.locator(selector).inner_text()

    def download(self, name):
        with self.page.expect_download() as coming:
            self.page.locator("button:not([role=tab]), .q-item").get_by_text(name, exact=True).click()
        return coming.value
