"""The schemes of Weka that wekalike lacks."""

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
