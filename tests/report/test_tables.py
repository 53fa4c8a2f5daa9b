import csv
import io
import re
import shutil
import subprocess

import numpy as np
import pytest

import wekalike
from wekalike import OptionError
from wekalike.cli import main
from wekalike.report.tables import TextTable, latex_file, latex_text, markdown_text

from experiment_support import AWKWARD, GOLDEN, made_up

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def body(text):
    """Return the words of each table row and of the footer."""
    return [line.split() for line in text.splitlines() if "(100)" in line or "(v/ /*)" in line]


@pytest.mark.parametrize(
    ("block", "metric"), [(2, "Percent_correct"), (3, "Area_under_ROC"), (4, "Root_mean_squared_error")]
)
def test_the_table_reads_as_wekas(block, metric):
    wekas = (GOLDEN / "tester.txt").read_text().split("Tester:")[block]
    ours = str(wekalike.compare(GOLDEN / "results.arff", metric, "NaiveBayes"))
    assert body(ours) == body(wekas)
    assert len(body(ours)) == 5


def test_the_text_says_what_the_marks_mean():
    errors = str(wekalike.compare(GOLDEN / "results.arff", "Root_mean_squared_error", 2))
    assert "v is significantly larger (worse) and * significantly smaller (better) than (2) Naive" in errors
    assert "not corrected for the number of comparisons" in errors
    assert "for the first class label only" in str(wekalike.compare(GOLDEN / "results.arff", "F_measure"))


def test_a_baseline_that_failed_hides_no_other_figure():
    frame = made_up(["A", "B"], ["d"])
    frame.loc[:9, ["Percent_correct", "Summary"]] = np.nan, "failed: no luck"
    row = next(line for line in str(wekalike.compare(frame)).splitlines() if line.startswith("d "))
    assert re.fullmatch(r"d +\(10\) +failed ! \| +59\.\d\d\(0\.\d\d\) *", row)


def test_csv_has_full_precision_and_no_formula():
    comparison = wekalike.compare(made_up(["=1+1", "@B"]))
    rows = list(csv.DictReader(io.StringIO(comparison.to_csv())))
    assert [float(row["mean"]) for row in rows] == comparison.to_pandas()["mean"].tolist()
    assert [row["mark"] for row in rows] == ["", "v", "", "v"]
    assert not any(row["scheme"][0] in "=@" for row in rows)


def test_markdown_keeps_names_as_text():
    from markdown_it import MarkdownIt

    text = wekalike.compare(made_up(AWKWARD[:3], AWKWARD)).to_markdown()
    inline = [token.children for token in MarkdownIt().enable("table").parse(text) if token.type == "inline"]
    assert {part.type for parts in inline for part in parts} == {"text", "strong_open", "strong_close"}
    assert {" ".join(name.split()) for name in AWKWARD} <= {parts[0].content for parts in inline if parts}
    assert markdown_text("Percent_correct _x_") == r"Percent_correct \_x\_"


def compile_latex(folder, name):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert (folder / name).with_suffix(".pdf").exists()
    return done.stdout


@needs_latex
def test_latex_compiles_alone_and_inside_a_paper(tmp_path):
    frame = made_up(AWKWARD[:4], AWKWARD)
    frame.loc[0, ["Percent_correct", "Summary"]] = np.nan, r"failed: \input{secret} 100%"
    (tmp_path / "table.tex").write_text(wekalike.compare(frame).to_latex())
    compile_latex(tmp_path, "table.tex")
    every_sign = "\n\n".join(latex_text("".join(map(chr, range(at, at + 32)))) for at in range(0, 0x2100, 32))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\input{table}"
        + every_sign
        + r"\typeout{went on}\end{document}"
    )
    assert "went on" in compile_latex(tmp_path, "paper.tex")


