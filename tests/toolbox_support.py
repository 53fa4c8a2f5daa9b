"""Classifier and filter runs recorded from Weka. ``python tests/toolbox_support.py`` records them again."""

import functools
import gzip
import io
import json
import tempfile
from pathlib import Path

import numpy as np

import wekalike
from wekalike import Attribute, Instances

from support import REFERENCE, run_weka, sample

FOLDER = REFERENCE / "toolbox"
_U, _S, _C = "weka.filters.unsupervised.", "weka.filters.supervised.", "weka.classifiers."
_WORDS = f"{_U}attribute.StringToWordVector"
_COSTS = f'{_C}meta.CostSensitiveClassifier -cost-matrix "[0 1; 5 0]"'
_BAYES = f"-W {_C}bayes.NaiveBayes"
_EXPRESSIONS = [
    "a1^2*a2/log(a2*4.0+2)",
    "-a2^2+2^-a1*3",
    "2^2^a1-1-a2/2/4",
    "abs(a1)+floor(a1)+ceil(a1)+sqrt(a1)+exp(a1)+sin(A2)+cos(ATT2)+tan(1.)",
    "ifelse(ismissing(a1),0,a1)",
    "ifelse(a2>2 and a1>0,1,2)",
    "ifelse(a2>=2 or a1<0,1,2)",
    "ifelse(log(a1)>0,1,0)",
    "ifelse(!(a2=1)&a1<=0|a5 is 't',rint(a2/2),pow(a2,0.5))",
    "ifelse(a3+a5 is 'pf' or false,1,0)",
    "ifelse(a6 regexp 'w[12].*' or a6 regexp 'w3',1,0)",
    "ifelse(CLASS is 'a',1,0)",
]


def _cases(name, options, *sets):
    return [(f"{name} {option}".strip(), data) for option in options for data in sets]


