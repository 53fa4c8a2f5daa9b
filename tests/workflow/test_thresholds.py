"""The counts and the cost at a threshold, against a count of the predictions."""

import pytest

from wekalike import workflow

from support import sample_path


@pytest.fixture(scope="module")
def test():
    return workflow.train("NaiveBayes", sample_path("credit-g")).test


def counted(test, threshold):
    table = test.predictions()
    is_bad, is_called = table["actual"] == "bad", table.iloc[:, -1] >= threshold
    return [(has & called).sum() for has in (is_bad, ~is_bad) for called in (is_called, ~is_called)]


@pytest.mark.parametrize("threshold", [0, 0.17, 0.5, 1])
def test_the_counts_and_the_cost(test, threshold):
    found = workflow.Thresholds(test.evaluation, "bad").at(threshold, miss=5, false_alarm=2)
    assert list(found[1:5]) == counted(test, threshold)
    assert found.cost == 5 * found.false_negatives + 2 * found.false_positives


def test_no_threshold_costs_less_than_the_cheapest(test):
    thresholds = workflow.Thresholds(test.evaluation, "bad")
    best = thresholds.cheapest(miss=5)
    assert list(best[1:5]) == counted(test, best.threshold)
    assert all(thresholds.at(step / 200, miss=5).cost >= best.cost for step in range(201))
