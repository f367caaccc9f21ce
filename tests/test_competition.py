"""Lesson 7: the claims in its prose, its exercise, and the whole route with other libraries."""

from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from lessons import lesson, snippets, solution
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score, root_mean_squared_log_error
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline

import stacklearn as sl


def test_the_claims_of_the_lesson():
    names = lesson(7)
    peeking, proper = names["stopping"].loc[["the predicted fold", "a separate set"]].to_numpy()
    advantage = proper - peeking
    assert advantage[0] > 0.001 and advantage[1] < advantage[0] / 2

    overall, public = names["summary"]["all"], names["public"]
    secret = names["secret"]
    score = root_mean_squared_log_error(secret, names["submission"].loc[secret.index])
    assert overall["stack"] == pytest.approx(score) and overall["stack"] < overall["booster"]
    assert 0.1 < (public["booster"] < public["stack"]).mean() < 0.2
    assert np.ptp(public["stack"]) > 10 * (overall["booster"] - overall["stack"])

    auc, submitted = names["auc"], names["submitted"]
    assert auc["before the folds"] > 0.99
    assert auc["inside the folds"] == pytest.approx(auc["test rows"], abs=0.05)
    assert submitted["stack, probabilities"] > submitted["stack, labels"] + 0.15
    assert 0 <= submitted["logistic alone"] - submitted["stack, probabilities"] < 0.03

    scores = names["scores"]
    leads = scores.iloc[:, 0] - scores.iloc[:, 0]["stack"]
    assert scores.outcome == "wins" and 0 < leads["booster"] < leads["average"]
    assert "within the margin of error of the plain average" in scores.verdict


def test_hill_climbing_is_marked_and_finds_the_convex_weights():
    names = lesson(7)
    exec(solution("7a"), names)
    climb = names["answer"]
    assert np.allclose(climb(names["oof"], names["y"], 50), names["convex"], atol=0.03)
    for right in (climb, lambda *a: climb(*a).to_numpy(), lambda *a: dict(climb(*a)[::-1])):
        assert "ConvexBlend gives" in repr(sl.check("7a", right))
    for wrong, hint in [
        (names["convex"], "without calling it"),
        (lambda oof, y, steps: climb(oof, y, steps) * steps, "sum to 1"),
        (lambda oof, y, steps: climb(oof, y, min(steps, 3)), "chosen or not"),
        (lambda oof, y, steps: sl.ConvexBlend().fit(oof, y).coef_, "After one step"),
        (lambda oof, y, steps: oof[:, 0], "to_numpy"),
    ]:
        mark = sl.check("7a", wrong)
        assert not mark.right and hint in repr(mark)


@pytest.mark.slow
def test_the_kaggle_recipe_writes_a_submission(kaggle_file, tmp_path):
    table = pd.read_csv(kaggle_file, keep_default_na=False)
    table[:1100].to_csv(tmp_path / "train.csv", index=False)
    table[1100:].drop(columns="SalePrice").to_csv(tmp_path / "test.csv", index=False)
    with chdir(tmp_path):
        exec(snippets(7, "The Kaggle recipe")[0], {})
    saved = pd.read_csv(tmp_path / "submission.csv")
    assert list(saved) == ["Id", "SalePrice"] and list(saved["Id"]) == list(table["Id"][1100:])
    assert root_mean_squared_log_error(table["SalePrice"][1100:], saved["SalePrice"]) < 0.16


@pytest.mark.slow
@pytest.mark.parametrize("target", ["SalePrice", "CentralAir"])
def test_files_that_pandas_wrote_from_lightgbm_become_a_submission(target, kaggle_file, tmp_path):
    lightgbm = pytest.importorskip("lightgbm")
    table = pd.read_csv(kaggle_file, index_col="Id")
    classes = target == "CentralAir"
    X, X_test, y, y_test = train_test_split(
        table.drop(columns=target), table[target], random_state=0
    )
    models = {"linear": LogisticRegression(), "lgbm": lightgbm.LGBMClassifier(verbose=-1)}
    if not classes:
        y = np.log1p(y)
        models = {"linear": Ridge(10), "lgbm": lightgbm.LGBMRegressor(verbose=-1)}
    method = "predict_proba" if classes else "predict"
    for seed, (name, model) in enumerate(models.items()):
        model = make_pipeline(sl.Prepare(), model)
        oof = cross_val_predict(model, X, y, method=method)
        new = getattr(model.fit(X, y), method)(X_test)
        for kind, values, rows in [("oof", oof, X), ("test", new, X_test)]:
            column = pd.Series(values[:, 1] if classes else values, rows.index)
            column.sample(frac=1, random_state=seed).to_csv(tmp_path / f"{kind}_{name}.csv")
    oof, new = (
        sl.read_predictions({name: tmp_path / f"{kind}_{name}.csv" for name in models})
        for kind in ("oof", "test")
    )
    stack = sl.from_predictions(oof, y)
    options = {"proba": True} if classes else {"undo": np.expm1}
    path = sl.save_predictions(stack, new, tmp_path / "submission.csv", **options)
    saved = pd.read_csv(path, index_col="Id")[target].loc[y_test.index]
    if classes:
        assert roc_auc_score(y_test, saved) > 0.9
    else:
        blend = LinearRegression(positive=True).fit(oof.loc[y.index], y)
        assert np.allclose(saved, np.expm1(blend.predict(new.loc[y_test.index])))
        assert root_mean_squared_log_error(y_test, saved) < 0.16
