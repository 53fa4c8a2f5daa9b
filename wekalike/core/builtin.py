"""The built-in schemes: where each lives, and its name in Weka. Nothing is imported until it is used."""

# class name: (module under wekalike.classifiers, Weka's name under weka.classifiers or None)
CLASSIFIERS: dict[str, tuple[str, str | None]] = {
    "GradientDescentLogistic": ("logistic.gradient_descent", None),
    "Logistic": ("logistic.weka_logistic", "functions.Logistic"),
    "LogisticRegressionWithSGD": ("logistic.sgd", None),
    "ZeroR": ("zero_r", "rules.ZeroR"),
}

# class name: (module under wekalike.filters, Weka's name under weka.filters)
FILTERS: dict[str, tuple[str, str | None]] = {
    "MultiFilter": ("multi_filter", "MultiFilter"),
    "NominalToBinary": ("nominal_to_binary", "unsupervised.attribute.NominalToBinary"),
    "Normalize": ("scaling", "unsupervised.attribute.Normalize"),
    "Remove": ("remove", "unsupervised.attribute.Remove"),
    "RemoveUseless": ("remove", "unsupervised.attribute.RemoveUseless"),
    "ReplaceMissingValues": ("replace_missing", "unsupervised.attribute.ReplaceMissingValues"),
    "Standardize": ("scaling", "unsupervised.attribute.Standardize"),
}
