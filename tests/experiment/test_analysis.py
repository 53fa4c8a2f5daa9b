import json

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import DataError, OptionError
from wekalike.experiment.results.labels import SchemeKey, labels_of

from experiment_support import GOLDEN, STORED, made_up


def test_every_test_of_wekas_results_equals_wekas():
    comparisons = {}
    for expected in json.loads((GOLDEN / "tests.json").read_text()):
        key = expected["column"], expected["base"] + 1
        if key not in comparisons:
            comparisons[key] = wekalike.compare(GOLDEN / "results.arff", *key)
        comparison = comparisons[key]
        row = comparison.cells[[case.dataset for case in comparison.cases].index(expected["dataset"])]
        base, other = row[expected["base"]], row[expected["other"]]
        found = other.count, base.mean, base.deviation, other.mean, other.deviation
        names = "n", "base_mean", "base_sd", "other_mean", "other_sd"
        assert found == pytest.approx([expected[name] for name in names], abs=1e-6)
        assert other.p == pytest.approx(expected["p"], rel=1e-6)
        assert {1: "v", -1: "*", 0: ""}[other.sign] == expected["mark"].strip()


def test_wins_equal_wekas_summary_and_follow_the_direction():
    assert wekalike.compare(GOLDEN / "results.arff").wins.tolist() == [[0, 0, 0], [4, 0, 0], [4, 1, 0]]
    errors = wekalike.compare(GOLDEN / "results.arff", "root_mean_squared_error")
    assert errors.wins.tolist() == [[0, 0, 0], [4, 0, 1], [4, 3, 0]]
    assert errors.ranking.mean_ranks.tolist() == [3, 1.75, 1.25]
    assert errors.meaning() == "Root_mean_squared_error (smaller is better)"


def test_wekas_random_splits_and_numeric_classes_are_read():
    assert [row[0].count for row in wekalike.compare(STORED / "weka-splits.arff").cells] == [3] * 4
    assert wekalike.compare(STORED / "weka-numeric.arff").metric == "Root_mean_squared_error"


def test_the_order_of_the_rows_does_not_matter():
    frame = made_up()
    shuffled = pd.concat([frame[:1], frame[1:].sample(frac=1, random_state=0)])
    one, other = (
        wekalike.compare(rows).to_pandas().sort_values(["dataset", "scheme"], ignore_index=True)
        for rows in (frame, shuffled)
    )
    pd.testing.assert_frame_equal(one, other)


def test_a_missing_score_drops_its_pair_but_not_from_the_size_ratio():
    from scipy import stats

    frame = made_up(["A", "B"], ["d"])
    frame.loc[10, "Percent_correct"] = np.nan
    comparison = wekalike.compare(frame)
    gaps = frame.Percent_correct.to_numpy()[11:] - frame.Percent_correct.to_numpy()[1:10]
    t = gaps.mean() / np.sqrt((1 / 9 + 1 / 9) * gaps.var(ddof=1))
    assert comparison.cells[0][1].count == 9
    assert comparison.cells[0][1].p == pytest.approx(2 * stats.t.sf(abs(t), 8))
    assert comparison.cautions() == ["Some folds of 'd' have no Percent_correct, and are left out."]


def test_across_data_sets_a_pair_differs_only_with_enough_of_them():
    many = wekalike.compare(made_up(datasets=list("abcdefgh")))
    assert many.ranking.mean_ranks.tolist() == [3, 2, 1]
    assert [pair.holm_p for pair in many.ranking.pairs] == [3 * 2 / 2**8] * 3
    assert all(map(many.differ, many.ranking.pairs))
    assert many.cautions() == []
    few = wekalike.compare(made_up(datasets=list("abcdef")))
    assert not any(map(few.differ, few.ranking.pairs))
    assert "that takes at least 7" in few.cautions()[0]


def test_a_data_set_with_a_failed_fold_is_not_ranked():
    frame = made_up(datasets=list("abc"))
    frame.loc[0, ["Percent_correct", "Summary"]] = np.nan, "failed: no luck"
    comparison = wekalike.compare(frame)
    assert comparison.ranking.datasets == 2
    assert comparison.cautions()[:2] == [
        "A on a: 1 of 10 folds failed. The first: no luck",
        "The ranks leave out 'a', where some results are missing.",
    ]


def test_what_cannot_be_compared_is_refused():
    frame = made_up()
    with pytest.raises(DataError, match="2 rows for one fold"):
        wekalike.compare(pd.concat([frame, frame]))
    with pytest.raises(DataError, match="lack 'Key_Run'"):
        wekalike.compare(frame.drop(columns="Key_Run"))
    with pytest.raises(OptionError, match="Did you mean 'Percent_correct'"):
        wekalike.compare(frame, "pct_correct")
    with pytest.raises(OptionError, match=r"1 \(A\), 2 \(B\), 3 \(C\)"):
        wekalike.compare(frame, baseline=0)
    with pytest.raises(OptionError, match="significance"):
        wekalike.compare(frame, significance=5)


def test_labels_keep_only_what_tells_schemes_apart():
    logistic = "weka.classifiers.functions.Logistic"
    keys = [
        SchemeKey(logistic, "-R 1.0 -M -1", "1", ""),
        SchemeKey(logistic, "-R 10.0 -S -M -1", "2", ""),
        SchemeKey("weka.classifiers.rules.OneR", "-B 6", "3", "rule"),
        SchemeKey("a/mine.py:Mine", "", "4", ""),
        SchemeKey("b/mine.py:Mine", "", "5", ""),
    ]
    assert labels_of(keys) == ["Logistic -R 1.0", "Logistic -R 10.0 -S", "rule", "Mine #4", "Mine #5"]
