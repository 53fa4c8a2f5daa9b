import hashlib
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wekalike
from wekalike import CapabilityError, DataError, Experiment, OptionError, TrustWarning
from wekalike.experiment.results.table import Results
from wekalike.experiment.splits import share_of

from experiment_support import (
    GOLDEN,
    STORED,
    assert_like_weka,
    assert_same_results,
    builds,
    write_plug_in,
)
from support import needs_weka, run_weka, sample, sample_path

IRIS, WEATHER = sample_path("iris"), sample_path("weather.numeric")


@pytest.fixture(scope="module")
def golden_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("golden")
    data = [sample_path(name) for name in ("iris", "diabetes", "vote", "credit-g")]
    return folder, Experiment(data, ["ZeroR", "NaiveBayes", "Logistic -R 1"]).run(folder)


def test_all_rows_and_columns_equal_wekas(golden_run):
    ours, wekas = golden_run[1], Results.load(GOLDEN / "results.arff").to_pandas()
    assert list(ours.columns) == list(wekas.columns)
    for key in wekas.columns[:5]:
        assert ours[key].tolist() == wekas[key].tolist()
    assert_like_weka(ours[:800], wekas[:800])
    assert_like_weka(ours[800:], wekas[800:], tolerance=1e-4)


def test_the_folder_both_files_and_the_frame_give_one_comparison(golden_run):
    folder, frame = golden_run
    sources = frame, folder, folder / "results.arff", folder / "results.csv"
    assert len({wekalike.compare(source).to_text() for source in sources}) == 1
    for source in (frame, folder):
        meaning = wekalike.compare(source, "Area_under_ROC").meaning()
        assert "first class label only: 'Iris-setosa' in iris, 'tested_negative' in pima_diabetes" in meaning


def test_the_manifest_can_repeat_the_run(golden_run):
    manifest = json.loads((golden_run[0] / "experiment.json").read_text())
    assert manifest["versions"]["wekalike"] == wekalike.__version__
    assert manifest["versions"]["numpy"] == np.__version__
    assert manifest["data"][0]["file_sha256"] == hashlib.sha256(IRIS.read_bytes()).hexdigest()
    again = Experiment(
        manifest["data"][0]["path"], manifest["schemes"][0]["spec"], **manifest["settings"]
    ).run()
    assert again.Percent_correct.tolist() == golden_run[1].Percent_correct[:100].tolist()


@needs_weka
def test_wekas_tester_reads_our_file(golden_run):
    flags = "-D", 1, "-R", 2, "-F", 3, "-G", "4,5,6", "-c", 13, "-b", 1
    printed = run_weka("weka.experiment.PairedCorrectedTTester", "-t", golden_run[0] / "results.arff", *flags)
    rows = [line for line in (GOLDEN / "tester.txt").read_text().splitlines() if "(100)" in line][:4]
    assert [line for line in printed.splitlines() if "(100)" in line] == rows


def test_random_splits_equal_wekas():
    data = [*map(sample_path, ["diabetes", "iris", "glass"]), STORED / "gaps.arff"]
    ours = Experiment(data, "NaiveBayes", runs=3, split_percentage=66).run()
    wekas = Results.load(STORED / "weka-splits.arff").to_pandas()
    assert_like_weka(ours[:9], wekas[:9])
    # With weights, Weka gives the test rows' weight as their number. It ranks unlabelled rows as negatives.
    differences = [name for name in ours if "area" in name.lower()] + ["Number_of_testing_instances"]
    assert_like_weka(ours[9:], wekas[9:], skip=differences)
    assert (ours.Number_of_training_instances + ours.Number_of_testing_instances)[9:].tolist() == [120] * 3


def test_a_numeric_class_equals_weka():
    ours = Experiment(sample_path("cpu"), "ZeroR", runs=1, folds=3).run()
    assert_like_weka(ours, Results.load(STORED / "weka-numeric.arff").to_pandas())


def test_a_learning_curve_keeps_the_test_rows_and_ends_at_the_plain_result():
    curve = Experiment(IRIS, "NaiveBayes", runs=1, folds=5, learning_curve=[100, 10, 50]).run()
    by_share = curve.groupby("Key_Training_percent")
    assert by_share.Number_of_training_instances.mean().to_dict() == {10: 12, 50: 60, 100: 120}
    assert set(curve.Number_of_testing_instances) == {30}
    plain = Experiment(IRIS, "NaiveBayes", runs=1, folds=5).run()
    assert_same_results(plain, by_share.get_group(100).reset_index(drop=True))
    assert [str(case) for case in wekalike.compare(curve).cases] == ["iris 10%", "iris 50%", "iris 100%"]


