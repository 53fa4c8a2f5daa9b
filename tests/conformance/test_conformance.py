"""Every built-in passes the checks, and each fault fails the check that is meant to find it."""

import numpy as np
import pytest

from wekalike import Capabilities, Classifier, Filter, Option
from wekalike.base.exhibits import Facts
from wekalike.base.lookup.registry import BUILT_IN
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers import parametrize_with_checks, run_checks
from wekalike.cli import main
from wekalike.data.storage import Dense

from support import ROOT, sample_path

EXAMPLE = ROOT / "examples" / "wekalike-centroid" / "wekalike_centroid.py"
VARIANTS = [
    "NaiveBayes -K",
    "NaiveBayes -D",
    "Discretize -F -D",
    "StringToWordVector -C -T -I -N 1",
    "MultiFilter -F Normalize -F Discretize",
    "CostSensitiveClassifier -M -W OneR",
    "FilteredClassifier -F StringToWordVector -W Logistic -- -R 1",
    "FilteredClassifier -F SupervisedResample -W OneR",
    "sklearn.tree.DecisionTreeClassifier",
    f"{EXAMPLE}:NearestCentroid",
    f"{EXAMPLE}:Clip",
]


@parametrize_with_checks([*(entry.name for entry in BUILT_IN), *VARIANTS])
def test_conforms(check):
    check()


class Sound(Classifier):
    capabilities = Capabilities(attributes=["numeric", "nominal"])

    def buildClassifier(self, data):
        data = data.labelled()
        self.counts = (
            np.bincount(data.class_values().astype(int), self.weights(data), data.numClasses()) + 1.0
        )

    def weights(self, data):
        return data.weights

    def distributionForInstance(self, instance):
        return self.counts / self.counts.sum()


class ChangesData(Sound):
    def buildClassifier(self, data):
        data.deleteWithMissingClass()
        super().buildClassifier(data)


class Unseeded(Sound):
    def weights(self, data):
        return data.weights * np.random.default_rng().random()


class Remembers(Sound):
    def buildClassifier(self, data):
        before = getattr(self, "counts", 0)
        super().buildClassifier(data)
        self.counts += before


class Drifts(Sound):
    def toString(self):
        self.counts[0] += 1
        return "drifting"


class BatchDiffers(Sound):
    def distributionForInstance(self, instance):
        return super().distributionForInstance(instance)

    def distributionsForInstances(self, data):
        return np.full((len(data), data.numClasses()), 1 / data.numClasses())


class Peeks(Sound):
    def distributionForInstance(self, instance):
        if instance.classIsMissing():
            return super().distributionForInstance(instance)
        return np.eye(len(self.counts))[int(instance.classValue())]


class IgnoresWeights(Sound):
    def weights(self, data):
        return None


class DenseOnly(Sound):
    def weights(self, data):
        return data.weights * np.ones(len(data.store.matrix))


class LosesOption(Sound):
    depth = Option(3, "-D", "A depth.")

    def getOptions(self):
        return []


class HoldsCode(Sound):
    def buildClassifier(self, data):
        super().buildClassifier(data)
        self.link = lambda x: x


class NeedsTwoRows(Sound):
    def weights(self, data):
        data.instance(1)
        return data.weights


class TakesNoDates(Sound):
    capabilities = Capabilities()

    def weights(self, data):
        assert not data.header.mask("date").any()
        return data.weights


class CrashesOnNewLabels(Sound):
    capabilities = Capabilities(attributes=["nominal"], missing_values=False)

    def distributionForInstance(self, instance):
        for column in instance.dataset().header.inputs():
            int(instance.value(int(column)))
        return super().distributionForInstance(instance)


class TrainsItsPart(Sound):
    inner = SchemeOption("ZeroR", "-W", "A part.", role="classifier")

    def buildClassifier(self, data):
        super().buildClassifier(data)
        self.inner.buildClassifier(data)


class OffersText(Sound):
    def exhibits(self):
        return ["a table"]


class OffersCode(Sound):
    def exhibits(self):
        return [Facts({"link": len})]


class Relearns(Filter):
    def apply(self, data):
        return data.derive(weights=data.weights * len(data))


class LeaksClass(Filter):
    def apply(self, data):
        cells = data.to_numpy().copy()
        cells[:, data.header.inputs("numeric")] = data.class_values()[:, None]
        return data.derive(store=Dense(cells))


def failures(scheme):
    return {outcome.name: outcome.detail for outcome in run_checks(scheme) if outcome.status == "failed"}


@pytest.mark.parametrize(
    ("faulty", "check"),
    [
        (ChangesData, "data-unchanged"),
        (Remembers, "builds-repeat"),
        (Drifts, "model-unchanged"),
        (BatchDiffers, "batch-and-single"),
        (Peeks, "class-unseen"),
        (IgnoresWeights, "weights"),
        (DenseOnly, "sparse-data"),
        (LosesOption, "options"),
        (HoldsCode, "saved-model"),
        (NeedsTwoRows, "degenerate-data"),
        (TakesNoDates, "declared-data"),
        (CrashesOnNewLabels, "unseen-labels"),
        (TrainsItsPart, "parts-untrained"),
        (OffersText, "exhibits"),
        (OffersCode, "exhibits"),
        (Relearns, "batch-and-single"),
        (LeaksClass, "class-unseen"),
    ],
)
def test_a_fault_fails_its_own_check_alone(faulty, check):
    assert list(failures(faulty)) == [check]


def test_the_sound_learner_passes_and_an_unseeded_one_does_not():
    assert {outcome.status for outcome in run_checks(Sound())} == {"passed"}
    assert "seed" in failures(Unseeded)["builds-repeat"]


def test_a_crash_is_reported_with_its_case_and_line():
    assert "with one row: IndexError" in (detail := failures(NeedsTwoRows)["degenerate-data"])
    assert "test_conformance.py, line" in detail


def test_a_skip_states_its_reason():
    skipped = [outcome for outcome in run_checks("FilteredClassifier") if outcome.status == "skipped"]
    assert [(name, detail[:32]) for name, _, detail in skipped] == [
        ("weights", "SupervisedDiscretize: as in Weka")
    ]


def test_the_command(tmp_path, capsys):
    assert main(["check", "OneR", "-B", "2", "-t", str(sample_path("labor"))]) == 0
    assert "OneR: 13 passed, 0 failed, 1 skipped" in capsys.readouterr().out
    (tmp_path / "flat.py").write_text(
        "from wekalike import Classifier\n"
        "class Flat(Classifier):\n"
        "    def buildClassifier(self, data): pass\n"
        "    def distributionForInstance(self, instance): return [0.5, 0.5]\n"
    )
    assert main(["check", f"{tmp_path}/flat.py:Flat"]) == 1
    assert "Flat returned a distribution of shape (2,)" in capsys.readouterr().out
    assert main(["check"]) == 2
    (tmp_path / "clash.py").write_text(
        "from wekalike import Classifier, Option\nclass Clash(Classifier):\n    k = Option(1, '-k', '')\n"
    )
    assert main(["check", f"{tmp_path}/clash.py:Clash"]) == 2
    assert "Clash declares -k" in capsys.readouterr().err
