import numpy as np
import pytest
from matplotlib.figure import Figure

import wekalike
from wekalike import CapabilityError, DataError, Evaluation, Experiment, OptionError, report
from wekalike.base.scheme import from_spec
from wekalike.report.plots.evaluation_plots import _thinned

from experiment_support import made_up
from support import sample


@pytest.fixture
def ax():
    return Figure().add_subplot()


def trained(spec, name):
    data, model = sample(name), from_spec(spec)
    model.buildClassifier(data)
    evaluation = Evaluation(data)
    evaluation.evaluateModel(model, data)
    return model, evaluation, data


@pytest.fixture(scope="module")
def diabetes():
    return trained("Logistic", "diabetes")


def test_the_heat_map_has_actual_classes_as_rows(diabetes, ax):
    assert report.plot_confusion(diabetes[1], ax=ax) is ax
    cells = {text.get_position()[::-1]: float(text.get_text()) for text in ax.texts}
    assert cells == dict(np.ndenumerate(diabetes[1].confusionMatrix()))


@pytest.mark.parametrize(
    ("plot", "area"), [(report.plot_roc, "areaUnderROC"), (report.plot_precision_recall, "areaUnderPRC")]
)
def test_the_area_under_a_drawn_curve_is_the_reported_one(diabetes, ax, plot, area):
    x, y = plot(diabetes[1], ["tested_positive"], ax=ax).lines[-1].get_data()
    assert np.trapezoid(y, x) == pytest.approx(getattr(diabetes[1], area)(1))


def test_a_long_curve_is_thinned_without_losing_its_corners():
    x = np.r_[np.linspace(0, 0.5, 50_000), np.linspace(0.5, 1, 50_000)]
    y = np.repeat([0.0, 1.0], 50_000)
    few_x, few_y = _thinned(x, y)
    assert len(few_x) < 1600
    assert np.trapezoid(few_y, few_x) == pytest.approx(0.5)


def test_calibration(diabetes, ax):
    drawn = report.plot_calibration(diabetes[1], [1], ax=ax).lines[-1].get_data()
    np.testing.assert_array_equal(drawn, diabetes[1].calibration_curve(1)[:2])


def test_the_loss_curve_marks_its_stop(diabetes, ax):
    model = diabetes[0]
    curve, stop = report.plot_loss(model, ax=ax).lines
    np.testing.assert_array_equal(curve.get_ydata(), model.loss_history)
    assert stop.get_xydata().tolist() == [[model.iterations, model.loss_history[-1]]]
    assert model.stop_reason in ax.get_legend().texts[0].get_text()


def test_coefficients_have_their_intervals(diabetes, ax):
    model, _, data = diabetes
    report.plot_coefficients(model, data, count=1, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["plas (per SD)"]
    expected = model.inference().table.set_index("term").loc["plas", ["lower", "upper"]].astype(float)
    np.testing.assert_allclose(
        ax.collections[0].get_segments()[0][:, 0], expected * data.variance("plas") ** 0.5
    )


def test_a_wrapped_learner_is_found_and_another_refused(ax):
    assert report.plot_loss(trained("FilteredClassifier -W Logistic -- -R 1", "iris")[0], ax=ax).lines
    with pytest.raises(CapabilityError, match="logistic"):
        report.plot_loss(trained("ZeroR", "iris")[0], ax=ax)


def test_the_boundary_lies_where_the_model_puts_it(ax):
    model, _, data = trained("OneR", "iris")  # It cuts petalwidth at 0.8 and 1.75.
    image = report.plot_boundary(model, data, ["sepalwidth", "petalwidth"], ax=ax).images[0]
    pixels, (*_, low, high) = np.asarray(image.get_array()), image.get_extent()
    assert (pixels == pixels[:, :1]).all()
    edges = np.flatnonzero(np.diff(pixels[:, 0], axis=0).any(axis=1)) + 1
    assert low + edges / len(pixels) * (high - low) == pytest.approx([0.8, 1.75], abs=0.01)
    with pytest.raises(OptionError, match="two different numeric"):
        report.plot_boundary(model, data, ["sepalwidth", "class"], ax=ax)


def test_boxes_show_the_medians(ax):
    frame = made_up()
    report.plot_boxes(wekalike.compare(frame), "two", ax=ax)
    medians = [
        line.get_xdata()[0] for line in ax.lines if line.get_linewidth() == 1.5 and len(line.get_xdata()) == 2
    ]
    expected = frame[frame.Key_Dataset == "two"].groupby("Scheme_name").Percent_correct.median()
    assert medians == pytest.approx(expected.tolist())
    with pytest.raises(OptionError, match="'one', 'two'"):
        report.plot_boxes(wekalike.compare(frame), ax=ax)


def test_learning_curves_show_the_means(ax):
    frame = Experiment(sample("iris"), "NaiveBayes", runs=1, folds=3, learning_curve=[10, 100]).run()
    (line,) = report.plot_learning_curves(wekalike.compare(frame), ax=ax).lines
    expected = frame.groupby("Key_Training_percent").Percent_correct.mean()
    np.testing.assert_allclose(line.get_xydata(), list(expected.items()))
    with pytest.raises(DataError, match="no learning curve"):
        report.plot_learning_curves(wekalike.compare(made_up()), "one", ax=ax)


def test_a_bar_joins_only_the_schemes_that_do_not_differ(ax):
    frame = made_up(datasets=list("abcdefghij"))
    frame.loc[frame.Scheme_name == "C", "Percent_correct"] -= 10
    comparison = wekalike.compare(frame)
    (bar,) = (line for line in report.plot_critical_difference(comparison, ax=ax).lines if line.get_gid())
    assert bar.get_xdata() == pytest.approx(sorted(comparison.ranking.mean_ranks[1:]), abs=0.05)


def test_without_axes_a_figure_is_made(diabetes):
    import matplotlib.pyplot as plt

    figure = report.plot_roc(diabetes[1]).figure
    assert plt.fignum_exists(figure.number)
    plt.close(figure)
