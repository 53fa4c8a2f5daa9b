import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike import OptionError, Random
from wekalike.evaluation.folds import ShuffledFolds, percentage_split

from support import GOLDEN_SETS, reference, sample


@pytest.mark.parametrize("name", GOLDEN_SETS)
def test_folds_and_training_order_are_wekas(name):
    golden, classes = reference(f"weka/{name}"), sample(name).class_values()
    for seed, expected in golden["folds"].items():
        numbers = np.zeros(len(classes), dtype=int)
        for number, fold in enumerate(ShuffledFolds(classes, True, 10, int(seed)), 1):
            numbers[fold.test] = number
        assert numbers.tolist() == expected
    folds = ShuffledFolds(classes, True, 10, 1)
    last, first = folds[9], folds[0]
    found = [first.test.tolist(), first.train[:10].tolist(), last.train[:10].tolist()]
    assert found == list(golden["order_seed1"].values())


@given(st.lists(st.sampled_from([0, 1, 2, np.nan]), min_size=2, max_size=40), st.booleans(), st.data())
def test_every_row_is_tested_once_and_never_trained_on_there(classes, nominal, data):
    count, seed = data.draw(st.integers(2, len(classes))), data.draw(st.integers(-99, 99))
    shuffled = list(ShuffledFolds(np.array(classes, dtype=float), nominal, count, seed))
    in_order = ShuffledFolds(np.array(classes, dtype=float), nominal, count, seed, shuffle_training=False)
    rows = list(range(len(classes)))
    assert sorted(row for fold in shuffled for row in fold.test) == rows
    for one, other in zip(shuffled, in_order, strict=True):
        assert sorted([*one.train, *one.test]) == rows
        assert (other.train.tolist(), other.test.tolist()) == (sorted(one.train), one.test.tolist())


def test_folds_equal_those_made_by_hand_with_instances():
    data = sample("vote")
    ours = Random(7)
    folds = ShuffledFolds(data.class_values(), True, 4, ours)
    by_hand, random = data.copy(), Random(7)
    by_hand.randomize(random)
    by_hand.stratify(4)
    for number, fold in enumerate(folds):
        train = by_hand.trainCV(4, number, random)
        np.testing.assert_array_equal(train.to_numpy(), data.take(fold.train).to_numpy())
    assert ours.nextInt(2**30) == random.nextInt(2**30)


def test_a_split_rounds_halves_up():
    fold = percentage_split(14, 25, preserve_order=True)
    assert (fold.train.tolist(), len(fold.test)) == ([0, 1, 2, 3], 10)


@pytest.mark.parametrize(("percent", "message"), [(0, "above 0"), (1, "none to train"), (99, "none to test")])
def test_an_empty_side_is_refused(percent, message):
    with pytest.raises(OptionError, match=message):
        percentage_split(14, percent)
