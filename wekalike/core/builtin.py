"""The built-in schemes: where each lives, and its name in Weka. Nothing is imported until it is used."""

# class name: (module under wekalike.classifiers, Weka's name under weka.classifiers or None)
CLASSIFIERS: dict[str, tuple[str, str | None]] = {
    "CostSensitiveClassifier": ("cost_sensitive", "meta.CostSensitiveClassifier"),
    "FilteredClassifier": ("filtered", "meta.FilteredClassifier"),
    "GradientDescentLogistic": ("logistic.gradient_descent", None),
    "Logistic": ("logistic.weka_logistic", "functions.Logistic"),
    "LogisticRegressionWithSGD": ("logistic.sgd", None),
    "NaiveBayes": ("naive_bayes", "bayes.NaiveBayes"),
    "OneR": ("one_r", "rules.OneR"),
    "ZeroR": ("zero_r", "rules.ZeroR"),
}

# class name: (module under wekalike.filters, Weka's name under weka.filters)
FILTERS: dict[str, tuple[str, str | None]] = {
    "Center": ("scaling", "unsupervised.attribute.Center"),
    "ClassBalancer": ("class_balancer", "supervised.instance.ClassBalancer"),
    "Discretize": ("discretize", "unsupervised.attribute.Discretize"),
    "MultiFilter": ("multi_filter", "MultiFilter"),
    "NominalToBinary": ("nominal_to_binary", "unsupervised.attribute.NominalToBinary"),
    "Normalize": ("scaling", "unsupervised.attribute.Normalize"),
    "NumericToNominal": ("to_nominal", "unsupervised.attribute.NumericToNominal"),
    "Remove": ("remove", "unsupervised.attribute.Remove"),
    "RemoveUseless": ("remove", "unsupervised.attribute.RemoveUseless"),
    "ReplaceMissingValues": ("replace_missing", "unsupervised.attribute.ReplaceMissingValues"),
    "Resample": ("resample", "unsupervised.instance.Resample"),
    "Standardize": ("scaling", "unsupervised.attribute.Standardize"),
    "StringToNominal": ("to_nominal", "unsupervised.attribute.StringToNominal"),
    "StringToWordVector": ("word_vector", "unsupervised.attribute.StringToWordVector"),
    "SupervisedDiscretize": ("discretize", "supervised.attribute.Discretize"),
    "SupervisedNominalToBinary": ("ranked_binary", "supervised.attribute.NominalToBinary"),
    "SupervisedResample": ("resample", "supervised.instance.Resample"),
}

# Weka classifiers that we lack, and the scikit-learn estimator most like each.
NEAREST_ESTIMATORS = {
    "AdaBoostM1": "sklearn.ensemble.AdaBoostClassifier",
    "Bagging": "sklearn.ensemble.BaggingClassifier",
    "DecisionStump": "sklearn.tree.DecisionTreeClassifier -max_depth 1",
    "IBk": "sklearn.neighbors.KNeighborsClassifier -n_neighbors 1",
    "J48": "sklearn.tree.DecisionTreeClassifier -criterion entropy -min_samples_leaf 2",
    "LibSVM": "sklearn.svm.SVC",
    "LogitBoost": "sklearn.ensemble.GradientBoostingClassifier",
    "MultilayerPerceptron": "sklearn.neural_network.MLPClassifier",
    "NaiveBayesMultinomial": "sklearn.naive_bayes.MultinomialNB",
    "REPTree": "sklearn.tree.DecisionTreeClassifier",
    "RandomForest": "sklearn.ensemble.RandomForestClassifier",
    "RandomTree": "sklearn.tree.ExtraTreeClassifier",
    "SGD": "sklearn.linear_model.SGDClassifier",
    "SMO": "sklearn.svm.SVC -kernel linear",
}
