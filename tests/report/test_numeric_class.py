import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import CapabilityError, Instances, report
from wekalike.cli import main

from forest_support import built
from support import needs_weka, run_weka, sample, sample_path

pyplot = pytest.importorskip("matplotlib.pyplot")
pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def evaluated(spec, data):
    model, evaluation = built(spec, data), wekalike.Evaluation(data)
    evaluation.evaluateModel(model, data)
    return model, evaluation


def test_the_plots_show_the_rows_that_have_a_class():
    frame = sample("cpu").to_pandas()
    frame.loc[:8, "class"] = np.nan
    model, evaluation = evaluated("LinearRegression", Instances.from_pandas(frame))
    actual, predicted = frame["class"][9:], model.distributionsForInstances(frame[9:])[:, 0]
    np.testing.assert_allclose(
        report.plot_predictions(evaluation).collections[0].get_offsets().T, [actual, predicted]
    )
    residuals = report.plot_residuals(evaluation).collections[0].get_offsets()
    np.testing.assert_allclose(residuals.T, [predicted, actual - predicted])
    assert sum(bar.get_height() for bar in report.plot_residual_histogram(evaluation).patches) == 200


def test_each_plot_names_the_kind_of_class_that_it_needs():
    with pytest.raises(CapabilityError, match="needs a numeric class"):
        report.plot_residuals(evaluated("ZeroR", sample("iris"))[1])
    evaluation = evaluated("ZeroR", sample("cpu"))[1]
    for plot in (
        report.plot_confusion,
        report.plot_roc,
        report.plot_precision_recall,
        report.plot_calibration,
    ):
        with pytest.raises(CapabilityError, match="plot_predictions"):
            plot(evaluation)


def test_the_errors_of_a_date_are_in_days(tmp_path):
    frame = pd.DataFrame({"x": [0.5, 1.5] * 5, "due": pd.to_datetime(["2020-01-01", "2020-01-21"] * 5)})
    data = Instances.from_pandas(frame)
    model, evaluation = evaluated("ZeroR", data)
    assert set(report.plot_residuals(evaluation).collections[0].get_offsets()[:, 1]) == {-10, 10}
    report.write_classifier_page(tmp_path / "page.html", model, evaluation, data)
    assert "Mean absolute error, in days</span><b>10</b>" in (tmp_path / "page.html").read_text()


def test_an_experiment_prefers_the_smaller_error_and_shows_its_digits(tmp_path, capsys):
    frame = sample("cpu").to_pandas()
    frame.assign(**{"class": frame["class"] / 1e6}).to_csv(tmp_path / "tiny.csv", index=False)
    schemes = ["-W", "ZeroR", "-W", "LinearRegression", "-runs", "2", "-out", str(tmp_path / "results")]
    assert main(["experiment", str(tmp_path / "tiny.csv"), *schemes]) == 0
    printed = capsys.readouterr().out
    assert "Root_mean_squared_error (smaller is better)" in printed and "0.000149(" in printed
    assert wekalike.compare(tmp_path / "results").to_pandas().wins.tolist() == [0, 1]


@needs_weka
@pytest.mark.parametrize("flags", [["-split-percentage", "66"], ["-p", "1,2"]])
def test_the_text_is_wekas(flags, capsys):
    def without_times(text):
        return [line for line in text.splitlines() if not line.startswith("Time taken")]

    command = ["weka.classifiers.rules.ZeroR", "-t", str(sample_path("cpu")), *flags]
    assert main(command) == 0
    assert without_times(capsys.readouterr().out) == without_times(run_weka(*command))
