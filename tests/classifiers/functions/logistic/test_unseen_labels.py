import numpy as np
import pandas as pd
import pytest
from scipy import special

import wekalike
from wekalike import Instances
from wekalike.classifiers import (
    FilteredClassifier,
    GradientDescentLogistic,
    Logistic,
    LogisticRegressionWithSGD,
)
from wekalike.data.storage import Sparse
from wekalike.filters import MultiFilter

from logistic_support import fitted
from support import REFERENCE

pytestmark = pytest.mark.filterwarnings("ignore:.*that the training data lacks")

LEARNERS = [GradientDescentLogistic(), Logistic(ridge=0.5), LogisticRegressionWithSGD(step=5)]


def shops(rows=300):
    """Return rows in which the commonest shop and the commonest plan have effects far from the average."""
    rng = np.random.default_rng(0)
    shop = rng.choice(list("abcd"), rows, p=[0.4, 0.3, 0.2, 0.1])
    plan, x = rng.choice(["free", "paid"], rows, p=[0.6, 0.4]), rng.standard_normal(rows)
    score = 3 * (shop == "a") + 2 * (plan == "free") + x - 2.4
    y = np.where(rng.random(rows) < special.expit(score), "yes", "no")
    return pd.DataFrame({"shop": shop, "x": x, "plan": plan, "y": y})


def as_file(frame, path):
    frame.to_csv(path, index=False)
    return wekalike.read(path)


def log_odds(model, data):
    return special.logit(model.distributionsForInstances(data)[:, 1])


def sparse(data):
    return data.derive(store=Sparse(data.store.csr()))


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("column", ["shop", "plan"])
def test_an_unseen_label_adds_the_average_effect_and_a_gap_that_of_the_mode(learner, column):
    frame = shops()
    model = fitted(learner.makeCopy(), Instances.from_pandas(frame))
    row = frame.iloc[[0]]
    shares = frame[column].value_counts(normalize=True)
    by_label = log_odds(
        model, Instances.from_pandas(pd.concat([row.assign(**{column: k}) for k in shares.index]))
    )
    new = Instances.from_pandas(pd.concat([row.assign(**{column: "new"}), row.assign(**{column: None})]))
    expected = [shares @ by_label, by_label[0]]

    np.testing.assert_allclose(log_odds(model, new), expected)
    np.testing.assert_allclose(log_odds(model, sparse(new)), expected)
    np.testing.assert_allclose(
        [special.logit(model.distributionForInstance(one)[1]) for one in new], expected
    )
    many = new.take(np.tile([0, 1], 30_000))
    np.testing.assert_allclose(log_odds(model, sparse(many))[-2:], expected)
    explained = model.explain(new[0], "yes").set_index("attribute")
    assert explained["contribution"][column] == 0
    assert explained["contribution"].sum() == pytest.approx(expected[0])


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_a_split_scores_the_same_from_one_file_as_from_two(learner, tmp_path):
    frame = shops()
    frame.loc[280:, "shop"] = [f"new{at}" for at in range(20)]
    whole = as_file(frame, tmp_path / "whole.csv")
    one = fitted(learner.makeCopy(), whole.take(np.arange(280)))
    two = fitted(learner.makeCopy(), as_file(frame[:280], tmp_path / "train.csv"))
    np.testing.assert_allclose(
        log_odds(one, whole.take(np.arange(280, 300))),
        log_odds(two, as_file(frame[280:], tmp_path / "test.csv")),
        atol=1e-4,
    )


@pytest.mark.parametrize(
    "chain",
    [
        ["ReplaceMissingValues"],
        ["NominalToBinary"],
        ["ReplaceMissingValues", "NominalToBinary", "Standardize"],
    ],
    ids="+".join,
)
@pytest.mark.parametrize("form", [lambda data: data, sparse], ids=["dense", "sparse"])
def test_filters_do_not_turn_an_unseen_label_into_the_commonest(chain, form):
    frame = shops()
    data, new = (
        Instances.from_pandas(frame),
        Instances.from_pandas(frame[:5].assign(shop="new", plan="trial")),
    )
    wrapped = FilteredClassifier(filter=MultiFilter(filters=chain), classifier=Logistic())
    np.testing.assert_allclose(
        log_odds(fitted(wrapped, form(data)), form(new)), log_odds(fitted(Logistic(), data), new), atol=1e-5
    )


def test_a_man_with_a_new_ticket_does_not_get_the_commonest_tickets_chance():
    data = wekalike.read(REFERENCE / "faults/tickets.csv", nominal=["ticket"])
    model = fitted(GradientDescentLogistic(), data)
    chances = model.distributionsForInstances(wekalike.read(REFERENCE / "faults/tickets_new.csv"))
    assert 0.2 < chances[0, 1] < 0.35