FILTER_CASES = [
    *_cases(
        f"{_U}attribute.Discretize", ["", "-F", "-F -B 3", "-F -B 40", "-F -M 7"], "labor", "glass", "edge"
    ),
    *_cases(
        f"{_U}attribute.Discretize",
        ["-Y -B 4", "-V -R 1-2 -B 3 -precision 2", "-D -B 3", "-D -Y -B 3"],
        "iris",
    ),
    *_cases(f"{_U}attribute.Discretize", ["-B 3", "-B 3 -unset-class-temporarily"], "cpu"),
    *_cases(
        f"{_S}attribute.Discretize", ["", "-K", "-E"], "glass", "diabetes", "ionosphere", "labor", "weighted"
    ),
    *_cases(f"{_S}attribute.Discretize", ["-D", "-Y -R 2-3"], "iris"),
    *_cases(f"{_S}attribute.NominalToBinary", ["", "-N", "-A"], "labor", "regression"),
    *_cases(f"{_U}attribute.NumericToNominal", ["", "-R 2 -V"], "labor", "cpu", "weighted"),
    *_cases(f"{_U}attribute.StringToNominal", ["-R 1", "-R first-last"], "text"),
    *_cases(f"{_S}instance.ClassBalancer", [""], "labor", "weighted"),
    *_cases(f"{_S}instance.ClassBalancer", ["-num-intervals 2"], "cpu"),
    *_cases(
        f"{_U}instance.Resample",
        ["", "-S 3 -Z 170", "-Z 57 -no-replacement", "-no-replacement", "-Z 30 -no-replacement -V"],
        "iris",
    ),
    *_cases(
        f"{_S}instance.Resample",
        [
            "",
            "-B 1 -S 4",
            "-B 0.3 -Z 57",
            "-no-replacement",
            "-B 1 -no-replacement",
            "-Z 30 -no-replacement -V",
        ],
        "glass",
    ),
    *_cases(f"{_U}attribute.Reorder", ["", "-R last-first", "-R 6,2,6,last", "-R 3-1"], "mixed-weighted"),
    *_cases(f"{_U}attribute.NominalToString", ["", "-C 1-5"], "mixed-weighted"),
    *_cases(f"{_U}attribute.AddExpression", ["", "-E a1+a4 -N sum"], "mixed-weighted"),
    *_cases(f"{_U}attribute.AddExpression", [f'-E "{text}"' for text in _EXPRESSIONS], "mixed"),
    *_cases(
        f"{_S}attribute.AddClassification",
        [
            "-classification -remove-old-class",
            "-distribution -remove-old-class",
            f'-classification -distribution -error -W "{_C}bayes.NaiveBayes -D"',
        ],
        "labor",
    ),
    *_cases(f"{_S}attribute.AddClassification", ["-classification -distribution -error"], "regression"),
    *_cases(f"{_U}instance.Randomize", ["", "-S 3"], "mixed-weighted"),
    *_cases(f"{_U}instance.RemoveRange", ["-R 4-2,9-last", "-R 7,first-3 -V"], "mixed-weighted"),
    *_cases(f"{_U}instance.RemovePercentage", ["", "-P 35 -V"], "mixed"),
    *_cases(f"{_U}instance.RemoveFolds", ["", "-N 4 -F 2 -S 2 -V", "-N 3 -F 3 -S -1"], "mixed"),
    *_cases(f"{_S}instance.StratifiedRemoveFolds", ["", "-N 5 -F 2 -S 4 -V"], "mixed", "regression"),
    *_cases(f"{_S}instance.SpreadSubsample", ["", "-M 1.5 -S 3 -W", "-M 0.5", "-M 2 -X 4"], "mixed", "labor"),
    *_cases(
        f"{_U}instance.RemoveWithValues",
        ["-C 1", "-C 2 -S 2 -V -M", "-C 4 -S 4e11 -F", "-C 3 -L 2 -H", "-C 3 -L 3,1 -V -H", "-L 1,last"],
        "mixed-weighted",
    ),
    *_cases(
        _WORDS,
        [
            *[
                "",
                "-W 5",
                "-W 5 -O",
                "-C -L",
                "-M 9 -P w_",
                "-C -T",
                "-C -I",
                "-W 5 -I",
                "-C -T -I -N 1",
                "-C -N 2",
            ],
            "-R 1",
            "-R 1 -V",
            "-O -I -N 1",
            "-tokenizer weka.core.tokenizers.AlphabeticTokenizer",
            '-tokenizer "weka.core.tokenizers.WordTokenizer -delimiters e,"',
            '-W 20 -C -tokenizer "weka.core.tokenizers.NGramTokenizer -max 2"',
        ],
        "text",
    ),
]
# These are compared apart, since a component's sign is arbitrary.
COMPONENT_CASES = [
    *_cases(f"{_U}attribute.PrincipalComponents", ["", "-C -R 0.999 -A 2", "-M 2 -A -1"], "iris", "cpu"),
    *_cases(f"{_U}attribute.PrincipalComponents", ["-M 4"], "labor"),
]
CLASSIFIER_CASES = [
    *_cases(f"{_C}rules.OneR", ["", "-B 1", "-B 15"], "glass", "diabetes", "labor", "soybean"),
    *_cases(f"{_C}bayes.NaiveBayes", ["", "-D", "-K"], "iris", "labor", "diabetes", "weighted"),
    *_cases(f"{_C}bayes.NaiveBayes", [""], "vote", "edge", "credit-g"),
    *_cases(f"{_C}meta.FilteredClassifier", [_BAYES, f"-W {_C}rules.OneR"], "glass", "labor"),
    *_cases(f"{_C}meta.FilteredClassifier", [f'-F "{_U}attribute.Discretize -F -B 3" {_BAYES}'], "edge"),
    *_cases(f"{_C}meta.FilteredClassifier", [f"-F {_S}instance.ClassBalancer {_BAYES}"], "diabetes"),
    *_cases(
        f"{_C}meta.FilteredClassifier",
        [f'-F "{_WORDS} -C" {_BAYES}', f"-F {_WORDS} -W {_C}rules.OneR"],
        "text",
    ),
    *_cases(_COSTS, ["", _BAYES, f"-M {_BAYES}", f"-M -W {_C}rules.OneR -- -B 3"], "diabetes"),
    *_cases(
        f"{_C}meta.CostSensitiveClassifier", [f'-cost-matrix "[1 2 12.5; 3 0 1; 2 4 1]" {_BAYES}'], "iris"
    ),
]