def assert_fits(folder, latex):
    (folder / "table.tex").write_text(latex)
    logs = [compile_latex(folder, "table.tex")]
    for options in ("12pt", "twocolumn"):
        paper = rf"\documentclass[{options}]{{article}}\begin{{document}}Text.\input{{table}}\end{{document}}"
        (folder / "paper.tex").write_text(paper)
        logs.append(compile_latex(folder, "paper.tex"))
    assert not re.findall(r"Overfull.*|Float too large.*", "\n".join(logs))


@needs_latex
@pytest.mark.parametrize(
    ("schemes", "datasets"),
    [
        ([f"RandomForest{at}" for at in range(7)], ["iris", "pima_diabetes", "german_credit"]),
        ([f"FilteredClassifier {at}" for at in range(15)], [f"set {at}" for at in range(60)]),
        ([f"{'WM' * 40}{at}" for at in range(3)], ["a.long_relation-name." * 9, "日本語" * 9, "W" * 70]),
    ],
    ids=["seven", "fifteen", "long names"],
)
def test_latex_fits_the_page(schemes, datasets, tmp_path):
    comparison = wekalike.compare(made_up(schemes, datasets))
    latex = comparison.to_latex()
    assert all(
        latex_text(cell.figure) in latex for row in comparison.tables()[0].rows[:-1] for cell in row[2:]
    )
    assert_fits(tmp_path, latex)


@needs_latex
def test_any_table_fits_the_page(tmp_path):
    rows = [["term " * 30, "x" * 90, "9" * 60, "0.5"]] * 12
    table = TextTable("T" * 150, ["a", "b" * 80, "c", "d"], rows, ["n" * 300] * 20, text_columns=2)
    assert_fits(tmp_path, latex_file([table, TextTable("Empty", ["a"], [])]))


def test_schemes_are_chosen_and_ordered():
    frame = made_up(["A", "B", "C", "D"])
    comparison = wekalike.compare(frame, schemes=["D", 1, "B"], baseline="A", deviations=False, folds=False)
    means = comparison.tables()[0]
    assert means.head == ["Dataset", "(1) D", "(2) A", "(3) B"]
    assert re.fullmatch(r"one \d\d\.\d\d v \d\d\.\d\d \d\d\.\d\d v", " ".join(map(str, means.rows[0])))
    assert list(map(str, means.rows[-1])) == ["(v/ /*)", "(2/0/0)", "", "(2/0/0)"]
    assert "(10)" not in str(comparison) and "the 3 schemes shown, of 4" in str(comparison)
    for schemes, words in [("A,E", "no scheme 'E' to show"), ("A,1", "chosen twice"), ([], "at least one")]:
        with pytest.raises(OptionError, match=words):
            wekalike.compare(frame, schemes=schemes)


def test_several_metrics_stand_side_by_side(capsys):
    metrics, path = ["Root_mean_squared_error", "Percent_correct"], GOLDEN / "results.arff"
    together = wekalike.compare(path, metrics, schemes="2,1")
    means = together.tables()[0]
    assert means.head == ["Dataset", "Scheme", "Folds", *metrics]
    for column, metric in enumerate(metrics, 3):
        alone = wekalike.compare(path, metric, schemes="2,1").tables()[0]
        assert [row[column] for row in means.rows] == [cell for row in alone.rows[:-1] for cell in row[2:]]
    assert together.to_pandas()["metric"].unique().tolist() == metrics

    flags = ["-metric", ",".join(metrics), "-schemes", "2,1", "-no-folds", "-no-deviations"]
    assert main(["compare", str(path), *flags]) == 0
    plain = wekalike.compare(path, metrics, schemes=[2, 1], folds=False, deviations=False)
    assert capsys.readouterr().out == plain.to_text()


def test_latex_escapes():
    assert latex_text(r"é 5% \x -- 日") == r"\'{e} 5\% \textbackslash{}x -{}- {[}U+65E5{]}"


def test_notebooks_get_escaped_tables():
    shown = wekalike.compare(made_up(["<b>x</b>", "B"]))._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in shown
    assert "<b>x" not in shown
