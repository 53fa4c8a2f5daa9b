"""Runs the docs' examples.

A page's ``python`` and ``sh`` blocks run in order, in one process and one temporary folder. A block that
follows ``<!-- file: NAME -->`` is written to that file instead. A tutorial starts in an empty folder.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n+)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run_blocks(page):
    names = {"__name__": "__main__"}
    for name, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            sys.stdout.flush()
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", text], check=True)


def output_of(page, folder):
    for name in () if page.parent.name == "tutorials" else ("datasets", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MPLBACKEND": "Agg", "PYTHONPATH": str(folder)}
    done = subprocess.run(
        [sys.executable, __file__, page], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path):
    printed = {" ".join(line.split()) for line in output_of(page, tmp_path).splitlines()}
    blocks = [
        text for _, language, text in BLOCK.findall(page.read_text(encoding="utf-8")) if language == "output"
    ]
    shown = [" ".join(line.split()) for text in blocks for line in text.splitlines()]
    assert [line for line in shown if line not in {*printed, "", "..."}] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_to_a_section_find_it(page):
    links = re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [(to, part) for to, part in links if part not in anchors_of(page.parent / (to or page.name))] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


if __name__ == "__main__":
    run_blocks(Path(sys.argv[1]))