@given(st.sets(st.integers(0, 149), min_size=1), st.floats(0.1, 100), st.floats(0.1, 100))
def test_shares_are_nested_and_keep_every_class(rows, one, other):
    data, train = sample("iris"), np.array(sorted(rows))
    small, large = (share_of(train, data, percent, 1) for percent in sorted([one, other]))
    assert set(small) <= set(large) <= rows
    assert set(data.class_values()[small]) == set(data.class_values()[train])


def test_results_do_not_depend_on_the_workers(tmp_path):
    built_in = Experiment(IRIS, "Logistic -R 1", runs=2, folds=4)
    assert_same_results(built_in.run(jobs=1), built_in.run(jobs=3))
    unseeded = Experiment(IRIS, f"{write_plug_in(tmp_path)} -log {tmp_path}", runs=2, folds=4)
    assert_same_results(unseeded.run(jobs=1), unseeded.run(jobs=3))
    assert len(set(builds(tmp_path))) == 1 + 3


def test_data_sets_with_one_relation_name_stay_apart(tmp_path):
    for name, rows in {"a": slice(0, 100), "b": slice(50, 140)}.items():
        wekalike.write(sample("iris")[rows], tmp_path / f"{name}.arff")
    frame = Experiment([tmp_path / "*.arff", tmp_path / "a.arff"], "ZeroR", runs=1).run(tmp_path / "out")
    sizes = frame.groupby("Key_Dataset", observed=True).Number_of_testing_instances.sum()
    assert sizes.to_dict() == {"iris (a.arff)": 100, "iris (b.arff)": 90}
    in_memory = Experiment([sample("iris")[:100], sample("iris")[50:]], "ZeroR")
    assert [each.name for each in in_memory.datasets] == ["iris #1", "iris #2"]


def test_a_copy_of_a_data_set_is_pointed_out(tmp_path):
    with pytest.warns(TrustWarning, match="count it twice"):
        Experiment([IRIS, shutil.copy(IRIS, tmp_path)], "ZeroR")


def test_every_fault_is_named_before_any_training(tmp_path):
    schemes = {
        "probe": f"{write_plug_in(tmp_path)} -log {tmp_path}",
        "no class": 'FilteredClassifier -F "Remove -R last"',
        "costs": 'CostSensitiveClassifier -cost-matrix "[0 1; 5 0]" -W NaiveBayes',
    }
    with pytest.raises(CapabilityError) as caught:
        Experiment([IRIS, sample_path("cpu"), WEATHER], schemes, folds=20)
    for words in ("no class: Filtered", "has 3 labels", "cpu.arff: probe needs a nominal", "rows (14)"):
        assert words in str(caught.value)
    assert builds(tmp_path) == []


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (([], "ZeroR"), {}, "at least one data set"),
        ((IRIS, []), {}, "at least one scheme"),
        ((IRIS, ["ZeroR", "rules.ZeroR"]), {}, "given twice"),
        ((IRIS, [3]), {}, "must be a Classifier"),
        ((sample("iris").to_pandas(), "ZeroR"), {}, "from_pandas"),
        ((IRIS, "ZeroR"), {"folds": 5, "split_percentage": 50}, "exclude each other"),
        ((IRIS, "ZeroR"), {"learning_curve": [0, 50]}, "percentages above 0"),
        ((IRIS, "ZeroR"), {"run": 3}, "Did you mean 'runs'"),
        ((IRIS, "ZeroR"), {"runs": 10**9}, "the limit is"),
    ],
)
def test_bad_arguments_are_refused(arguments, settings, words):
    with pytest.raises(OptionError, match=words):
        Experiment(*arguments, **settings)


def test_a_glob_must_match(tmp_path):
    with pytest.raises(DataError, match="no file matches"):
        Experiment(tmp_path / "*.arff", "ZeroR")


@pytest.mark.parametrize(
    ("fault", "words"),
    [("raise", "RuntimeError: no luck"), ("crash", "ended by signal 9"), ("hang", "time limit of 0.7 s")],
)
def test_a_failed_fold_is_recorded_and_the_rest_go_on(tmp_path, fault, words):
    experiment = Experiment(
        WEATHER,
        [f"{write_plug_in(tmp_path)} -fault {fault}", "ZeroR"],
        runs=1,
        folds=3,
        time_limit=0.7 if fault == "hang" else None,
    )
    with pytest.warns(TrustWarning, match="1 of 6 folds failed"):
        frame = experiment.run()
    assert frame.Percent_correct.isna().tolist() == [False, False, True, False, False, False]
    assert words in frame.Summary[2]


def test_a_concern_is_told_once_and_again_from_the_store(tmp_path):
    for _ in range(2):
        with pytest.warns(TrustWarning, match="Logistic on iris: In 3 of 3 folds: .*separated") as caught:
            Experiment(IRIS, "Logistic", runs=1, folds=3).run(tmp_path)
        assert len(caught) == 1
