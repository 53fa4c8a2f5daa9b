from wekalike.classifiers import parametrize_with_checks


@parametrize_with_checks(["NearestCentroid", "Clip"])
def test_conforms(check):
    check()
