import numpy as np
import pandas as pd
import pytest

from wekalike import Attribute, DataError, Instances, TrustWarning
from wekalike.base.exhibits import facts_in
from wekalike.base.scheme import from_spec
from wekalike.classifiers import LinearRegression
from wekalike.data.storage import Sparse
from wekalike.io.pmml import write_pmml

from regression_support import (
    LINEAR,
    LINEAR_CASES,
    TWIN_COLUMN_CASES,
    ask_weka,
    assert_as_recorded,
    generated,
    split,
    trained,
)
from support import needs_java, needs_weka, sample

PLAIN = "LinearRegression -S 1 -C"


def table(x, y, weights=None):
    attributes = [*(Attribute(f"x{at}") for at in range(x.shape[1])), Attribute("y")]
    return Instances.from_numpy(np.column_stack([x, y]), attributes, target="y", weights=weights)


@pytest.mark.parametrize(("spec", "name"), LINEAR_CASES)
def test_models_and_predictions_are_wekas(spec, name):
    assert_as_recorded(spec, name)


@pytest.mark.parametrize(("spec", "name"), TWIN_COLUMN_CASES)
def test_predictions_are_wekas_when_a_label_has_no_rows(spec, name):
    assert_as_recorded(spec, name, same_text=False)


@needs_weka
def test_a_live_weka_agrees_on_new_data():
    runs = [(f"{LINEAR} -S {selection}", f"numbers-{40 + selection} weighted") for selection in range(3)]
    for (spec, name), (text, _) in zip(runs, ask_weka(runs), strict=True):
        assert str(trained(spec, split(name)[0])) == text


@pytest.mark.parametrize("seed", range(4))
def test_without_selection_it_is_weighted_least_squares_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    rows = 30_000 if seed == 0 else 50  # The first spans several blocks.
    x, weights, scales = (
        rng.normal(size=(rows, 6)),
        rng.random(rows) + 0.5,
        10.0 ** rng.integers(-200, 200, 6),
    )
    y = x @ rng.normal(size=6) + rng.normal(size=rows)
    roots = np.sqrt(weights)
    expected = np.linalg.lstsq(np.column_stack([x, np.ones(rows)]) * roots[:, None], y * roots)[0]
    dense = table((x + 1e5) * scales, y, weights)
    for data in (dense, dense.derive(store=Sparse(dense.store.csr()))):
        slopes = trained(PLAIN, data).coefficients()["coefficient"][:-1]
        np.testing.assert_allclose(slopes * scales, expected[:-1], atol=1e-8)


@pytest.mark.parametrize("selection", [0, 2])
def test_an_exact_formula_is_found_among_useless_columns(selection):
    x = np.random.default_rng(0).normal(size=(5000, 8))
    model = trained(f"LinearRegression -S {selection}", table(x, 2 * x[:, 1] - 3 * x[:, 4] + 5))
    terms = model.coefficients().set_index("term")["coefficient"]
    assert terms.to_dict() == pytest.approx({"x1": 2, "x4": -3, "Intercept": 5})


def test_copied_columns_need_no_ridge():
    x = np.random.default_rng(0).normal(size=(40, 1))
    data = table(np.hstack([x, x, x]), 3 * x[:, 0])
    np.testing.assert_allclose(trained(f"{PLAIN} -R 0", data).distributionsForInstances(data), 3 * x)


def test_dropped_columns_are_reported():
    rng = np.random.default_rng(1)
    base, small, noise = rng.normal(size=(3, 200))
    data = table(np.column_stack([base, base + 0.1 * small, np.ones(200)]), small + 0.01 * noise)
    model = LinearRegression()
    with pytest.warns(TrustWarning, match="dropped 'x1' as collinear"):
        model.buildClassifier(data)
    assert model.dropped_columns() == {"x0": "not selected", "x1": "collinear", "x2": "constant"}
    assert facts_in(model.exhibits())["dropped"] == model.dropped_columns()


def test_too_few_rows_give_a_warning():
    x = np.random.default_rng(0).normal(size=(6, 12))
    with pytest.warns(TrustWarning, match="only 6 rows for 12 columns"):
        LinearRegression().buildClassifier(table(x, x[:, :4].sum(axis=1)))


def test_a_date_has_its_slope_per_readable_unit():
    frame = pd.DataFrame({"when": pd.date_range("2020-01-01", periods=60), "y": np.arange(60) * 2.5})
    terms = trained("LinearRegression", Instances.from_pandas(frame)).coefficients()
    assert (terms["term"][0], terms["coefficient"][0]) == ("when (per day)", pytest.approx(2.5))


def test_explanations_add_up_to_the_predictions():
    train, test = split("numbers-1")
    model = trained("LinearRegression", train)
    totals = model.explain(test).groupby("row")["contribution"].sum()
    np.testing.assert_allclose(totals, model.distributionsForInstances(test)[:, 0])
    assert list(model.explain(test[0])) == ["attribute", "value", "contribution"]


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_bad_input_is_refused_by_name():
    with pytest.raises(DataError, match="only for rows without weights"):
        trained("LinearRegression -additional-stats", split("numbers-1 weighted")[0])
    cpu = sample("cpu")
    model = trained("LinearRegression", cpu)
    cpu[3].setValue("CACH", np.inf)
    with pytest.raises(DataError, match="'CACH' is inf"):
        model.distributionsForInstances(cpu[3:4])
    with pytest.raises(DataError, match="'CACH': it has an infinite value"):
        trained("LinearRegression", cpu)


@needs_java
@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_pmml_scores_gaps_and_new_labels_as_we_do(tmp_path):
    pypmml = pytest.importorskip("pypmml")
    data, path = generated(1), tmp_path / "model.pmml"
    rows = data[:25].to_pandas().drop(columns="y").astype({"n5": object})
    rows.loc[0, "n5"] = "new"
    for spec in (PLAIN, "FilteredClassifier -F Standardize -W LinearRegression"):
        model = from_spec(spec)
        model.buildClassifier(data)
        write_pmml(model, path)
        scorer = pypmml.Model.load(str(path))
        theirs = [dict(scorer.predict(row.dropna().to_dict()))["predicted_y"] for _, row in rows.iterrows()]
        np.testing.assert_allclose(theirs, model.distributionsForInstances(rows)[:, 0], atol=1e-9)
    pypmml.Model.close()
