"""The ensembles and wrappers that are compared with Weka, and what Weka makes of them.

``python tests/ensemble_support.py`` records Weka's results again.
"""

import functools
import gzip
import json
import re

from forest_support import data_set, weka_runs
from support import REFERENCE

FILE = REFERENCE / "ensembles" / "runs.json.gz"
_PACKAGES = {
    "meta": "AdaBoostM1 Bagging ClassificationViaRegression CVParameterSelection MultiClassClassifier "
    "Stacking Vote",
    "rules": "OneR ZeroR",
    "trees": "DecisionStump J48 RandomTree REPTree",
}
_VOTERS = '-B DecisionStump -B "OneR -B 2" -B "J48 -A" -B ZeroR'
_ANY_SET = [
    "DecisionStump",
    "AdaBoostM1",
    "AdaBoostM1 -I 6 -P 80",
    "AdaBoostM1 -I 3 -Q -S 5",
    "AdaBoostM1 -I 3 -W OneR",
    "AdaBoostM1 -I 3 -W J48",
    "Bagging -I 2 -W J48",
    "Bagging -I 3 -O -print",
    "Bagging -I 3 -P 70 -S 9 -O -represent-copies-using-weights -W DecisionStump",
    *(f"Vote -R {rule} {_VOTERS}" for rule in ("AVG", "PROD", "MAJ", "MIN", "MAX")),
    "MultiClassClassifier -W OneR",
    "MultiClassClassifier -M 1 -R 0.7 -S 4 -W DecisionStump",
    "MultiClassClassifier -M 3 -W DecisionStump",
    "MultiClassClassifier -M 3 -P -W DecisionStump",
]
# Weka's refuse row weights.
_UNWEIGHTED = [
    "Stacking -X 3 -S 2 -B DecisionStump -B REPTree -M REPTree",
    'CVParameterSelection -P "M 1 9 3" -P "N 2 3 2" -X 2 -W REPTree -- -S 2',
    'CVParameterSelection -P "K 1 A 3 R" -X 2 -S 3 -W RandomTree',
    'CVParameterSelection -P "C 0.1 0.5 5" -X 2 -W J48',
]
_SPECS_BY_SET = {
    "glass": _ANY_SET + _UNWEIGHTED,
    "labor": _ANY_SET + _UNWEIGHTED,
    "gaps weights": _ANY_SET,
    "gaps unlabelled": [
        *_ANY_SET,
        _UNWEIGHTED[0],
        "MultiClassClassifier -M 2 -W DecisionStump",
        "MultiClassClassifier -M 2 -L -W OneR",
        "ClassificationViaRegression -W DecisionStump",
    ],
    "cpu": [
        "DecisionStump",
        "Bagging -I 3 -O -print -W DecisionStump",
        *(f"Vote -R {rule} -B DecisionStump -B ZeroR" for rule in ("AVG", "MIN", "MAX")),
        "Stacking -X 3 -B DecisionStump -B ZeroR -M DecisionStump",
    ],
}


def in_full(spec):
    """Give every classifier in a spec its package, as Weka needs."""
    for package, names in _PACKAGES.items():
        spec = re.sub(rf"\b({names.replace(' ', '|')})\b", rf"weka.classifiers.{package}.\1", spec)
    return spec


CASES = [(name, spec) for name, specs in _SPECS_BY_SET.items() for spec in specs]


@functools.cache
def recorded():
    return json.loads(gzip.decompress(FILE.read_bytes()))


if __name__ == "__main__":
    results = {}
    for name, specs in _SPECS_BY_SET.items():
        results |= weka_runs([in_full(spec) for spec in specs], {name: data_set(name)})
    FILE.parent.mkdir(exist_ok=True)
    FILE.write_bytes(gzip.compress(json.dumps(results).encode(), mtime=0))
