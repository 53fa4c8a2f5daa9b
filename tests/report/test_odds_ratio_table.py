import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from wekalike import TrustWarning
from wekalike.cli import main
from wekalike.report import odds_ratio_table, plot_forest, write_odds_ratios

from study_support import study_frame, trained

FRAME = study_frame().rename(columns={"age": "=age_$x|%", "bmi": r"\bye{"})


@pytest.fixture(scope="module")
def model():
    return trained(FRAME, reference_levels={"race": "white"}, term_tests=True, marginal_effects=True)


def test_the_text_has_ratios_reference_levels_rows_and_events(model):
    lines = [" ".join(line.split()) for line in odds_ratio_table(model).splitlines()]
    smoke = model.inference().table.set_index("term").loc["smoke=yes"]
    figures = "{:.2f} {:.2f} to {:.2f}".format(*smoke[["odds_ratio", "odds_ratio_lower", "odds_ratio_upper"]])
    assert lines[lines.index("smoke=no 1 (reference)") + 1] == f"smoke=yes {figures} <0.001"
    assert "race=white 1 (reference)" in lines
    assert f"Rows used: 400. Events: {(FRAME['low'] == 'b').sum()} (b)." in lines


def test_names_stay_text_and_csv_keeps_every_digit(model):
    assert r"| =age\_\$x\|% |" in odds_ratio_table(model, "markdown")
    table = pd.read_csv(io.StringIO(odds_ratio_table(model, "csv")))
    assert table["term"][0] == "'=age_$x|%"
    estimated = table[table["note"] != "reference"]
    np.testing.assert_allclose(estimated["upper"], model.inference().table["odds_ratio_upper"][:-1], 1e-14)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits(model, tmp_path):
    write_odds_ratios(model, tmp_path / "t.tex")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, check=True
    )
    assert b"Overfull" not in run.stdout


def test_the_forest_plot_draws_each_interval_in_the_tables_order(model):
    ax = plot_forest(model, Figure().add_subplot())
    assert [label.get_text() for label in ax.get_yticklabels()][2:5] == [
        "race=white",
        "race=black",
        "race=other",
    ]
    drawn = [line.get_xdata() for line in ax.lines[1:] if len(line.get_xdata()) == 2]
    limits = model.inference().table[["odds_ratio_lower", "odds_ratio_upper"]][:-1]
    np.testing.assert_allclose([pair for pair in drawn if not np.isnan(pair[0])], limits)


def test_a_separated_term_gets_no_figure_to_quote():
    with pytest.warns(TrustWarning):
        text = odds_ratio_table(trained(FRAME.assign(low=FRAME["low"].where(FRAME["race"] != "other", "b"))))
    assert "race=other separated" in " ".join(text.split())
    assert "-firth" in text


def test_a_saved_model_writes_the_table_that_its_training_command_wrote(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    study_frame().to_csv("s.csv", index=False)
    options = ["-terms", "spline(age, 3) + smoke*ui", "-group", "clinic", "-x", "3", "-term-tests"]
    assert main(["Logistic", "-t", "s.csv", *options, "-odds-table", "a.md", "-d", "m.model"]) == 0
    assert main(["Logistic", "-l", "m.model", "-odds-table", "b.md", "-forest-plot", "f.svg"]) == 0
    assert (tmp_path / "a.md").read_text() == (tmp_path / "b.md").read_text()
    assert "clustering by 'clinic'" in (tmp_path / "a.md").read_text()
    assert "<svg" in (tmp_path / "f.svg").read_text()
    assert main(["NaiveBayes", "-t", "s.csv", "-odds-table", "c.md"]) != 0
    assert main(["Logistic", "-t", "s.csv", "-odds-table", "c.doc"]) != 0
    assert "must end in one of" in capsys.readouterr().err
