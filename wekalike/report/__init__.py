"""JSON and HTML views, and plots."""

from wekalike.runtime.lazy import exports

_HOMES = {
    "model_view": ".pages",
    "odds_ratio_table": ".odds_ratios",
    "plot_boundary": ".boundary_plot",
    "plot_boxes": ".experiment_plots",
    "plot_calibration": ".evaluation_plots",
    "plot_coefficients": ".model_plots",
    "plot_confusion": ".evaluation_plots",
    "plot_critical_difference": ".experiment_plots",
    "plot_exhibit": ".model_plots",
    "plot_histogram": ".data_plots",
    "plot_importance": ".model_plots",
    "plot_forest": ".odds_ratios",
    "plot_learning_curves": ".experiment_plots",
    "plot_lift": ".evaluation_plots",
    "plot_loss": ".model_plots",
    "plot_precision_recall": ".evaluation_plots",
    "plot_predictions": ".numeric_plots",
    "plot_residual_histogram": ".numeric_plots",
    "plot_residuals": ".numeric_plots",
    "plot_roc": ".evaluation_plots",
    "plot_scatter": ".data_plots",
    "plot_threshold_cost": ".threshold_plot",
    "plot_tree": ".tree_plot",
    "plot_selection": ".selection",
    "write_classifier_page": ".pages",
    "write_data_page": ".data_page",
    "write_experiment_page": ".pages",
    "write_forest": ".odds_ratios",
    "write_odds_ratios": ".odds_ratios",
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
