"""The schemes of Weka that wekalike lacks, and what to tell someone who asks for one."""

_SCALED = "wekalike FilteredClassifier -F Normalize -W "

# What does the same job by another algorithm, and the command for it. Those that measure distances or descend
# a gradient come with the scaling that Weka's own would have done.
STAND_INS = {
    "BayesNet": ("a Bayesian network with the class as the only parent", "wekalike NaiveBayes -D"),
    "JRip": ("another rule learner", "wekalike PART"),
    "LibLINEAR": ("another linear support vector machine", "wekalike SMO"),
    "LibSVM": ("another support vector machine with an RBF kernel", 'wekalike SMO -K "RBFKernel -G 1"'),
    "LogitBoost": (
        "gradient boosting from scikit-learn",
        "wekalike sklearn.ensemble.GradientBoostingClassifier",
    ),
    "M5P": ("a regression tree, with means and not linear models in its leaves", "wekalike REPTree"),
    "MultilayerPerceptron": (
        "the neural network from scikit-learn, for a nominal class",
        f"{_SCALED}sklearn.neural_network.MLPClassifier -- -max_iter 2000",
    ),
    "SGD": ("scikit-learn's, for a nominal class", f"{_SCALED}sklearn.linear_model.SGDClassifier"),
}

# By what they are, in the words of the message.
_SCHEMES = {
    "classifier": """AdditiveRegression DecisionTable GaussianProcesses HoeffdingTree InputMappedClassifier
        IterativeClassifierOptimizer KStar LMT LWL M5Rules MultiClassClassifierUpdateable MultiScheme
        NaiveBayesMultinomialText NaiveBayesMultinomialUpdateable RandomCommittee RandomSubSpace
        RandomizableFilteredClassifier RegressionByDiscretization SGDText SMOreg SerializedClassifier
        SimpleLinearRegression VotedPerceptron WeightedInstancesHandlerWrapper""",
    "filter": """AddCluster AddID AddNoise AddUserFields AddValues CartesianProduct
        ChangeDateFormat ClassAssigner ClassConditionalProbabilities ClassOrder ClusterMembership Copy
        DateToNumeric FirstOrder FixedDictionaryStringToWordVector InterquartileRange KernelFilter
        MakeIndicator MathExpression MergeInfrequentNominalValues MergeManyValues MergeNominalValues
        MergeTwoValues NumericCleaner NumericToBinary NumericToDate NumericTransform
        Obfuscate OrdinalToNumeric PKIDiscretize PartitionMembership PartitionedMultiFilter
        RandomProjection RandomSubset RemoveByName RemoveDuplicates RemoveFrequentValues
        RemoveMisclassified RenameAttribute RenameNominalValues RenameRelation
        ReplaceMissingWithUserConstant ReplaceWithMissingValue ReservoirSample SortLabels
        SubsetByExpression SwapValues TimeSeriesDelta TimeSeriesTranslate Transpose""",
    "attribute evaluator": """ChiSquaredAttributeEval ClassifierAttributeEval ClassifierSubsetEval
        OneRAttributeEval""",
    "search": "ExhaustiveSearch GeneticSearch LinearForwardSelection RandomSearch RankSearch",
}
# Whole jobs that nothing here does, by Weka's package.
_JOBS = {
    "clusterers": (
        "clustering",
        "Canopy Cobweb DBSCAN EM FarthestFirst FilteredClusterer HierarchicalClusterer "
        "MakeDensityBasedClusterer SimpleKMeans XMeans",
    ),
    "associations": ("association rules", "Apriori FPGrowth FilteredAssociator"),
}


def why_lacking(name: str) -> str | None:
    """Return the message for a short or full name of Weka's that we lack, or None for any other name."""
    package, _, short = name.rpartition(".")
    for home, (job, schemes) in _JOBS.items():
        if short == home or package.endswith(home) or short in schemes.split():
            return (
                f"wekalike has no {job}, so it cannot run {name}. It learns to predict a class or a number."
            )
    if name.endswith("attributeSelection.PrincipalComponents"):
        return "wekalike has PrincipalComponents only as a filter: wekalike PrincipalComponents -i IN -o OUT"
    if short in STAND_INS:
        what, command = STAND_INS[short]
        extra = " (it needs the sklearn extra)" if "sklearn." in command else ""
        return (
            f"wekalike does not have Weka's {short}. The nearest is {what}, which gives other results: "
            f"{command}{extra}"
        )
    for kind, schemes in _SCHEMES.items():
        if short in schemes.split():
            return f'wekalike does not have Weka\'s {kind} {short}. "wekalike list" shows what it has.'
    if package.startswith("weka.gui"):
        return f'wekalike does not have Weka\'s windows, such as {short}. "wekalike -h" lists its commands.'
    return None