def _text():
    rng = np.random.default_rng(0)
    words = ["the", "The", "cat", "dog's", "(fox)", "a-b", "end.", "Zoë", "7", "x:y", "why?", "ÉTÉ", "b,c"]
    words += [f"w{number}e" for number in range(25)]
    chances = 1 / np.arange(2, len(words) + 2)

    def text(label):
        drawn = rng.choice(len(words), rng.integers(0, 14), p=chances / chances.sum())
        return None if rng.random() < 0.05 else " ".join(words[(at + 5 * label) % len(words)] for at in drawn)

    rows = [
        [text(k), n % 4, text(0), None if n % 20 == 3 else k] for n, k in enumerate(rng.integers(0, 3, 90))
    ]
    attributes = [Attribute.string("body"), Attribute("stars"), Attribute.string("title")]
    return Instances("text", [*attributes, Attribute("topic", "pqr")], rows, target="topic")


def mixed(weighted=False, rows=36):
    """Return rows with every common kind of attribute, gaps, zeros and unused labels."""
    rng = np.random.default_rng(3)
    columns = {
        Attribute("x"): rng.normal(size=rows).round(2) * rng.integers(2, size=rows),
        Attribute("y"): rng.integers(5, size=rows),
        Attribute("shape", "pqrs"): rng.integers(3, size=rows),
        Attribute.date("day", "yyyy-MM-dd"): rng.integers(9000, size=rows) * 864e5,
        Attribute("flag", "ft"): rng.integers(2, size=rows),
        Attribute.string("note"): [f"w{number} z" for number in rng.integers(4, size=rows)],
    }
    cells = [[None if rng.random() < 0.1 else value for value in column] for column in columns.values()]
    cells.append(rng.choice([0, 0, 0, 1, 1, 3], rows))
    data = Instances(
        "mixed", [*columns, Attribute("class", "abzc")], zip(*cells, strict=True), target="class"
    )
    return data.derive(weights=rng.integers(1, 6, rows) / 2) if weighted else data


def split(name):
    """Return the training and test rows of a sample set, or of one of the variants made here."""
    if name == "edge":
        return tuple(wekalike.read(REFERENCE / "weka" / "edge" / f"edge{end}.arff") for end in ("", "-test"))
    if name.startswith("mixed"):
        data = mixed(weighted=name.endswith("weighted"))
    elif name == "text":
        data = _text()
    else:
        data = sample({"weighted": "iris", "regression": "credit-g"}.get(name, name))
    if name == "weighted":
        data.weights = np.arange(len(data)) % 5 / 2 + 0.25
    if name == "regression":
        data = data.select(["checking_status", "housing", "foreign_worker", "age", "credit_amount"])[:120]
        data.setClass("credit_amount")
    is_test = np.arange(len(data)) % 5 == 4
    return data[~is_test], data[is_test][:40]


def record():
    """Run every case through Weka. Return {"data: spec": the parts that Record.java prints}."""
    cases = FILTER_CASES + COMPONENT_CASES + CLASSIFIER_CASES
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: [Path(folder, f"{name}{end}.arff") for end in ("", "-test")] for _, name in cases}
        for name, pair in paths.items():
            for data, path in zip(split(name), pair, strict=True):
                wekalike.write(data, path)
        lines = "".join(f"{spec}\t{paths[name][0]}\t{paths[name][1]}\n" for spec, name in cases)
        printed = run_weka("-Dfile.encoding=UTF-8", FOLDER / "Record.java", input=lines, encoding="utf-8")
    runs = printed.split("\0")[:-1]
    return {f"{name}: {spec}": run.split("\f")[:3] for (spec, name), run in zip(cases, runs, strict=True)}


@functools.cache
def recorded():
    return json.loads(gzip.decompress((FOLDER / "runs.json.gz").read_bytes()))


def read_text(text):
    return wekalike.read(io.BytesIO(text.encode()), target=None)


def filtered(step, *batches):
    """Pass batches through a filter. Return the one result, or a list of several."""
    step.setInputFormat(batches[0])
    results = [wekalike.Filter.useFilter(batch, step) for batch in batches]
    return results if len(results) > 1 else results[0]


def built(classifier, data):
    classifier.buildClassifier(data)
    return classifier


if __name__ == "__main__":
    (FOLDER / "runs.json.gz").write_bytes(gzip.compress(json.dumps(record(), indent=0).encode(), mtime=0))
