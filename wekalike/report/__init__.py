"""JSON and HTML views, and plots."""

from wekalike.runtime.lazy import exports

_HOMES = {
    "model_view": ".pages",
    "odds_ratio_table": ".odds_ratios",
    "plot_boundary": ".plots.boundary_plot",
    "plot_boxes": ".plots.experiment_plots",
    "plot_calibration": ".plots.evaluation_plots",
    "plot_coefficients": ".plots.model_plots",
    "plot_confusion": ".plots.evaluation_plots",
    "plot_critical_difference": ".plots.experiment_plots",
    "plot_exhibit": ".plots.model_plots",
    "plot_histogram": ".plots.data_plots",
    "plot_importance": ".plots.model_plots",
    "plot_forest": ".odds_ratios",
    "plot_learning_curves": ".plots.experiment_plots",
    "plot_lift": ".plots.evaluation_plots",
    "plot_loss": ".plots.model_plots",
    "plot_precision_recall": ".plots.evaluation_plots",
    "plot_predictions": ".plots.numeric_plots",
    "plot_residual_histogram": ".plots.numeric_plots",
    "plot_residuals": ".plots.numeric_plots",
    "plot_roc": ".plots.evaluation_plots",
    "plot_scatter": ".plots.data_plots",
    "plot_threshold_cost": ".plots.threshold_plot",
    "plot_tree": ".plots.tree_plot",
    "plot_selection": ".selection",
    "write_classifier_page": ".pages",
    "write_data_page": ".data_page",
    "write_experiment_page": ".pages",
    "write_forest": ".odds_ratios",
    "write_odds_ratios": ".odds_ratios",
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
