import shlex

import pytest

import wekalike
from wekalike import OptionError, classifiers
from wekalike.base.lookup import registry
from wekalike.base.lookup.lacking import STAND_INS, why_lacking

from command_support import command
from support import sample_path


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("weka.classifiers.rules.JRip", "does not have Weka's JRip"),
        ("weka.classifiers.lazy.KStar", "does not have Weka's classifier KStar"),
        ("SMOreg", "does not have Weka's classifier SMOreg"),
        ("weka.filters.unsupervised.attribute.AddID", "does not have Weka's filter AddID"),
        ("SimpleKMeans", "has no clustering"),
        ("weka.clusterers.Anything", "has no clustering"),
        ("weka.associations.Apriori", "has no association rules"),
    ],
)
def test_what_is_lacking_is_said_and_not_taken_for_a_misspelling(name, message):
    result = command([name, "-t", str(sample_path("iris"))])
    assert result.status == 2 and message in result.err and "Did you mean" not in result.err
    with pytest.raises(OptionError, match=message):
        wekalike.Classifier.forName(name)


def test_an_import_says_the_same():
    with pytest.raises(ImportError, match="does not have Weka's M5P"):
        from wekalike.classifiers import M5P  # noqa: F401
    with pytest.raises(ImportError, match="does not have Weka's filter AddID"):
        from wekalike.filters import AddID  # noqa: F401
    with pytest.raises(ImportError, match="has no clustering"):
        from wekalike import clusterers  # noqa: F401
    assert not hasattr(classifiers, "Nonsense")


def test_no_built_in_is_called_lacking():
    assert [entry.name for entry in registry.BUILT_IN if why_lacking(entry.weka_name or entry.name)] == []


@pytest.mark.parametrize("name", STAND_INS)
def test_each_stand_in_beats_the_baseline_on_unscaled_data(name):
    suggested = STAND_INS[name][1]
    assert suggested in command([name]).err
    scheme, *options = shlex.split(suggested)[1:]
    data = wekalike.read(sample_path("cpu" if name == "M5P" else "diabetes"))
    model, evaluation = wekalike.Classifier.forName(scheme, options), wekalike.Evaluation(data)
    evaluation.evaluate_split(model, data, 66, 1)
    assert evaluation.relativeAbsoluteError() < 80
