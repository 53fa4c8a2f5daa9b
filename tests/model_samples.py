"""A stored model of every built-in scheme, and what each gave on some rows when it was saved.

``python tests/model_samples.py`` adds the samples that the current format lacks. Given names, or "all", it
makes those again, which is right only while the format has not been released.
"""

import json
import sys
import warnings

import numpy as np
import sample_plug_ins

import wekalike
from wekalike.base.lookup.registry import BUILT_IN
from wekalike.base.scheme import from_spec
from wekalike.io.models.file import FORMAT

from support import REFERENCE

FOLDER = REFERENCE / "models"
# Every built-in classifier and filter has a sample under its own name. These set options, or add kinds of
# state. Evaluators and searches are stored as options.
SPECS = {entry.name: entry.name for entry in BUILT_IN if entry.role in ("classifier", "filter")} | {
    "AttributeSelection-ranker": 'AttributeSelection -E "InfoGainAttributeEval -M" -S "Ranker -N 3"',
    "AddClassification": "AddClassification -classification -distribution -error -W NaiveBayes",
    "AddExpression": "AddExpression -E \"ifelse(nominal1 is 'low', a1^2, -numeric2)\"",
    "Bagging": "Bagging -O -I 3",
    "CVParameterSelection": "CVParameterSelection -X 2 -grid min_bucket_size=1,6 -W OneR",
    "CostSensitiveClassifier": 'CostSensitiveClassifier -cost-matrix "[0 1 2; 3 0 1; 1 4 0]" -W NaiveBayes',
    "Discretize-binary": "Discretize -D -F -B 3",
    "FilteredClassifier-text": 'FilteredClassifier -F "StringToWordVector -C -I -N 1" -W Logistic -- -R 1',
    "Logistic-inference": "Logistic -R 0 -inference",
    "MultiClassClassifier": "MultiClassClassifier -M 3 -P -W NaiveBayes",
    "Logistic-terms": 'Logistic -terms "numeric1*numeric2" -complete-cases -term-tests -marginal-effects',
    "ModelTerms": 'ModelTerms -terms "spline(numeric1, 3)+nominal1*numeric2" -reference-levels nominal1=low',
    "MultiFilter": "MultiFilter -F Standardize -F NominalToBinary",
    "NaiveBayes-discretized": "NaiveBayes -D",
    "NaiveBayes-kernels": "NaiveBayes -K",
    "Remove": "Remove -R 1",
    "RemoveRange": "RemoveRange -R 1-9",
    "RemoveWithValues": "RemoveWithValues -C nominal1 -L 1 -H -F",
    "Reorder": "Reorder -R 3-1,1",
    "Stacking": "Stacking -X 3 -B NaiveBayes -B DecisionStump -M Logistic",
    "SMO-calibrated": 'SMO -M -K "RBFKernel -G 1"',
    "SupervisedNominalToBinary-ranked": "SupervisedNominalToBinary",
}


def current_samples():
    """Return the untrained scheme for each sample file that the current format should have."""
    version = f"version-{FORMAT}"
    built_in = {FOLDER / version / f"{name}.model": from_spec(spec) for name, spec in SPECS.items()}
    plug_ins = {
        FOLDER / "plug-ins" / version / f"{kind.__name__}.model": kind() for kind in sample_plug_ins.ALL
    }
    return built_in | plug_ins


def rows(name):
    """Return a sample's training rows, and the stored rows that it is tried on."""
    is_numeric = name.endswith("ranked") or name == "LinearRegression"
    data = wekalike.read(FOLDER / "rows.arff", target="numeric1" if is_numeric else "class")
    if "String" not in SPECS.get(name, name):
        data = data.select(column for column in data.header.names if "string" not in column)
    if name == "NaiveBayesMultinomial":  # It learns only from complete counts.
        data = data.select(column for column in data.header.names if "nominal" not in column)
        return data[:80][~np.isnan(data[:80].to_numpy()).any(axis=1)], data[80:]
    return data[:80], data[80:]


def results(scheme, data):
    """Return distributions, or filtered cells."""
    with warnings.catch_warnings(action="ignore", category=wekalike.TrustWarning):
        if scheme.role == "classifier":
            return scheme.distributionsForInstances(data)
        return scheme.process(data).to_numpy()


def make(scheme, path):
    train, test = rows(path.stem)
    if scheme.role == "classifier":
        scheme.buildClassifier(train)
    else:
        scheme.setInputFormat(train)
        scheme.process(train)
    path.parent.mkdir(parents=True, exist_ok=True)
    wekalike.save(scheme, path)
    expected = results(scheme, test)
    path.with_suffix(".json").write_text(
        json.dumps(np.where(np.isnan(expected), None, expected).tolist()) + "\n"
    )


if __name__ == "__main__":
    for path, scheme in current_samples().items():
        if path.stem in sys.argv or "all" in sys.argv or not path.exists():
            make(scheme, path)
